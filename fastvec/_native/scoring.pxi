# Cosines and shortlists: the binding to csrc/scoring.

cdef extern from "scoring/scoring.h" nogil:
    ctypedef struct scoring_shortlists:
        float *scores
        int64_t *rows
        const int64_t *excluded
        int64_t queries, size, exclusions

    ctypedef struct scoring_candidates:
        int64_t first_row, count
        const int64_t *labels

    bint scoring_cosines(const float *, int64_t, int64_t, const float *, float *)
    bint scoring_unit_rows(const float *, int64_t, int64_t, float *)
    void scoring_offer(const scoring_shortlists *, const scoring_candidates *, const float *)
    void scoring_offer_offsets(
        const scoring_shortlists *, const scoring_candidates *, const float *, const int64_t *
    )


def fill_cosines(const float[:, ::1] rows, const float[::1] unit_query, float[::1] cosines):
    """Score each row. Returns whether all were finite."""
    cdef bint finite
    if unit_query.shape[0] != rows.shape[1] or cosines.shape[0] != rows.shape[0]:
        raise ValueError("the query and the output must fit the rows")
    with nogil:
        finite = scoring_cosines(
            &rows[0, 0], rows.shape[0], rows.shape[1], &unit_query[0], &cosines[0]
        )
    return finite


def fill_unit_rows(const float[:, ::1] rows, float[:, ::1] units):
    """Scale each row to length 1. Returns whether all were finite."""
    cdef bint finite
    if units.shape[0] != rows.shape[0] or units.shape[1] != rows.shape[1]:
        raise ValueError("the output must have the shape of the rows")
    with nogil:
        finite = scoring_unit_rows(&rows[0, 0], rows.shape[0], rows.shape[1], &units[0, 0])
    return finite


def offer_scores(
    float[:, ::1] best_scores,
    int64_t[:, ::1] best_rows,
    const int64_t[:, ::1] excluded,
    const float[:, ::1] scores,
    int64_t first_row,
    const int64_t[::1] labels=None,
    const int64_t[:, ::1] terms=None,
):
    """Update each query's heap from its row of `scores`, or from b - a + c for its `terms`."""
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
    else:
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
            scoring_offer_offsets(&lists, &candidates, &scores[0, 0], &terms[0, 0])
