"""Choosing the pairs that are phrases."""

from collections.abc import Callable, Iterable, Iterator, Set
from itertools import pairwise
from typing import TypeAlias

from fastvec.corpus.pair_counts import PairCounts

# A phrase as the tokens that it joins: a word, any connector words, and a word.
Reading: TypeAlias = tuple[str, ...]
Scores: TypeAlias = dict[Reading, float]
# From the counts of the first word, the last word and the pair.
Scorer: TypeAlias = Callable[[int, int, int], float]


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


def score_pairs(counts: PairCounts, scorer: Scorer, threshold: float, least_count: float) -> Scores:
    """The readings that score over `threshold`, among pairs that came `least_count` times."""
    words = counts.word_counts()
    delimiter, lengths = counts.delimiter, set(map(len, words))
    scores: Scores = {}
    for phrase, count in counts.entries(least_count):
        # Nearly every pair holds the delimiter once, and so has only one reading.
        if delimiter and 0 < phrase.find(delimiter) == phrase.rfind(delimiter):
            found: Iterable[Reading] = (tuple(phrase.split(delimiter)),)
        elif delimiter in phrase:
            found = readings(phrase, delimiter, counts.connectors, lengths)
        else:
            continue
        for reading in found:
            first, last = words.get(reading[0]), words.get(reading[-1])
            if first and last and (score := scorer(first, last, count)) > threshold:
                scores[reading] = score
    return scores


def score_sentence(
    counts: PairCounts, tokens: list[str], scorer: Scorer, threshold: float, least_count: float
) -> Scores:
    """As much of `score_pairs` as it takes to join `tokens`."""
    words, pairs = tokens, list[Reading](pairwise(tokens))
    if not counts.connectors.isdisjoint(tokens):
        places = [place for place, token in enumerate(tokens) if token not in counts.connectors]
        words = [tokens[place] for place in places]
        pairs = [tuple(tokens[start : end + 1]) for start, end in pairwise(places)]
    word_counts, pair_counts = counts.look_up(words, list(map(counts.delimiter.join, pairs)))
    least = max(least_count, 1)
    return {
        reading: score
        for reading, (first, last), n in zip(pairs, pairwise(word_counts), pair_counts, strict=True)
        if n >= least and first and last and reading[0]
        if (score := scorer(first, last, n)) > threshold
    }
