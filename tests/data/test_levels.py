import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sie
from sie.data import levels
from sie.data.spans import TokenSpans
from sie.text.tokeniser import Tokeniser

SPANS = st.sets(
    st.builds(
        lambda start, size, label: (start, start + size, label),
        *(st.integers(0, 8), st.integers(1, 6), st.sampled_from("AB")),
    ),
    min_size=1,
)


def cross(one, other):
    return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]


@settings(derandomize=True, deadline=None)
@given(SPANS)
def test_only_a_span_that_crosses_a_kept_one_is_left_out(spans):
    tiers = list(levels.levels(TokenSpans.of(spans)))
    kept = [span for tier in tiers for span in tier]
    assert len(kept) == len(set(kept))
    assert all((tier.start[1:] >= tier.end[:-1]).all() for tier in tiers)
    for span in spans:
        assert (span in kept) != any(cross(span, other) for other in kept)


def test_the_commonest_label_on_a_span_is_outermost():
    outer, inner = levels.parted(TokenSpans.of([(0, 1, "JUDGE"), (0, 1, "PER"), (2, 3, "PER")]))
    assert (list(outer), list(inner)) == ([(0, 1, "PER"), (2, 3, "PER")], [(0, 1, "JUDGE")])


def test_two_spans_in_one_token_are_not_nested():
    corpus = Tokeniser().split(sie.Corpus.from_texts(["abcd"]))
    corpus = corpus.with_spans(corpus.spans.of([(0, 2, "A"), (2, 4, "B")]))
    assert list(levels.nested_spans(corpus)) == [(0, 1, "A")]


def test_thousands_of_spans_over_one_word_are_refused():
    spans = [{"start": 0, "end": 2 * n + 1, "label": "A"} for n in range(2000)]
    with pytest.raises(sie.SieError, match="Document 'deep' has 2,000 spans over character 0,"):
        sie.train([{"id": "deep", "text": "a " * 2000, "entities": spans}])
