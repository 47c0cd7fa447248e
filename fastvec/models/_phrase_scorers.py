"""The scores by which a pair of words counts as a phrase."""

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from fastvec.corpus.pair_scores import Rule

type Scoring = Callable[..., float]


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
    if not worda_count or not wordb_count:
        return -math.inf
    return float(_original(len_vocab, min_count, worda_count, wordb_count, bigram_count))


def _original(len_vocab: int, min_count: float, first: Any, last: Any, pair: Any) -> Any:
    """The counts may be arrays."""
    return (pair - min_count) / (1.0 * first * last) * len_vocab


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


def phrase_rule(
    scoring: Scoring, threshold: float, min_count: float, len_vocab: int, tokens: int
) -> Rule:
    if scoring is original_scorer:
        least_count = math.floor(min_count) + 1 if threshold >= 0 else 1
        return Rule(partial(_original, len_vocab, float(min_count)), threshold, least_count, True)

    def score(first: int, last: int, pair: int) -> float:
        return scoring(
            worda_count=first,
            wordb_count=last,
            bigram_count=pair,
            len_vocab=len_vocab,
            min_count=min_count,
            corpus_word_count=tokens,
        )

    return Rule(score, threshold, min_count if scoring is npmi_scorer else 1)
