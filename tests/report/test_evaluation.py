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
    assert texts(".excerpt .gold") == ["Ada", " Lane", "Bo", "New York"]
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
    assert texts("#count") == ["Showing 200 of 100,000."]
    browser.find_element("id", "search").send_keys("099999")
    assert texts(".excerpt") == ["099999 is here"]


def test_only_the_text_around_errors_is_in_the_page(show, tmp_path):
    texts = show(scored(f"secret {'😀 far ' * 40}Ada{' on' * 80}", [("Ada", "PER")], []))
    assert texts(".excerpt .gold") == ["Ada"]
    assert "secret" not in (tmp_path / "page.html").read_text()


def test_the_curve_scores_what_each_threshold_keeps(scores):
    curve = by_confidence(scores)
    assert [curve[at].predicted for at in (0.1, 0.5, 0.7, 0.9)] == [4, 3, 2, 1]
    assert curve[0.9][:2] == (100, 25) and 0.96 not in curve


def test_a_model_s_report_needs_no_other_file(browser, show, demo, tmp_path):
    model, gold = sie.train(demo / "train.jsonl"), sie.read(demo / "test.jsonl")
    scores = write_report(model, gold, tmp_path / "page.html")
    assert scores.micro == model.evaluate(gold).micro
    texts = show()
    assert texts("#summary strong") == [f"F1 {scores.micro.f1:.2f}"]
    assert float(texts("#thresholds td")[1]) > scores.micro.recall
    assert browser.find_element("id", "curve").get_property("naturalWidth") > 0
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
