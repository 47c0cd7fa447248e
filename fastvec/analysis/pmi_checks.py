"""How well inner products fit the pointwise mutual information of co-occurrence counts."""

import logging
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastvec._checks import real_number, whole_number
from fastvec.analysis._inputs import Vectors, finite_table, keyed_vectors
from fastvec.analysis.line_fit import CannotCheckError, LineFit, fit_line
from fastvec.evaluation.cosines import Array, Rows, spans
from fastvec.evaluation.neighbours import NO_ROW
from fastvec.models.cooccurrence import Cooccurrence

logger = logging.getLogger(__name__)

PAIRS = 300_000
# Most pairs are seen once or twice, and their PMI says only how rare their words are.
MIN_PAIR_COUNT = 10
_VALUES_PER_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class ShiftedPmiFit(LineFit):
    """Also how far the inner products are from PMI - log k as they stand, with no line fitted."""

    negative: int
    mean_error: float
    rms_error: float


class _Cells(NamedTuple):
    """Nonzero counts, with the rows of their words and contexts among the vectors."""

    words: Rows
    contexts: Rows
    counts: Array
    word_sums: Array
    context_shares: Array

    def weights(self) -> Array:
        """GloVe's and RAND-WALK's, since the logarithm of a small count is mostly noise."""
        weights: Array = np.minimum(self.counts / 100, 1) ** 0.75
        return weights

    def pmi(self, context_shares: Array) -> Array:
        logs: Array = np.log(self.counts / self.word_sums / context_shares)
        return logs

    def inner_products(self, word_table: Array, context_table: Array) -> Array:
        products = np.empty(len(self.words))
        for block in spans(len(products), _VALUES_PER_BLOCK // word_table.shape[1]):
            left, right = word_table[self.words[block]], context_table[self.contexts[block]]
            products[block] = np.einsum("ij,ij->i", left, right, dtype=np.float64)
        return products


def check_counts(counts: object) -> None:
    if not isinstance(counts, Cooccurrence):
        raise TypeError(
            f"counts must be a Cooccurrence, not {counts!r:.60}; make one with"
            " Cooccurrence.from_corpus, load or from_scipy"
        )


def _lowest(parts: list[tuple[Array, ...]], count: int) -> tuple[Array, ...]:
    """Of parts that have the same columns, the `count` entries that are lowest in the first."""
    columns = tuple(map(np.concatenate, zip(*parts, strict=True)))
    if len(columns[0]) <= count:
        return columns
    winners = np.argpartition(columns[0], count)[:count]
    return tuple(column[winners] for column in columns)


def _sample_cells(
    keys: list[Any], usable: Array, counts: Cooccurrence, least: float, pairs: int, seed: int | None
) -> _Cells:
    """Up to `pairs` cells, drawn from those that reach `least` and whose `keys` are `usable`."""
    check_counts(counts)
    least, pairs = real_number("min_pair_count", least, 0), whole_number("pairs", pairs, 3)
    rows = {keys[row]: row for row in np.flatnonzero(usable).tolist()}
    word_rows, context_rows = (
        np.array([rows.get(key, NO_ROW) for key in side], np.int64)
        for side in (counts.index_to_key, counts.context_keys or counts.index_to_key)
    )
    chance = np.random.default_rng(seed)
    # Each cell draws a ticket and the lowest win, so the counts can stay on disk.
    kept: list[tuple[Array, ...]] = []
    for words, contexts, values in counts.matrix.cells():
        cells = np.flatnonzero(values >= least)
        cells = cells[np.minimum(word_rows[words[cells]], context_rows[contexts[cells]]) != NO_ROW]
        kept.append((chance.random(len(cells)), words[cells], contexts[cells], values[cells]))
        if sum(len(part[0]) for part in kept) > 2 * pairs:
            kept = [_lowest(kept, pairs)]
    _, words, contexts, values = _lowest(kept, pairs)
    if len(values) < 3:
        raise CannotCheckError(
            f"only {len(values)} of the {counts.nnz:,} counted pairs have vectors for both words"
            f" and a count of {least:g}; count the text that the vectors were trained on, or lower"
            " -min-pair-count (in Python, min_pair_count=)"
        )
    # The sums are over all the counts, so that a pair's PMI does not depend on the vectors.
    context_sums = counts.column_sums()
    return _Cells(
        word_rows[words],
        context_rows[contexts],
        values.astype(np.float64),
        counts.row_sums()[words],
        context_sums[contexts] / context_sums.sum(),
    )


def pmi_fit(
    vectors: Vectors,
    counts: Cooccurrence,
    *,
    min_pair_count: float = MIN_PAIR_COUNT,
    pairs: int = PAIRS,
    seed: int | None = 1,
    restrict_vocab: int | None = None,
) -> LineFit:
    """PMI (y) against the inner product of the two words' vectors (x), for a sample of pairs."""
    table, squares = finite_table(vectors, restrict_vocab)
    cells = _sample_cells(
        keyed_vectors(vectors).index_to_key, squares > 0, counts, min_pair_count, pairs, seed
    )
    products, pmi = cells.inner_products(table, table), cells.pmi(cells.context_shares)
    return fit_line(products, pmi, cells.weights(), ("inner products", "PMI values"))


def is_negative_sampling_skip_gram(model: object) -> bool:
    return all(getattr(model, setting, 0) for setting in ("sg", "negative"))


def _warn_if_counted_differently(model: Any, counts: Cooccurrence) -> None:
    weighting = "linear" if model.shrink_windows else "uniform"
    wanted = {"window": model.window, "sample": model.sample, "weighting": weighting}
    if any(counts.counting.get(name, value) != value for name, value in wanted.items()):
        settings = ", ".join(f"{name}={value!r}" for name, value in wanted.items())
        logger.warning("for PMI - log k, count the pairs as skip-gram saw them: %s", settings)


def shifted_pmi_fit(
    model: Vectors,
    counts: Cooccurrence,
    *,
    min_pair_count: float = MIN_PAIR_COUNT,
    pairs: int = PAIRS,
    seed: int | None = 1,
    restrict_vocab: int | None = None,
) -> ShiftedPmiFit:
    """PMI - log k (y) against a skip-gram model's input times output vectors (x).

    With enough dimensions they would be equal (Levy and Goldberg, 2014). That needs `counts` made
    with the model's `window` and `sample`, and weighting="linear". In this PMI, a context's
    probability is that of drawing it as a negative.
    """
    if not is_negative_sampling_skip_gram(model):
        raise CannotCheckError(
            "PMI - log k needs a whole Word2Vec model, trained with sg=1 and negative sampling"
        )
    wv = keyed_vectors(model)
    table, squares = finite_table(wv, restrict_vocab)
    outputs, _ = finite_table(wv.from_arrays(wv.index_to_key, model.syn1neg))
    word_counts = np.asarray(wv._attribute("count"), np.float64)
    is_drawn = word_counts > 0
    draws = np.power(word_counts, model.ns_exponent, where=is_drawn, out=np.zeros(len(wv)))
    usable = (squares > 0) & is_drawn[: len(table)]
    cells = _sample_cells(wv.index_to_key, usable, counts, min_pair_count, pairs, seed)
    products, weights = cells.inner_products(table, outputs), cells.weights()
    shifted = cells.pmi(draws[cells.contexts] / draws.sum()) - math.log(model.negative)
    _warn_if_counted_differently(model, counts)
    line = fit_line(products, shifted, weights, ("input-output products", "PMI values"))
    return ShiftedPmiFit(
        **vars(line),
        negative=model.negative,
        mean_error=float(np.average(products - shifted, weights=weights)),
        rms_error=math.sqrt(np.average((products - shifted) ** 2, weights=weights)),
    )
