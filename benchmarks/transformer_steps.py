"""Times a sample of the fine-tuned baseline's work, since the whole takes hours on a CPU.

Usage: transformer_steps.py TRAIN TEST MODEL
Prints one JSON line: the seconds that all its training steps would take, and its tokens a second.
"""

import json
import math
import random
import sys
import time
from pathlib import Path

import transformer_baseline as peer

STEPS, TEST_BATCHES = 12, 6


def main(train: str, test: str, name: str) -> None:
    random.seed(0)
    sentences, rows = peer.read(Path(train)), sorted(peer.read(Path(test)), key=lambda s: len(s[0]))
    tags = sorted({tag for _, gold in sentences for tag in gold})
    tokeniser = peer.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    model = peer.AutoModelForTokenClassification.from_pretrained(name, num_labels=len(tags))
    batches, size = sorted(peer.batches(sentences), key=_length), 4 * peer.BATCH
    epochs = max(peer.FEWEST_EPOCHS, math.ceil(peer.FEWEST_STEPS / len(batches)))
    sample, stamps = _evenly(batches, STEPS), []

    def stamped(_: object):
        for batch in [sample[0], *sample]:  # The first step also makes the optimiser's state.
            yield batch
            stamps.append(time.perf_counter())

    peer.batches, peer.FEWEST_EPOCHS, peer.FEWEST_STEPS = stamped, 1, 1
    peer.train(model, tokeniser, sentences, tags)
    step = (stamps[-1] - stamps[0]) / len(sample)

    chosen = _evenly([rows[at : at + size] for at in range(0, len(rows), size)], TEST_BATCHES)
    began = time.perf_counter()
    tokens = sum(
        len(row) for batch in chosen for row in peer.predict(model, tokeniser, batch, tags)
    )
    rate = tokens / (time.perf_counter() - began)
    print(json.dumps({"train_seconds": step * len(batches) * epochs, "tokens_per_second": rate}))


def _length(batch: list) -> int:
    return max(len(words) for words, _ in batch)


def _evenly(items: list, count: int) -> list:
    return [items[int((i + 0.5) * len(items) / count)] for i in range(count)]


if __name__ == "__main__":
    main(*sys.argv[1:])
