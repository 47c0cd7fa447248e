"""Choosing the pairs that are phrases."""

from collections.abc import Callable, Iterator, Set
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.corpus.pair_counts import PairCounts
from fastvec.corpus.spellings import Entries, encode
from fastvec.corpus.words import Counts

# A phrase as the tokens that it joins: a word, any connector words, and a word.
type Reading = tuple[str, ...]
type Scores = dict[Reading, float]


class Rule(NamedTuple):
    """Which pairs are phrases."""

    score: Callable[[Any, Any, Any], Any]  # From the first word's count, the last's and the pair's.
    threshold: float
    least_count: float  # No rarer pair can pass.
    takes_arrays: bool = False

    def score_all(self, counts: Counts) -> NDArray[np.float64]:
        """`counts` has a row for each argument of `score`."""
        if self.takes_arrays:
            return np.asarray(self.score(*counts), np.float64)
        return np.array(list(map(float, map(self.score, *counts.tolist(), strict=True))))


def readings(
    phrase: str, delimiter: str, connectors: Set[str], lengths: Set[int] | None = None
) -> Iterator[Reading]:
    """Each run of tokens that spells `phrase`: `a_b_c` may be `a b_c`, `a_b c` or `a b c`.

    The `lengths` that a first word can have spare much work on a long row of delimiters.
    """
    unfinished: list[tuple[Reading, int]] = [((), 0)]
    while unfinished:
        tokens, start = unfinished.pop()
        if tokens and phrase[start:] not in connectors:
            yield (*tokens, phrase[start:])
        if tokens:
            unfinished += (
                ((*tokens, word), start + len(word) + len(delimiter))
                for word in connectors
                if (word or delimiter) and phrase.startswith(word + delimiter, start)
            )
            continue
        end = 0
        while (end := phrase.find(delimiter, end + 1)) > 0:
            if (lengths is None or end in lengths) and phrase[:end] not in connectors:
                unfinished.append(((phrase[:end],), end + len(delimiter)))


def score_pairs(counts: PairCounts, rule: Rule) -> Scores:
    """Every reading that is a phrase."""
    words, table = counts.words(), core.WordTable()
    scores: Scores = {}
    words.add_to(table)
    word_counts = np.append(words.counts, np.zeros(-core.UNKNOWN, np.int64))
    delimiter, lengths = counts.delimiter, set(words.lengths().tolist())
    for part in counts.parts():
        entries = part.take(np.flatnonzero(part.counts >= rule.least_count))
        if not len(entries.counts):
            continue
        # Nearly every pair has only one reading, and needs no Python unless it passes.
        simple, halves, others = _split_simple(entries, encode(delimiter))
        ids = table.encode_words(simple.text, halves, add=False)
        found = np.stack([word_counts[ids[::2]], word_counts[ids[1::2]], simple.counts])
        known = np.flatnonzero(found.all(axis=0))
        values = rule.score_all(found[:, known])
        passes = values > rule.threshold
        keys = (tuple(key.split(delimiter)) for key, _ in simple.take(known[passes]).items())
        scores.update(zip(keys, values[passes].tolist(), strict=True))

        pairs = {
            reading: count
            for phrase, count in others.items()
            for reading in readings(phrase, delimiter, counts.connectors, lengths)
        }
        scores |= _phrases_among(pairs, lambda ends: core.counts_of(table, ends, encode), rule)
    return scores


def _split_simple(entries: Entries, delimiter: bytes) -> tuple[Entries, NDArray[np.int64], Entries]:
    """The entries of two words, the starts of those words, and entries that may read otherwise."""
    if len(delimiter) != 1:
        return entries.take(np.arange(0)), np.zeros(1, np.int64), entries

    def is_delimiter(some: Entries) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = some.text == delimiter[0]
        found[some.starts[1:] - 1] = False
        return found

    marks, starts = is_delimiter(entries), entries.starts[:-1]
    held = np.add.reduceat(marks, starts, dtype=np.int64)
    simple = entries.take(np.flatnonzero((held == 1) & ~marks[starts]))
    # The delimiter serves as the first word's spare byte.
    halves = np.repeat(simple.starts, 2)[:-1]
    halves[1::2] = np.flatnonzero(is_delimiter(simple)) + 1
    return simple, halves, entries.take(np.flatnonzero(held > 1))


def score_sentence(counts: PairCounts, tokens: list[str], rule: Rule) -> Scores:
    """As much of `score_pairs` as it takes to join `tokens`."""
    pairs = list[Reading](pairwise(tokens))
    if not counts.connectors.isdisjoint(tokens):
        places = [place for place, token in enumerate(tokens) if token not in counts.connectors]
        pairs = [tuple(tokens[start : end + 1]) for start, end in pairwise(places)]
    found = zip(pairs, counts.look_up(list(map(counts.delimiter.join, pairs))), strict=True)
    least = max(rule.least_count, 1)
    frequent = {pair: count for pair, count in found if count >= least and pair[0]}
    return _phrases_among(frequent, counts.look_up_words, rule)


def _phrases_among(
    pairs: dict[Reading, int], word_counts: Callable[[list[str]], list[int]], rule: Rule
) -> Scores:
    firsts, lasts = (word_counts([pair[at] for pair in pairs]) for at in (0, -1))
    return {
        pair: float(score)
        for (pair, count), first, last in zip(pairs.items(), firsts, lasts, strict=True)
        if first and last and (score := rule.score(first, last, count)) > rule.threshold
    }
