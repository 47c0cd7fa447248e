"""How well cosines agree with people's ratings of word pairs."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fastvec._files import StrPath
from fastvec.evaluation.cosines import Array, paired_cosines
from fastvec.evaluation.neighbours import NO_ROW
from fastvec.evaluation.set_files import read_pairs
from fastvec.evaluation.sets import CONFIDENCE, Covered, RatedPairs
from fastvec.evaluation.space import RESTRICT_VOCAB, Space, Subject, space_of


@dataclass(frozen=True)
class SimilarityScore(Covered):
    """`interval` is a 95% confidence interval for `spearman`."""

    spearman: float
    interval: tuple[float, float]
    pearson: float


def rated_cosines(
    space: Space, rated: RatedPairs, *, unknown_as_zero: bool = False
) -> tuple[Array, Array, int]:
    """Ratings, cosines and the number of known pairs. The others are left out, or score 0."""
    space = space.dense_for(rated.pairs)
    rows, table = space.rows(rated.pairs, 2), space.table
    known = (rows != NO_ROW).all(axis=1)
    similarities = np.zeros(len(rows))
    similarities[known] = paired_cosines(table[rows[known, 0]], table[rows[known, 1]])
    ratings = np.array(rated.ratings, np.float64)
    if not np.isfinite(ratings).all():
        raise ValueError(f"the rating of {rated.pairs[np.isfinite(ratings).argmin()]} is no number")
    if not unknown_as_zero:
        similarities, ratings = similarities[known], ratings[known]
    if not known.any() or len(ratings) < 2:
        raise ValueError(
            f"only {known.sum()} of {len(rows)} pairs have both words in the vectors,"
            " too few for a correlation"
        )
    for name, values in (("rating", ratings), ("cosine", similarities)):
        if values.min() == values.max():
            raise ValueError(f"every usable pair has the same {name}, so there is no correlation")
    return ratings, similarities, int(known.sum())


def _ranks(values: Array) -> Array:
    """Tied values share their mean rank. Importing SciPy's would take most of a command's time."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (sizes.cumsum() - (sizes - 1) / 2)[groups]
    return ranks


def _correlation(first: Array, second: Array) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def spearman_interval(correlation: float, pairs: int) -> tuple[float, float]:
    """By Fisher's transformation, with the variance (1 + r^2 / 2) / (n - 3) of rank data."""
    if pairs <= 3:
        return -1.0, 1.0
    # A perfect order would leave no doubt at all, so it counts as one swap short of that.
    most = 1 - 12 / (pairs**3 - pairs)
    centre = math.atanh(min(max(correlation, -most), most))
    deviation = math.sqrt((1 + correlation**2 / 2) / (pairs - 3))
    reach = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * deviation
    return min(math.tanh(centre - reach), correlation), max(math.tanh(centre + reach), correlation)


def evaluate_similarity(
    vectors: Subject,
    pairs: StrPath | RatedPairs,
    *,
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
) -> SimilarityScore:
    """Correlate cosines with ratings. Pairs with an unknown word are left out."""
    rated = pairs if isinstance(pairs, RatedPairs) else read_pairs(pairs)
    *columns, used = rated_cosines(space_of(vectors, restrict_vocab, case_insensitive), rated)
    spearman, pearson = _correlation(*map(_ranks, columns)), _correlation(*columns)
    interval = spearman_interval(spearman, used)
    return SimilarityScore(used, len(rated.pairs), spearman, interval, pearson)
