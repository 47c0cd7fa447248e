"""The pseudoword experiment: merge two words, and see where the merged word's vector lies.

If a word with two senses is a weighted sum of the senses' vectors, then so must a word be that is
made by giving two unrelated words one spelling.
"""

import inspect
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastvec._checks import real_number, whole_number
from fastvec.analysis._inputs import Vectors, finite_table, keyed_vectors
from fastvec.evaluation.cosines import Array, Rows, unit_rows
from fastvec.models.cooccurrence import Cooccurrence
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.models.randwalk import RandWalk

__all__ = ["Pseudoword", "PseudowordExperiment", "pseudoword_experiment"]

logger = logging.getLogger(__name__)

_LARGEST_RATIO = 100
# With fewer counts for each coordinate, a fitted vector is mostly noise.
_CONTEXTS_PER_DIMENSION = 10
_ROWS_FOR_CONSTANT = 200
_LEAST_TRUSTED_REFIT = 0.8


@dataclass(frozen=True)
class Pseudoword:
    """The merged word's vector is nearest to `alpha` x `commoner` + `beta` x `rarer`."""

    commoner: Any
    rarer: Any
    #: How many times commoner the first word is.
    ratio: float
    #: The cosine of the merged word's vector with the plane of the two words' vectors.
    cosine: float
    alpha: float
    beta: float
    #: The same cosine with the plane of two words drawn at random.
    chance_cosine: float
    #: The cosine of the commoner word's own vector with one fitted the same way. Training that
    #: stopped early keeps it, and so `cosine`, below 1.
    refit_cosine: float


@dataclass(frozen=True)
class PseudowordExperiment:
    """Each merge, and means over them."""

    pseudowords: list[Pseudoword]
    cosine: float
    cosine_sd: float
    chance_cosine: float
    refit_cosine: float
    alpha: float
    #: The line of `beta` on log10 `ratio`. Both are None if all the ratios are equal.
    beta_intercept: float | None
    beta_slope: float | None


class _SquaredNormFit:
    """The SN objective as a function of one vector, with all the others fixed.

    Rows are those of the counts. Words that have no vector are left out as contexts.
    """

    def __init__(
        self, wv: KeyedVectors, counts: Cooccurrence, x_max: float, exponent: float
    ) -> None:
        self.matrix = counts.to_scipy()
        self._x_max, self._exponent = x_max, exponent
        rows = np.array([wv.key_to_index.get(key, -1) for key in counts.index_to_key], np.int64)
        table, squares = finite_table(wv)
        self.vectors = np.zeros((len(rows), table.shape[1]))
        self._squares = np.zeros(len(rows))
        known = rows >= 0
        self.vectors[known], self._squares[known] = table[rows[known]], squares[rows[known]]
        self.has_vector = self._squares > 0
        if self.has_vector.sum() < 4:
            raise ValueError("the counts and the nonzero vectors have fewer than 4 words in common")
        self._constant = self._best_constant()

    def _weights(self, counts: Array) -> Array:
        weights: Array = np.minimum(counts / self._x_max, 1) ** self._exponent
        return weights

    def merged_row(self, words: Sequence[int]) -> Array:
        """The counts of a word that stands for all of `words`."""
        row: Array = self.matrix[list(words)].toarray().sum(axis=0, dtype=np.float64)
        return row * self.has_vector

    def _best_constant(self) -> float:
        """C, which vector files do not hold. At the optimum it is the weighted mean residual."""
        entries = np.linspace(0, self.matrix.nnz - 1, _ROWS_FOR_CONSTANT)
        words = np.unique(np.searchsorted(self.matrix.indptr, entries, "right") - 1)
        total = weight = 0.0
        for word in words[self.has_vector[words]]:
            row = self.merged_row([word])
            contexts = np.flatnonzero(row)
            products = (self.vectors @ self.vectors[word])[contexts]
            fitted = self._squares[word] + 2 * products + self._squares[contexts]
            weights = self._weights(row[contexts])
            total += weights @ (np.log(row[contexts]) - fitted)
            weight += weights.sum()
        if not weight:
            raise ValueError("the words that have vectors have no counts with each other")
        return total / weight

    def vector_for(self, words: Sequence[int]) -> Array:
        """The best vector for a word that stands for all of `words`, whose own are not used."""
        row = self.merged_row(words)
        with_itself = row[list(words)].sum(keepdims=True)
        row[list(words)] = 0
        contexts = np.flatnonzero(row)
        # |v + u|^2 = 2 u.v + |v|^2 + |u|^2 is linear in (v, |v|^2), and so is |v + v|^2.
        terms = np.column_stack([2 * self.vectors[contexts], np.ones(len(contexts))])
        targets = np.log(row[contexts]) - self._constant - self._squares[contexts]
        # The objective holds a pair in both orders, but a word with itself only once.
        weighted = terms.T * (2 * self._weights(row[contexts]))
        moments, products = weighted @ terms, weighted @ targets
        if with_itself[0] > 0:
            weight = self._weights(with_itself)[0]
            moments[-1, -1] += 16 * weight
            products[-1] += 4 * weight * (np.log(with_itself[0]) - self._constant)
        return _minimise(moments, products)


def _minimise(moments: Array, products: Array) -> Array:
    """The v for which t = (v, |v|^2) minimises t' moments t - 2 t' products."""
    from scipy.optimize import least_squares

    free = np.linalg.lstsq(moments, products, rcond=None)[0]
    spreads, axes = np.linalg.eigh(moments)
    root = (axes * np.sqrt(np.maximum(spreads, 0))).T
    # Starting from the fit in which |v|^2 is free owes nothing to the plane under test.
    best: Array = least_squares(
        lambda v: root @ (np.append(v, v @ v) - free),
        free[:-1],
        lambda v: root[:, :-1] + np.outer(root[:, -1], 2 * v),
        method="lm",
    ).x
    return best


def _projection(vector: Array, basis: Array) -> tuple[float, Array]:
    """The cosine of a vector with the span of some rows, and its coefficients there."""
    coefficients = np.linalg.lstsq(basis.T, vector, rcond=None)[0]
    first, second = unit_rows(np.array([vector, coefficients @ basis]))
    return min(float(first @ second), 1.0), coefficients


def _random_pairs(
    words: Rows, frequencies: Array, count: int, chance: np.random.Generator
) -> list[tuple[int, int]]:
    """Pairs whose frequency ratios are spread evenly on a log scale, as far as `words` reach."""
    words = words[np.argsort(frequencies[words], kind="stable")]
    logs = np.log(frequencies[words])
    pairs = []
    for gap in chance.uniform(0, min(np.log(_LARGEST_RATIO), logs[-1] - logs[0]), count):
        reach = np.searchsorted(logs, logs[-1] - gap, "right")
        rarer = chance.integers(np.clip(reach, 1, len(words) - 1))
        commoner = np.clip(np.searchsorted(logs, logs[rarer] + gap), rarer + 1, len(words) - 1)
        pairs.append((int(words[commoner]), int(words[rarer])))
    return pairs


def _named_pair(
    pair: Sequence[Any], wv: KeyedVectors, counts: Cooccurrence, fit: _SquaredNormFit
) -> tuple[int, int]:
    if isinstance(pair, str) or len(pair) != 2 or pair[0] == pair[1]:
        raise ValueError(f"each pair must be two different words, not {pair!r}")
    for word in pair:
        if not wv[word].any():
            raise ValueError(f"{word!r} has a zero vector")
        if word not in counts.key_to_index:
            raise ValueError(f"{word!r} is not in the counts")
        contexts = np.count_nonzero(fit.merged_row([counts.key_to_index[word]]))
        if contexts <= fit.vectors.shape[1]:
            raise ValueError(
                f"{word!r} occurs with only {contexts} words,"
                f" too few to fit a vector of size {fit.vectors.shape[1]}"
            )
    return counts.key_to_index[pair[0]], counts.key_to_index[pair[1]]


def _summary(merges: list[Pseudoword]) -> PseudowordExperiment:
    def column(name: str) -> Array:
        return np.array([getattr(merge, name) for merge in merges])

    logs = np.log10(column("ratio"))
    slope = intercept = None
    if np.ptp(logs) > 1e-6:
        slope, intercept = np.polyfit(logs, column("beta"), 1).tolist()
    means = ("cosine", "chance_cosine", "refit_cosine", "alpha")
    return PseudowordExperiment(
        merges,
        cosine_sd=float(column("cosine").std()),
        beta_intercept=intercept,
        beta_slope=slope,
        **{name: float(column(name).mean()) for name in means},
    )


def _as_trained(model: Vectors, name: str, given: float | None, least: float) -> float:
    """A setting as given, or else the model's, or else RandWalk's default."""
    default = inspect.signature(RandWalk).parameters[name].default
    return real_number(name, getattr(model, name, default) if given is None else given, least)


def pseudoword_experiment(
    model: Vectors,
    counts: Cooccurrence,
    pairs: int | Iterable[Sequence[Any]] = 100,
    *,
    min_contexts: int | None = None,
    x_max: float | None = None,
    exponent: float | None = None,
    seed: int = 1,
) -> PseudowordExperiment:
    """Merge pairs of words, and fit each merged word's vector with all other vectors fixed.

    `model` is a `RandWalk` model with the SN objective, or its vectors as trained, and `counts`
    is what it was trained on. `pairs` lists the words, or says how many pairs to draw from the
    words that occur with at least `min_contexts` others (by default, 10 for each dimension).
    A count X weighs min(1, X / `x_max`) ** `exponent`, by default as in training.
    """
    if getattr(model, "objective", "sn") != "sn":
        raise ValueError(f"the model must have the objective 'sn', not {model.objective!r}")
    wv = keyed_vectors(model)
    if not isinstance(counts, Cooccurrence):
        raise TypeError(
            "counts must be the Cooccurrence that the vectors were trained on,"
            f" not {type(counts).__name__}"
        )
    if counts.context_keys is not None or not counts.is_symmetric:
        raise ValueError("the counts must be symmetric, with the words as their own contexts")
    x_max = _as_trained(model, "x_max", x_max, least=1e-6)
    exponent = _as_trained(model, "exponent", exponent, least=0)
    size = wv._table().shape[1]
    if min_contexts is None:
        min_contexts = _CONTEXTS_PER_DIMENSION * size
    min_contexts = whole_number("min_contexts", min_contexts, size + 1)
    chance = np.random.default_rng(whole_number("seed", seed, 0))

    fit = _SquaredNormFit(wv, counts, x_max, exponent)
    frequencies = counts.row_sums()
    if counts.word_counts is not None and counts.word_counts.all():
        frequencies = counts.word_counts.astype(np.float64)
    is_settled = fit.has_vector & (np.diff(fit.matrix.indptr) >= min_contexts)
    if isinstance(pairs, Iterable):
        chosen = [_named_pair(pair, wv, counts, fit) for pair in pairs]
        if not chosen:
            raise ValueError("pairs is empty")
    elif is_settled.sum() < 2:
        raise ValueError(
            f"fewer than two words occur with {min_contexts:,} others;"
            " lower min_contexts, or train smaller vectors or on more text"
        )
    else:
        number = whole_number("pairs", pairs, 1, 100_000)
        chosen = _random_pairs(np.flatnonzero(is_settled), frequencies, number, chance)

    bystanders = np.flatnonzero(is_settled if is_settled.sum() >= 4 else fit.has_vector)
    merges = []
    for pair in chosen:
        commoner, rarer = sorted(pair, key=lambda word: -frequencies[word])
        vector = fit.vector_for(pair)
        cosine, (alpha, beta) = _projection(vector, fit.vectors[[commoner, rarer]])
        others = chance.choice(np.setdiff1d(bystanders, pair), 2, replace=False)
        own, refitted = unit_rows(np.array([fit.vectors[commoner], fit.vector_for([commoner])]))
        merges.append(
            Pseudoword(
                commoner=counts.index_to_key[commoner],
                rarer=counts.index_to_key[rarer],
                ratio=float(frequencies[commoner] / frequencies[rarer]),
                cosine=cosine,
                alpha=float(alpha),
                beta=float(beta),
                chance_cosine=_projection(vector, fit.vectors[others])[0],
                refit_cosine=min(float(own @ refitted), 1.0),
            )
        )
    result = _summary(merges)
    if result.refit_cosine < _LEAST_TRUSTED_REFIT:
        logger.warning(
            "single words refit at a cosine of only %.2f, so the result says little: these are not"
            " SN vectors of these counts as trained, or training stopped early",
            result.refit_cosine,
        )
    return result
