"""Choosing the words to keep, by gensim's rules."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastvec.corpus.word_counts import WordCounts
from fastvec.corpus.words import Counts, reordered

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
TrimRule: TypeAlias = Callable[[Any, int, int], int | None]


class Vocabulary(NamedTuple):
    keys: list[Any]
    counts: Counts
    min_count: int  # As raised to meet a limit on the size.

    def by_falling_count(self) -> "Vocabulary":
        """As in gensim, ties stand in reverse order of first appearance."""
        order = np.argsort(self.counts, kind="stable")[::-1]
        return Vocabulary(reordered(self.keys, order), self.counts[order], self.min_count)


def choose_vocabulary(
    counts: WordCounts,
    min_count: int,
    most_words: int | None = None,
    trim_rule: TrimRule | None = None,
) -> Vocabulary:
    """The words to keep, by first appearance. Words that tie at the size limit all go."""
    if most_words is not None:
        min_count = max(min_count, counts.count_at_rank(most_words) + 1)
    if trim_rule is None:
        return Vocabulary(*counts.select(min_count), min_count)

    def keep(word: Hashable, count: int) -> bool:
        verdict = trim_rule(word, count, min_count)
        return verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= min_count)

    return Vocabulary(*counts.select(0, keep), min_count)


def why_none_is_left(counts: WordCounts, min_count: int, most_words: int | None) -> str:
    """What to tell a user whose vocabulary came out empty."""
    return (
        f"no word is left in the vocabulary: a word must occur {min_count} times,"
        f" and the commonest occurs {counts.count_at_rank(0)}; lower min_count"
        + (" or raise max_final_vocab" if most_words else "")
    )
