import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data.tokens import Tokens
from sie.engines.joint import context, rescorer_learner, span_features
from sie.engines.joint.features import Extractor
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.rescorer import rescored_chances
from sie.kernels.jit import kernel
from sie.kernels.simd import LANES

write_votes = kernel(context.write_votes)


def given_spans(documents, spans):
    """Each document is one sentence. A span is its start, its end and its labels' chances."""
    reading = Extractor().read(Tokens.from_lists([document.split() for document in documents]))
    start, end, chances = zip(*spans, strict=True)
    return reading, Proposals(np.array(start), np.array(end), np.array(chances, np.float32))


def learnt(reading, spans, gold):
    alike = np.ones(len(gold), np.float32)
    return rescorer_learner.learn(reading, spans, gold, alike, np.random.default_rng(0))[1]


def vote(found, span, source):
    votes = np.empty((context.SOURCES, LANES), np.float32)
    elsewhere = rescorer_learner.described(*found, LANES)[0]
    write_votes(found[0], elsewhere, span, votes, np.empty(context.SOURCES, np.float32))
    return votes[source, :2].tolist()


@pytest.mark.parametrize(
    ("span", "source", "expected"),
    [
        (0, context.SHORT_FORM, [0.25, 0]),
        (1, context.LONG_FORM, [0.5, 0]),
        (1, context.SAME_PHRASE, [0.125, 0.75]),
        (1, context.HEAD_IN_ANY_CASE, [0.125, 0.75]),
        (1, context.HEAD_AS_WRITTEN, [0, 0.75]),
        (1, context.SECOND_BEFORE, [0.5, 0]),
        (1, context.FIRST_BEFORE, [0, 0]),
        (2, context.LONG_FORM, [0.5, 0]),
        (2, context.FIRST_AFTER, [0.125, 0]),
        (3, context.TOPIC, [0.75, 0.75]),
        (3, context.FIRST_AFTER, [0, 0]),
    ],
)
def test_each_source_of_context_votes_with_the_labels_found_there(span, source, expected):
    spans = [(0, 2, [0.5, 0]), (3, 4, [0.25, 0]), (6, 7, [0, 0.75]), (7, 8, [0.125, 0])]
    found = given_spans(["Alder Bank ( AB ) sued AB ab", "AB"], [*spans, (8, 9, [0, 1])])
    assert vote(found, span, source) == expected
    assert not any(any(vote(found, 4, other)) for other in range(context.SOURCES))


def test_spans_share_the_features_that_they_have_in_common():
    found = given_spans(["the Alder Bank fell", "a Kestrel Bank fell"], [(1, 3, [1]), (5, 7, [1])])
    same = np.equal(*rescorer_learner.described(*found, LANES)[2].reshape(2, -1))
    assert same[[span_features.HEAD, span_features.SHAPES, span_features.WORD_AFTER]].all()
    assert not same[[span_features.PHRASE, span_features.WORD_BEFORE]].any()


@given(st.lists(st.tuples(st.floats(0.01, 0.49), st.floats(0.01, 0.49)), min_size=1, max_size=5))
def test_an_untrained_second_pass_changes_no_probability(chances):
    reading, spans = given_spans(["a b c d e"], [(i, i + 1, row) for i, row in enumerate(chances)])
    untrained = learnt(reading, Proposals.none(2), np.empty(0, np.int64))
    np.testing.assert_allclose(rescored_chances(untrained, reading, spans), chances, rtol=1e-4)


def test_it_learns_to_follow_the_label_of_another_mention():
    labels = np.random.default_rng(0).integers(2, size=400)
    spans = []
    for number, label in enumerate(labels):
        spans.append((5 * number, 5 * number + 1, np.eye(2)[label] * 0.9 + 0.02))
        spans.append((5 * number + 4, 5 * number + 5, [0.45, 0.45]))
    documents = [f"N{number} a b c N{number}" for number in range(400)]
    rescorer = learnt(*given_spans(documents[:300], spans[:600]), np.repeat(labels[:300], 2))
    unsure = rescored_chances(rescorer, *given_spans(documents, spans))[601::2]
    assert (unsure[np.arange(100), labels[300:]] > 0.8).all()


def test_it_learns_how_often_overconfident_spans_are_right():
    right = np.random.default_rng(0).random(2000) < 0.3
    found = given_spans(["a B c"] * 2000, [(3 * i + 1, 3 * i + 2, [0.9]) for i in range(2000)])
    rescorer = learnt(*found, np.where(right, 0, -1))
    assert rescored_chances(rescorer, *found).mean() == pytest.approx(0.3, abs=0.08)
