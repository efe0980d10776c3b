"""Hyphenated endings that a corpus cuts off only where an entity ends."""

import random

import sie
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.text.tokeniser.endings import with_endings_cut

SENTENCES = [["IL-2", "-induced", "growth"]] * 20 + [["a", "Tax-induced", "gene"]] * 2


def test_every_second_ending_is_cut_and_spans_keep_their_text():
    spans, inner = TokenSpans.of([(61, 63, "X"), (64, 66, "X")]), TokenSpans.of([(62, 63, "X")])
    cut = with_endings_cut(Examples(Tokens.from_lists(SENTENCES), spans, inner=inner))
    words = cut.tokens.words.strings()
    assert words[60:] == ["a", "Tax", "-induced", "gene", "a", "Tax-induced", "gene"]
    assert cut.tokens.sentences[-3:].tolist() == [60, 64, 67]
    assert ["".join(words[a:b]) for a, b, _ in cut.spans] == ["Tax-inducedgene"] * 2
    assert [words[a:b] for a, b, _ in cut.inner] == [["gene"]]


def test_a_few_such_tokens_change_nothing():
    data = Examples(Tokens.from_lists(SENTENCES[10:]), TokenSpans.of())
    assert with_endings_cut(data) is data


def test_a_name_may_run_over_an_ending_in_raw_text(tmp_path):
    chance = random.Random(0)
    frames = (
        "We O|saw O|{} B-P|-induced O|growth O|. O",
        "We O|saw O|{}-induced B-P|factor I-P|. O",
    )
    rows = [chance.choice(frames).format(f"IL{chance.randrange(99)}") for _ in range(200)]
    (tmp_path / "train.conll").write_text("\n\n".join(rows).replace("|", "\n"))
    model = sie.train(tmp_path / "train.conll", threads=1)
    found = model.tag("We saw IL7-induced growth. We saw IL8-induced factor.")
    assert [entity.text for entity in found] == ["IL7", "IL8-induced factor"]
