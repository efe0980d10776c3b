"""Shortens a first run, by using Numba's internals.

Each part has to buy a tenth. A first `sie tag` takes at least:

- 40% longer without `machine_code`;
- 20% longer without `primitives`;
- 30% longer without `steps` and the short cuts in `lowering` and `pipeline`.

Without `references`, the tokeniser takes twice as long on CoNLL-2002 Dutch.
"""
