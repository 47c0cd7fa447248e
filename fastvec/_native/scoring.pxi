# Cosines, shortlists and transport: the binding to csrc/scoring.

from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport INFINITY

import numpy as np


cdef extern from "scoring/scoring.h" nogil:
    ctypedef struct scoring_shortlists:
        float *scores
        int64_t *rows
        const int64_t *excluded
        int64_t queries, size, exclusions

    ctypedef struct scoring_candidates:
        int64_t first_row, count
        const int64_t *labels

    ctypedef enum scoring_rule:
        SCORING_ADD, SCORING_MULTIPLY, SCORING_DIRECTION

    ctypedef struct scoring_analogies:
        scoring_rule rule
        const int64_t *terms
        const float *constants

    ctypedef bint scoring_scan(const float *, int64_t, int64_t, const float *, float *)
    bint scoring_cosines(const float *, int64_t, int64_t, const float *, float *)
    bint scoring_cosines_avx2(const float *, int64_t, int64_t, const float *, float *)
    bint scoring_unit_rows(const float *, int64_t, int64_t, float *)
    double scoring_pair_cosine(const float *, const float *, int64_t)
    void scoring_sort(const scoring_shortlists *)
    void scoring_offer(const scoring_shortlists *, const scoring_candidates *, const float *)
    void scoring_offer_analogies(
        const scoring_shortlists *, const scoring_candidates *, const float *,
        const scoring_analogies *,
    )

cdef extern from "scoring/transport.h" nogil:
    ctypedef struct transport_plan:
        int64_t sources, targets
        const double *costs
        int64_t *supplies
        int64_t *demands
        int64_t *flows
        double *prices
        double *distances
        int64_t *links

    void transport_empty_source(const transport_plan *, int64_t)

cdef int64_t SCORING_CACHED_VALUES = 1 << 16
cdef bint SCORING_HAS_AVX2 = "avx2" in usable_isas()
cdef dict SCORING_RULES = {
    "add": SCORING_ADD, "multiply": SCORING_MULTIPLY, "direction": SCORING_DIRECTION
}


def fill_cosines(
    const float[:, ::1] rows not None,
    const float[:, ::1] unit_queries not None,
    float[:, ::1] cosines not None,
    int64_t first_column,
    bint portable=False,
):
    """Write each query's cosines with the rows into its row of `cosines`, from `first_column`.

    Returns whether all rows were finite.
    """
    cdef bint finite = True
    cdef int64_t query, start = 0, count = rows.shape[0], width = rows.shape[1]
    cdef int64_t queries = unit_queries.shape[0]
    if unit_queries.shape[1] != width or cosines.shape[0] != queries:
        raise ValueError("the queries must fit the rows and the output")
    if not 0 <= first_column <= cosines.shape[1] - count:
        raise ValueError("the output must have a column for each row")
    # All queries meet a run of rows while it is in cache.
    cdef int64_t run = count if queries == 1 else 16 + SCORING_CACHED_VALUES // (width + 1)
    cdef scoring_scan *scan = scoring_cosines
    if SCORING_HAS_AVX2 and not portable:
        scan = scoring_cosines_avx2
    with nogil:
        while start < count:
            for query in range(queries):
                finite &= scan(
                    &rows[start, 0], min(run, count - start), width, &unit_queries[query, 0],
                    &cosines[query, first_column + start],
                )
            start += run
    return finite


def fill_unit_rows(const float[:, ::1] rows, float[:, ::1] units):
    """Scale each row to length 1. Returns whether all were finite."""
    cdef bint finite
    if units.shape[0] != rows.shape[0] or units.shape[1] != rows.shape[1]:
        raise ValueError("the output must have the shape of the rows")
    with nogil:
        finite = scoring_unit_rows(&rows[0, 0], rows.shape[0], rows.shape[1], &units[0, 0])
    return finite


def pair_cosine(const float[::1] a not None, const float[::1] b not None):
    """NaN unless both vectors are finite."""
    if a.shape[0] != b.shape[0]:
        raise ValueError("the vectors must be equally long")
    return scoring_pair_cosine(&a[0], &b[0], a.shape[0])


def best_of(const float[::1] scores not None, int64_t count, excluded, int64_t first_row):
    """The `count` best (row, score) outside the rows `excluded`, from the best down."""
    cdef int64_t i, size = min(count, scores.shape[0]), exclusions = len(excluded)
    if size <= 0:
        return []
    # Three NumPy arrays would take longer to make than a small table takes to search.
    cdef int64_t *rows = <int64_t *>PyMem_Malloc((2 * size + exclusions) * sizeof(int64_t))
    if not rows:
        raise MemoryError()
    cdef float *best = <float *>(rows + size + exclusions)
    cdef scoring_shortlists lists = scoring_shortlists(best, rows, rows + size, 1, size, exclusions)
    cdef scoring_candidates candidates = scoring_candidates(first_row, scores.shape[0], NULL)
    try:
        for i in range(size):
            rows[i], best[i] = -1, -INFINITY
        for i in range(exclusions):
            rows[size + i] = excluded[i]
        with nogil:
            scoring_offer(&lists, &candidates, &scores[0])
            scoring_sort(&lists)
        return [(rows[i], best[i]) for i in range(size) if best[i] > -INFINITY]
    finally:
        PyMem_Free(rows)


def offer_scores(
    float[:, ::1] best_scores,
    int64_t[:, ::1] best_rows,
    const int64_t[:, ::1] excluded,
    const float[:, ::1] scores,
    int64_t first_row,
    const int64_t[::1] labels=None,
    const int64_t[:, ::1] terms=None,
    const float[::1] constants=None,
    str rule="add",
):
    """Update each query's heap from its row of `scores`, or by `rule` from its three `terms`."""
    cdef scoring_analogies analogies
    cdef int64_t query, term, queries = best_scores.shape[0], size = best_scores.shape[1]
    if best_rows.shape[0] != queries or best_rows.shape[1] != size or excluded.shape[0] != queries:
        raise ValueError("the shortlists' arrays must agree in shape")
    if labels is not None and labels.shape[0] != scores.shape[1]:
        raise ValueError("each candidate needs one label")
    if terms is None:
        if scores.shape[0] != queries:
            raise ValueError("each query needs one row of scores")
    elif terms.shape[0] != queries or terms.shape[1] != 3:
        raise ValueError("each query needs three terms")
    elif constants is None or constants.shape[0] != queries or rule not in SCORING_RULES:
        raise ValueError("terms need a known rule, and a constant for each query")
    else:
        analogies = scoring_analogies(SCORING_RULES[rule], &terms[0, 0], &constants[0])
        for query in range(queries):
            for term in range(3):
                if not 0 <= terms[query, term] < scores.shape[0]:
                    raise ValueError("a term has no row of scores")
    if size == 0:
        return

    cdef scoring_shortlists lists = scoring_shortlists(
        &best_scores[0, 0], &best_rows[0, 0], &excluded[0, 0], queries, size, excluded.shape[1]
    )
    cdef scoring_candidates candidates = scoring_candidates(first_row, scores.shape[1], NULL)
    if labels is not None:
        candidates.labels = &labels[0]
    with nogil:
        if terms is None:
            scoring_offer(&lists, &candidates, &scores[0, 0])
        else:
            scoring_offer_analogies(&lists, &candidates, &scores[0, 0], &analogies)


def transport_cost(const double[:, ::1] costs not None, supplies, demands):
    """The least total cost of moving whole `supplies`, a row each, to `demands`, a column each."""
    cdef int64_t i, j, balance = 0, sources = costs.shape[0], targets = costs.shape[1]
    if len(supplies) != sources or len(demands) != targets:
        raise ValueError("each row of the costs needs a supply, and each column a demand")
    cdef int64_t[::1] masses = np.concatenate([supplies, demands], dtype=np.int64)
    for i in range(sources + targets):
        if not 0 <= masses[i] < (<int64_t>1 << 62) // (sources + targets):
            raise ValueError("a supply or demand is negative or too large")
        balance += masses[i] if i < sources else -masses[i]
    if balance:
        raise ValueError("the supplies must sum to the demands")
    for i in range(sources):
        for j in range(targets):
            if not 0 <= costs[i, j] < 1e200:
                raise ValueError("costs must be finite and not negative")

    cdef int64_t[::1] flows = np.zeros(targets * sources + 2 * targets + sources, np.int64)
    cdef double[::1] prices = np.zeros(2 * targets)
    cdef transport_plan plan = transport_plan(
        sources, targets, &costs[0, 0], &masses[0], &masses[sources], &flows[0], &prices[0],
        &prices[targets], &flows[targets * sources],
    )
    for i in range(sources):
        with nogil:
            transport_empty_source(&plan, i)
        PyErr_CheckSignals()
    cdef double total = 0
    for j in range(targets):
        for i in range(sources):
            total += flows[j * sources + i] * costs[i, j]
    return total
