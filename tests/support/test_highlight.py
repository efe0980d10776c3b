import copy
import pickle
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.spans import CharSpans
from sie.support.highlight import DEEPEST, PREVIEW_CHARACTERS, highlighted

TEXT = "Maren Holt flew to Lisbon on 4 May."
MARKUP = "</div><script>alert(1)</script><em x='\"'>&amp; $a$"


class Parsed(HTMLParser):
    """The text, the labels over each of its characters, and where each label is drawn."""

    def __init__(self, html):
        super().__init__()
        self.text, self.over, self.drawn, self._open = "", [], [], []
        self.feed(html.rpartition("</style>")[2])
        assert self._open == []

    def handle_starttag(self, tag, attrs):
        assert tag in ("div", "mark", "bdi")
        if tag == "mark":
            self._open.append(dict(attrs))

    def handle_endtag(self, tag):
        if tag == "mark" and (label := self._open.pop().get("data-label")):
            self.drawn.append((len(self.text), label))

    def handle_data(self, data):
        self.text += data
        self.over += [sorted(mark["title"] for mark in self._open)] * len(data)


@pytest.fixture(scope="module")
def model(demo):
    return sie.train(demo / "train.conll", threads=1)


@given(st.text("ab <&\"'>א😀\n", min_size=1, max_size=12), st.data())
def test_every_character_lies_under_its_spans_however_they_overlap(text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = [(*edge, f'<"{n}', "", None) for n, edge in enumerate(data.draw(st.lists(edges)))][:9]
    page = Parsed(highlighted(text, spans, {}))
    assert page.text == text
    assert page.over == [[s[2] for s in spans if s[0] <= at < s[1]] for at in range(len(text))]
    assert sorted(page.drawn) == sorted(span[1:3] for span in spans)


def test_thousands_of_crossing_spans_give_a_page_in_proportion():
    spans = [(at, at + 2000, "X", "", None) for at in range(2000)]
    html = highlighted("a" * 4000, spans, {})
    assert html.count("data-label") == len(spans)
    assert html.count("<mark") < DEEPEST * len(spans)


def test_what_tag_gives_is_a_list_that_shows_its_text(model):
    found = model.tag(TEXT)
    assert found == next(model.tag_many([TEXT])) and repr(found) == repr(list(found))
    page = Parsed(found._repr_html_())
    assert page.text.strip() == TEXT
    assert page.drawn == [(entity.end, entity.label) for entity in found] != []
    found += model.tag("Ada Quill left.")
    assert found._repr_html_() is None


def test_a_copy_of_the_entities_does_not_carry_their_text(model):
    found = model.tag(TEXT)
    assert b"flew" not in pickle.dumps(found)
    assert pickle.loads(pickle.dumps(found)) == copy.deepcopy(found) == found


@pytest.mark.parametrize(("copies", "documents"), [(1, 5000), (5000, 1), (200, 9)])
def test_a_notebook_gets_only_the_beginning_of_a_large_corpus(model, copies, documents):
    tagged = model.annotate(sie.Corpus.from_texts([f"{TEXT} " * copies] * documents))
    page = Parsed(tagged._repr_html_())
    assert page.drawn and len(page.text) < PREVIEW_CHARACTERS + 200
    assert "only the beginning" in page.text


def test_a_notebook_gets_all_of_a_small_corpus(model):
    tagged = model.annotate(sie.Corpus.from_texts([TEXT, "", TEXT], ["a", "b", "c"]))
    assert Parsed(tagged._repr_html_()).text == f"a{TEXT}\nb\nc{TEXT}\n"


def test_a_page_keeps_text_as_text_and_needs_no_other_file(browser, tmp_path):
    corpus = sie.Corpus.from_texts([MARKUP, "דוד גר בחיפה \ud83d"], [MARKUP, "2"])
    start = corpus.offsets[1]
    spans = CharSpans.of([(0, 14, MARKUP), (start, start + 3, "PER")])
    sie.write(replace(corpus, spans=spans), tmp_path / "found.html")
    browser.get((tmp_path / "found.html").as_uri())
    first, second = browser.find_elements("css selector", ".sie-text")
    assert first.text == browser.find_element("css selector", ".sie-note").text == MARKUP
    marked, name = browser.find_elements("css selector", "mark")
    assert marked.get_attribute("data-label") == MARKUP
    assert name.rect["x"] > second.rect["x"] + second.rect["width"] / 2
    assert browser.find_elements("css selector", "script, em") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []
