from hypothesis import given
from hypothesis import strategies as st

from sie.data.spans import CharSpans
from sie.scoring import score_spans
from sie.scoring.mistakes import KINDS, mistakes

SPANS = st.sets(
    st.tuples(st.integers(0, 15), st.integers(1, 4), st.sampled_from("AB")).map(
        lambda span: (span[0], span[0] + span[1], span[2])
    )
)


@given(SPANS, SPANS)
def test_every_unmatched_span_is_in_an_error_of_the_right_kind(gold, predicted):
    matches = score_spans(CharSpans.of(gold), CharSpans.of(predicted)).matches
    errors = mistakes(matches)
    sides = [
        [None if label < 0 else (a, b, matches.gold.labels[label]) for a, b, label in side.tolist()]
        for side in (errors.gold, errors.predicted)
    ]
    assert set(sides[0]) - {None} == gold - predicted
    assert set(sides[1]) - {None} == predicted - gold
    assert len(set(zip(*sides, strict=True))) == len(errors.kind)

    def overlap(a, b):
        return a[0] < b[1] and b[0] < a[1]

    for kind, g, p in zip(errors.kind, *sides, strict=True):
        if g and p:
            assert overlap(g, p) and KINDS[kind] == ("boundary" if g[2] == p[2] else "label")
        else:
            assert KINDS[kind] == ("missed" if g else "spurious")
            others = predicted - gold if g else gold - predicted
            assert not any(overlap(g or p, other) for other in others)
