from dataclasses import replace

import pytest
from selenium.webdriver.support.select import Select

import sie
from sie.data.spans import CharSpans
from sie.report.evaluation import by_confidence, write_page, write_report
from sie.scoring import score

TEXT = "😀 Ada Lane met 😀 Bo in New York at Acme today."


def scored(text, gold, predicted, confidence=None, name="1"):
    """Spans are given as (string, label)."""

    def corpus(spans, confidence=None):
        places = [(text.index(s), text.index(s) + len(s), label) for s, label in spans]
        return replace(
            sie.Corpus.from_texts([text], [name]), spans=CharSpans.of(places, confidence)
        )

    return score(corpus(gold), corpus(predicted, confidence))


@pytest.fixture
def scores():
    gold = [("Ada Lane", "PER"), ("Bo", "PER"), ("New York", "LOC"), ("Acme", "ORG")]
    predicted = [("Ada", "PER"), ("New York", "ORG"), ("Acme", "ORG"), ("today", "LOC")]
    return scored(TEXT, gold, predicted, [0.45, 0.65, 0.95, 0.75])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and gives a function from a CSS selector to its elements' texts."""

    def show(scores=None, title="Evaluation"):
        if scores is not None:
            write_page(scores, tmp_path / "page.html", title)
        browser.get((tmp_path / "page.html").as_uri())
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return lambda selector: browser.execute_script(script, selector)

    yield show
    assert browser.get_log("browser") == []


def choose(browser, name, text):
    Select(browser.find_element("id", name)).select_by_visible_text(text)


def test_errors_are_highlighted_in_their_text(show, scores):
    texts = show(scores)
    assert texts("#list b") == ["boundary", "missed", "label", "spurious"]
    assert texts(".excerpt") == [TEXT] * 4
    assert texts(".excerpt .gold") == ["Ada Lane", "Bo", "New York"]
    assert texts(".excerpt .predicted") == ["Ada", "New York", "today"]


def test_errors_can_be_filtered_and_sorted(browser, show, scores):
    texts = show(scores)
    browser.find_element("id", "confident").click()
    assert texts("#list b") == ["spurious", "label", "boundary", "missed"]
    choose(browser, "label", "PER")
    assert texts("#list b") == ["boundary", "missed"]
    choose(browser, "kind", "missed (1)")
    assert texts(".excerpt .gold") == ["Bo"]
    browser.find_element("id", "search").send_keys("york")
    assert texts("#count") == ["No errors to show."]


def test_a_cell_of_the_confusion_matrix_leads_to_its_errors(browser, show, scores):
    texts = show(scores)
    assert "".join(texts("#confusion td")) == "·1···" + "·1···" + "···11" + "1··"
    browser.find_element("css selector", "#confusion a[data-kind=label]").click()
    assert texts(".excerpt .gold") == ["New York"]


def test_markup_in_text_labels_ids_and_title_stays_text(browser, show):
    markup = "</script><!--<em>{{ 1 }}&amp; $x^$"
    texts = show(
        scored(f"a {markup} \ud83d", [(markup, markup)], [("a", "B")], [1], markup), markup
    )
    assert texts("em") == []
    assert texts("h1") == texts(".excerpt .gold") == texts("#scores tbody th")[:1] == [markup]
    assert markup in texts(".where")[0]


def test_a_page_without_errors_or_entities_says_so(show):
    assert show(scored("Ada", [], []))("#count") == ["No errors to show."]


def test_100_000_errors_are_shown_a_page_at_a_time(browser, show):
    predicted = sie.Corpus.from_texts([f"{number:06} is here" for number in range(100_000)])
    spans = CharSpans.of((start, start + 6, "N") for start in predicted.offsets[:-1].tolist())
    texts = show(score(replace(predicted, spans=spans), predicted))
    browser.find_element("id", "more").click()
    assert texts("#count") == [
        "Showing 200 of 100,000 different errors, which occur 100,000 times."
    ]
    browser.find_element("id", "search").send_keys("099999")
    assert texts(".excerpt") == ["099999 is here"]


def test_only_the_text_around_errors_is_in_the_page(show, tmp_path):
    texts = show(scored(f"secret {'😀 far ' * 40}Ada{' on' * 80}", [("Ada", "PER")], []))
    assert texts(".excerpt .gold") == ["Ada"]
    assert "secret" not in (tmp_path / "page.html").read_text()


def test_repeated_errors_are_one_item_and_come_first(browser, show):
    predicted = sie.Corpus.from_texts(["Cy left", "Bo one", "Bo two", "Bo three"])
    spans = CharSpans.of((start, start + 2, "PER") for start in predicted.offsets[:-1].tolist())
    texts = show(score(replace(predicted, spans=spans), predicted))
    assert (texts(".excerpt"), texts(".times")) == (["Bo one", "Cy left"], ["3 times"])
    browser.find_element("id", "search").send_keys("bo")
    browser.find_element("css selector", ".others").click()
    assert texts(".excerpt") == ["Bo one", "Bo two", "Bo three"]


def test_a_miss_shows_how_near_it_was(show, tmp_path):
    gold = [("Ada Lane", "PER"), ("Bo", "PER"), ("New York", "LOC"), ("Acme", "ORG")]
    unsure = [("Ada Lane", "PER"), ("Bo", "ORG"), ("York", "LOC")]
    candidates = scored(TEXT, gold, unsure, [0.3, 0.2, 0.1])
    write_page(scored(TEXT, gold, [], []), tmp_path / "page.html", candidates=candidates)
    near = ["near miss at 0.30", "near miss at 0.20 as ORG", "near miss at 0.10 for “York”", ""]
    assert show()(".remark") == near


def test_changes_from_a_second_model_are_listed(browser, show, scores, tmp_path):
    other = score(scores.gold, replace(scores.gold, spans=CharSpans.of([(2, 5, "NEW")])))
    write_page(scores, tmp_path / "page.html", against=other)
    texts = show()
    assert texts("#changes-list b") == ["gained", *["introduced"] * 3, "removed"]
    choose(browser, "changes-label", "NEW")
    assert texts("#changes-list .excerpt .predicted") == ["Ada"]


def test_33_labels_fit_the_page_s_width(browser, show):
    gold = [(f"<{number}>", f"a-long-label-{number}") for number in range(33)]
    texts = show(scored(" ".join(name for name, _ in gold), gold, gold[1:]))
    assert len(texts("#confusion tbody tr")) == 34
    for box in browser.find_elements("css selector", ".scroll"):
        assert box.get_property("scrollWidth") == box.get_property("clientWidth")


def test_errors_inside_one_long_span_do_not_each_repeat_it(tmp_path):
    corpus = sie.Corpus.from_texts(["word " * 2000])
    gold = replace(corpus, spans=CharSpans.of([(0, 9999, "A")]))
    predicted = replace(corpus, spans=CharSpans.of((at, at + 4, "A") for at in range(0, 9999, 50)))
    write_page(score(gold, predicted), tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 200 * 2000


def test_the_curve_scores_what_each_threshold_keeps(scores):
    curve = by_confidence(scores)
    assert [curve[at].predicted for at in (0.1, 0.5, 0.7, 0.9)] == [4, 3, 2, 1]
    assert curve[0.9][:2] == (100, 25) and 0.96 not in curve


def test_a_model_s_report_needs_no_other_file(browser, show, demo, tmp_path):
    model, gold = sie.train(demo / "train.jsonl"), sie.read(demo / "test.jsonl")
    scores = write_report(model, gold, tmp_path / "page.html")
    assert scores.micro == model.evaluate(gold).micro
    texts = show()
    assert f"Recall is {scores.unseen.micro.recall:.2f}" in texts("#summary")[0]
    assert any(remark.startswith("near miss at 0.") for remark in texts(".remark"))
    assert texts("#summary strong") == [f"F1 {scores.micro.f1:.2f}"]
    assert float(texts("#thresholds td")[1]) > scores.micro.recall
    assert browser.find_element("id", "curve").get_property("naturalWidth") > 0
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
