"""The scores by which a pair of words counts as a phrase."""

import inspect
import math
from collections.abc import Callable
from typing import TypeAlias

Scoring: TypeAlias = Callable[..., float]


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: float,
    corpus_word_count: int,
) -> float:
    """(bigram_count - min_count) * len_vocab / (worda_count * wordb_count).

    This is the score of Mikolov et al. (2013), scaled by the number of distinct words and pairs.
    """
    by_chance = worda_count * wordb_count
    return (bigram_count - min_count) / float(by_chance) * len_vocab if by_chance else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: float,
    corpus_word_count: int,
) -> float:
    """Normalised pointwise mutual information, ln(p_ab / (p_a p_b)) / -ln(p_ab), from -1 to 1.

    A pair that is rarer than `min_count` scores minus infinity.
    """
    if bigram_count < min_count or min(worda_count, wordb_count, bigram_count) <= 0:
        return -math.inf
    total = float(corpus_word_count)
    joint = bigram_count / total
    if joint == 1:
        return 1.0
    return math.log(joint / ((worda_count / total) * (wordb_count / total))) / -math.log(joint)


SCORERS: dict[str, Scoring] = {"default": original_scorer, "npmi": npmi_scorer}
_PARAMETERS = tuple(inspect.signature(original_scorer).parameters)


def as_scorer(scoring: str | Scoring) -> Scoring:
    """The function that a `scoring` argument stands for."""
    if isinstance(scoring, str) and scoring in SCORERS:
        return SCORERS[scoring]
    if scoring is original_scorer or scoring is npmi_scorer:
        return scoring
    if not callable(scoring):
        raise ValueError(f"scoring must be 'default', 'npmi' or a function, not {scoring!r}")
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(_PARAMETERS))
    except TypeError as error:
        names = ", ".join(_PARAMETERS)
        raise ValueError(f"a scoring function must take the keywords {names}: {error}") from None
    return scoring


def scorer_name(scoring: object) -> str | None:
    """The name of a built-in scorer, ours or gensim's."""
    if getattr(scoring, "__module__", None) in (__name__, "gensim.models.phrases"):
        for name, scorer in SCORERS.items():
            if scorer.__name__ == getattr(scoring, "__name__", None):
                return name
    return None


def least_passing_count(scoring: Scoring, min_count: float, threshold: float) -> float:
    """Pairs rarer than this cannot pass, and need no score."""
    if scoring is original_scorer and threshold >= 0:
        return math.floor(min_count) + 1
    return min_count if scoring is npmi_scorer else 1
