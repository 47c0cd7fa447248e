"""The two distributions that word2vec draws from."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._native import core
from fastvec.corpus.words import Counts


def survival_thresholds(counts: Counts, sample: float) -> NDArray[np.uint32]:
    """A token survives subsampling if 32 random bits are at most its word's threshold.

    `sample` below 1 is a share of all tokens. From 1 up, it is the count at which thinning starts.
    """
    probability = np.ones(len(counts))
    if sample:
        scale = sample * counts.sum(dtype=float) if sample < 1 else sample * (3 + math.sqrt(5)) // 2
        ratio = max(scale, 1e-9) / np.maximum(counts, 1e-9)
        probability = np.minimum(np.sqrt(ratio) + ratio, 1)
    return (probability * (2**32 - 1)).astype(np.uint32)


def noise_weights(counts: Counts, exponent: float) -> NDArray[np.float64]:
    """In proportion to count ** exponent, with no overflow."""
    logarithms = np.log(np.maximum(counts, 1)) * exponent
    weights: NDArray[np.float64] = np.exp(logarithms - logarithms.max())
    return weights


def typical_words(weights: NDArray[np.float64], count: int) -> NDArray[np.int32]:
    """Evenly spaced quantiles of the words, in which each stands as often as its weight says."""
    return _quantiles(np.cumsum(weights), count, 0.5).astype(np.int32)


def _quantiles(ends: NDArray[np.float64], count: int, offset: float) -> NDArray[np.int64]:
    places: NDArray[np.float64] = (np.arange(count) + offset) * (ends[-1] / count)
    return ends[:-1].searchsorted(places)


class Distributions:
    """What follows from a model's counts. Each part is made on first use, and may be kept."""

    def __init__(self, counts: Counts, sample: float, exponent: float) -> None:
        self.counts, self._sample, self._exponent = counts, sample, exponent
        self.tokens = int(counts.sum())

    def follow_from(self, counts: Any, sample: float, exponent: float) -> bool:
        is_alike = (sample, exponent) == (self._sample, self._exponent)
        return is_alike and np.array_equal(counts, self.counts)

    @cached_property
    def keep_up_to(self) -> NDArray[np.uint32]:
        return survival_thresholds(self.counts, self._sample)

    @cached_property
    def targets(self) -> NDArray[np.float64]:
        """For each word, the share of all tokens that are this word and survive subsampling."""
        kept: NDArray[np.float64] = np.maximum(self.counts, 1) * (self.keep_up_to + 1.0)
        return kept / (2.0**32 * max(self.tokens, 1))

    @cached_property
    def noise(self) -> NDArray[np.float64]:
        return noise_weights(self.counts, self._exponent)

    @cached_property
    def alias_table(self) -> NDArray[np.uint32]:
        return core.alias_table(self.noise)

    @cached_property
    def _noise_ends(self) -> NDArray[np.float64]:
        return np.cumsum(self.noise)

    def noise_sample(self, count: int, offset: float) -> NDArray[np.int64]:
        """A systematic sample, in rising order. It is fair if `offset` is uniform from 0 to 1."""
        return _quantiles(self._noise_ends, count, offset)
