"""Puts the spans of two corpora on one text. They line up if only their white space differs."""

from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.errors import SieError
from sie.kernels.arrays import row_of
from sie.kernels.characters import code_points
from sie.kernels.jit import Array
from sie.text.tokeniser.kinds import is_blank

SHOWN = 25
"""Characters quoted on each side of a difference."""


def align(gold: Corpus, predicted: Corpus, names: tuple[str, str]) -> tuple[CharSpans, CharSpans]:
    """Both sides' spans, in characters of the gold text and without white space at their edges."""
    if predicted.text == gold.text and _trimmed(gold.text, gold.spans, predicted.spans):
        return gold.spans, predicted.spans
    (places, chars), (other, other_chars) = _visible(gold), _visible(predicted)
    if np.array_equal(chars, other_chars):
        return _moved(gold.spans, places, places), _moved(predicted.spans, other, places)
    if (reordered := _in_order_of(gold, predicted)) is not None:
        return align(gold, reordered, names)
    shared = min(len(chars), len(other_chars))
    at = np.append(chars[:shared] != other_chars[:shared], True).argmax()
    raise SieError(
        f"The texts do not line up: {names[0]} {_describe(gold, places[at])}, but "
        f"{names[1]} {_describe(predicted, other[at])}. "
        "Score predictions that were made for this gold text."
    )


def _trimmed(text: str, *sides: CharSpans) -> bool:
    """Whether no span begins or ends with white space."""
    edges = np.concatenate([edge for spans in sides for edge in (spans.start, spans.end - 1)])
    return not is_blank(code_points(text)[edges]).any()


def _visible(corpus: Corpus) -> tuple[Array, Array]:
    """The places of the characters that are not white space, then the text's end; and those."""
    chars = code_points(corpus.text)
    places = np.append(~is_blank(chars), True).nonzero()[0]
    return places, chars.take(places[:-1])


def _moved(spans: CharSpans, source: Array, target: Array) -> CharSpans:
    start = target[source.searchsorted(spans.start)]
    last = source.searchsorted(spans.end) - 1
    end = np.where(last < 0, start, np.maximum(target[last] + 1, start))
    return replace(spans, start=start, end=end)


def _in_order_of(gold: Corpus, predicted: Corpus) -> Corpus | None:
    """The predicted documents in the gold order, if both have the same ids in another order."""
    numbers = {name: number for number, name in enumerate(predicted.ids)}
    same_ids = len(numbers) == len(gold) == len(predicted) and numbers.keys() == set(gold.ids)
    if not same_ids or gold.ids == predicted.ids:
        return None
    order, texts = [numbers[name] for name in gold.ids], predicted.texts()
    corpus = Corpus.from_texts([texts[number] for number in order], gold.ids)
    shifts = corpus.offsets[np.argsort(order)] - predicted.offsets[:-1]
    spans, shift = predicted.spans, np.repeat(shifts, np.diff(predicted.span_offsets()))
    corpus.spans = replace(spans, start=spans.start + shift, end=spans.end + shift).sorted()
    return corpus


def _describe(corpus: Corpus, at: int) -> str:
    if at == len(corpus.text):
        return f"ends after {' '.join(corpus.text[-SHOWN:].split())!r}"
    document = int(row_of(corpus.offsets, np.array(at)))
    start, end = corpus.offsets[document], corpus.offsets[document + 1] - 1
    where = f"document {corpus.ids[document]!r}, character {at - start}"
    if corpus.tokens is not None and not corpus.has_spacing:
        token = row_of(corpus.token_start, np.array(at))
        sentence = row_of(corpus.tokens.sentences, token)
        where = (
            f"sentence {sentence - corpus.tokens.documents[document] + 1}, "
            f"token {token - corpus.tokens.sentences[sentence] + 1}"
        )
        where = f"document {document + 1}, {where}" if len(corpus) > 1 else where
    quoted = corpus.text[max(start, at - SHOWN) : min(end, at + SHOWN)]
    return f"has {' '.join(quoted.split())!r} ({where})"
