"""Choosing the pairs that are phrases."""

from collections.abc import Callable, Iterable, Iterator, Set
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
    delimiter, connectors = counts.delimiter, counts.connectors
    words = counts.word_counts()
    lengths = set(map(len, words))
    scores: Scores = {}
    for part in counts.parts():
        for phrase, count in part.as_dict(least_count).items():
            # Nearly every pair holds the delimiter once, and so has only one reading.
            if delimiter and 0 < phrase.find(delimiter) == phrase.rfind(delimiter):
                found: Iterable[Reading] = (tuple(phrase.split(delimiter)),)
            else:
                found = readings(phrase, delimiter, connectors, lengths)
            for reading in found:
                if (first := words.get(reading[0])) and (last := words.get(reading[-1])):
                    score = scorer(first, last, count)
                    if score > threshold:
                        scores[reading] = score
    return scores
