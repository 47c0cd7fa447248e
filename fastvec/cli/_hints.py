"""Advice for runs that will succeed but disappoint. It never changes a result."""

import argparse
import sys
from collections.abc import Hashable, Sequence

_COMMON_WORDS = 2000
# Raw English and German have 200 to 300 twins among those words, and tokenised text has none.
_LEAST_SHARE_OF_TWINS = 0.02
_SHORT_RUN_TOKENS, _EPOCHS_FOR_SMALL_TEXTS = 10_000_000, 20


def hint(options: argparse.Namespace, text: str) -> None:
    if options.debug > 1:
        print(f"fastvec: hint: {text}", file=sys.stderr)


def hint_at_raw_prose(options: argparse.Namespace, keys: Sequence[Hashable]) -> None:
    """Point to -normalize if common words have twins that end in punctuation."""
    common = dict.fromkeys(map(str, keys[:_COMMON_WORDS]))
    twins = [
        word
        for word in common
        if word.endswith(tuple(",.;:!?")) and word[:-1].isalpha() and word[:-1] in common
    ]
    if len(twins) > _LEAST_SHARE_OF_TWINS * len(common):
        example = f"{twins[0][:-1]!r} and {twins[0]!r}"
        hint(options, f"{example} count as different words; for raw prose, add -normalize 1")


def hint_at_short_training(options: argparse.Namespace, tokens: int) -> None:
    """Word2vec's defaults suit large corpora, and leave a small one's vectors nearly parallel."""
    if tokens * options.iter < _SHORT_RUN_TOKENS and options.iter < _EPOCHS_FOR_SMALL_TEXTS:
        flags = f"{'-cbow 0 ' if options.cbow else ''}-iter {_EPOCHS_FOR_SMALL_TEXTS}"
        hint(options, f"{tokens:,} tokens is a small corpus; {flags} should give better vectors")
