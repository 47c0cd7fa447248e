"""Choosing the words to keep, by gensim's rules."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from fastvec.corpus.word_counts import WordCounts
from fastvec.corpus.words import Counts

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
type TrimRule = Callable[[Any, int, int], int | None]


class Vocabulary(NamedTuple):
    keys: list[Any]
    counts: Counts
    min_count: int  # As raised to meet a limit on the size.


def choose_vocabulary(
    counts: WordCounts,
    min_count: int,
    most_words: int | None = None,
    trim_rule: TrimRule | None = None,
    *,
    sort: bool = True,
) -> Vocabulary:
    """The words to keep, by falling count or else by first appearance.

    Words that tie at the size limit all go. Other ties sort in reverse order of first appearance.
    """
    if most_words is not None:
        min_count = max(min_count, counts.count_at_rank(most_words) + 1)

    def keep(word: Hashable, count: int) -> bool:
        verdict = RULE_DEFAULT if trim_rule is None else trim_rule(word, count, min_count)
        return verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= min_count)

    chosen = counts.tally(min_count) if trim_rule is None else counts.tally(0, keep)
    if sort:  # Keys are made last, so that they lie in memory in the order of their use.
        chosen = chosen.take(np.argsort(chosen.counts, kind="stable")[::-1])
    return Vocabulary(chosen.words.keys(), chosen.counts, min_count)


def why_none_is_left(counts: WordCounts, min_count: int, most_words: int | None) -> str:
    """What to tell a user whose vocabulary came out empty."""
    return (
        f"no word is left in the vocabulary: a word must occur {min_count} times,"
        f" and the commonest occurs {counts.count_at_rank(0)}; lower min_count"
        + (" or raise max_final_vocab" if most_words else "")
    )
