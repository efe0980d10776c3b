"""Part-of-speech tags, for the engines that use them."""

from sie.text.pos.preparation import prepare, tag_for_training, with_tags
from sie.text.pos.tagger import PosTagger, train

__all__ = ["PosTagger", "prepare", "tag_for_training", "train", "with_tags"]
