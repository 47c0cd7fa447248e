"""How well cosines agree with people's ratings of word pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastvec.evaluation.cosines import Array, paired_cosines
from fastvec.evaluation.lexicon import Lexicon
from fastvec.evaluation.neighbours import NO_ROW


@dataclass(frozen=True)
class RatedPairs:
    pairs: list[tuple[str, str]]
    ratings: list[float]


@dataclass(frozen=True)
class PairScore:
    """The correlations are SciPy's results, with `statistic` and `pvalue`."""

    pearson: Any
    spearman: Any
    known: int
    total: int


def score_pairs(
    table: Array, lexicon: Lexicon, rated: RatedPairs, *, unknown_as_zero: bool = False
) -> PairScore:
    """Correlate cosines with ratings. Pairs with an unknown word are left out, or score 0."""
    from scipy import stats

    rows = lexicon.rows(rated.pairs, 2)
    known = (rows != NO_ROW).all(axis=1)
    similarities = np.zeros(len(rows))
    similarities[known] = paired_cosines(table[rows[known, 0]], table[rows[known, 1]])
    ratings = np.array(rated.ratings)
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
    return PairScore(
        pearson=stats.pearsonr(ratings, similarities),
        spearman=stats.spearmanr(ratings, similarities),
        known=int(known.sum()),
        total=len(rows),
    )
