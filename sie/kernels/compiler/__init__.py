"""Halves the time of a first run, by using Numba's internals.

Each part has to buy a tenth. In CPU time, with a first tagging by `tests/stored/1-joint.sie`:

- without `machine_code`, that takes 40% longer;
- without `primitives`, 20% longer;
- without the short cuts in `lowering` and `pipeline._Typing`, 10% longer;
- without `references`, no longer, but on CoNLL-2002 Dutch the tokeniser takes twice as long.
"""
