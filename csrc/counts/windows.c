#include "counts/windows.h"

#include <stdlib.h>

enum { PLACES_AHEAD = 8 };

FV_INLINE bool survives(const fv_thinned_text *text, int64_t at) {
    const int32_t id = text->ids[at];
    const bool is_word = (id >= 0) & (id < text->words);
    const uint32_t bits = (uint32_t)fv_mix(text->seed + (uint64_t)at * FV_GOLDEN);
    return is_word & (bits <= text->keep_up_to[is_word ? id : 0]);
}

int64_t fv_context_edge(const fv_thinned_text *text, int64_t at, int64_t step, int64_t window) {
    for (; window && 0 <= at && at < text->size && text->ids[at] != FV_LINE_END; at += step)
        window -= survives(text, at);
    return at;
}

int64_t fv_keep_survivors(const fv_thinned_text *text, int64_t begin, int64_t end, int32_t *kept) {
    const fv_thinned_text own = *text;
    int64_t count = 0;
    for (int64_t at = begin; at < end; at++) {
        kept[count] = own.ids[at];
        count += survives(&own, at) | (own.ids[at] == FV_LINE_END);
    }
    return count;
}

void fv_index_segment(fv_segment *segment, int64_t begin, int64_t end) {
    const int32_t *kept = segment->kept;
    int64_t next[FV_STRIPS] = {0};
    for (int64_t at = begin; at < end; at++) next[(uint32_t)kept[at] % FV_STRIPS] += kept[at] >= 0;
    int64_t *starts = segment->strip_starts;
    starts[0] = 0;
    for (int strip = 0; strip < FV_STRIPS; strip++) {
        starts[strip + 1] = starts[strip] + next[strip];
        next[strip] = starts[strip];
    }
    for (int64_t at = begin; at < end; at++)
        if (kept[at] >= 0) segment->places[next[kept[at] % FV_STRIPS]++] = (int32_t)at;
}

/* Sort a strip's places by row. `ends` (rows + 1) starts as zeros; row r's end at ends[r]. */
static void sort_by_row(const int32_t *kept, const int32_t *places, int64_t count, int64_t rows,
                        int32_t *row_of, int64_t *ends, int32_t *sorted) {
    /* Alone in a loop, these cache misses overlap. */
    for (int64_t i = 0; i < count; i++) row_of[i] = kept[places[i]] / FV_STRIPS;
    for (int64_t i = 0; i < count; i++) ends[row_of[i] + 1]++;
    for (int64_t row = 0; row < rows; row++) ends[row + 1] += ends[row];
    for (int64_t i = 0; i < count; i++) sorted[ends[row_of[i]]++] = places[i];
}

FV_INLINE int64_t add_neighbours(const fv_segment *segment, const int32_t *centre, const int step,
                                 const fv_row_sums *sums, int64_t touched) {
    const int32_t word = *centre, spare = (int32_t)sums->words;
    const int64_t window = segment->window;
    const double *weights = segment->weights;
    double *row = sums->sums;
    int32_t *columns = sums->touched;
    for (int64_t i = 0; i < window; i++) {
        const int32_t other = centre[step * (i + 1)];
        if (other < 0) break;
        const int32_t keep = -(int32_t)(other <= word); /* a branch here is a coin toss */
        const int32_t column = (other & keep) | ((spare + (int32_t)(i % FV_SPARE_SUMS)) & ~keep);
        touched = fv_add_to_row(row, columns, touched, column, weights[i]);
    }
    return touched;
}

fv_status fv_count_strip(const fv_segment *segment, int strip, int64_t rows, bool before,
                         bool after, fv_row_sums *sums, int64_t *lengths) {
    const int64_t first = segment->strip_starts[strip];
    const int64_t count = segment->strip_starts[strip + 1] - first;
    const int64_t reach = fv_min(segment->window, 15);
    int64_t *ends = calloc((size_t)rows + 1, sizeof *ends);
    int32_t *sorted = malloc((2 * (size_t)count + 1) * sizeof *sorted);
    fv_status status = ends && sorted ? FV_OK : FV_NO_MEMORY;
    if (status == FV_OK)
        sort_by_row(segment->kept, segment->places + first, count, rows, sorted + count, ends,
                    sorted);
    for (int64_t row = 0, i = 0; row < rows && status == FV_OK; row++) {
        int64_t touched = 0;
        for (; i < ends[row]; i++) {
            const int64_t soon = sorted[fv_min(i + PLACES_AHEAD, count - 1)];
            FV_PREFETCH_READ(segment->kept + fv_max(soon - reach, 0));
            FV_PREFETCH_READ(segment->kept + soon);
            FV_PREFETCH_READ(segment->kept + fv_min(soon + reach, segment->size));
            const int32_t *centre = segment->kept + sorted[i];
            if (before) touched = add_neighbours(segment, centre, -1, sums, touched);
            if (after) touched = add_neighbours(segment, centre, 1, sums, touched);
        }
        lengths[row] = touched;
        status = fv_finish_row(sums, touched);
    }
    free(ends);
    free(sorted);
    return status;
}
