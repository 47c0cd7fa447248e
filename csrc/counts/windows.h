/* Counting co-occurrence row by row: visit each place where a word stands, and add up its
 * neighbours in a dense array. No pair is hashed or sorted, and no two threads share a sum. */
#ifndef FV_WINDOWS_H
#define FV_WINDOWS_H

#include "counts/strips.h"

/* Encoded text, and which of its tokens survive subsampling. */
typedef struct {
    const int32_t *ids; /* (size) */
    int64_t size;
    const uint32_t *keep_up_to; /* (words): a token survives if its draw is at most this */
    int64_t words;
    uint64_t seed;
} fv_thinned_text;

/* Step from `at` by 1 or -1 past `window` survivors, or to the line's end. Returns that place. */
int64_t fv_context_edge(const fv_thinned_text *text, int64_t at, int64_t step, int64_t window);

/* Copy the survivors and line ends of ids[begin:end], and return their number. */
int64_t fv_keep_survivors(const fv_thinned_text *text, int64_t begin, int64_t end, int32_t *kept);

/* Survivors, between two line ends, and where each strip's words stand among them. */
typedef struct {
    const int32_t *kept;
    int64_t size;
    int32_t *places;
    int64_t strip_starts[FV_STRIPS + 1]; /* into places */
    const double *weights;               /* (window): by distance, from 1 */
    int64_t window;
} fv_segment;

/* Fill `places` and `strip_starts` for the words in kept[begin:end]. The rest is only context. */
void fv_index_segment(fv_segment *segment, int64_t begin, int64_t end);

/* Count the neighbours before or after each word of a strip, or both, leaving out those with a
 * greater number than its own. `lengths` (rows) gets the cells in each row. */
fv_status fv_count_strip(const fv_segment *segment, int strip, int64_t rows, bool before,
                         bool after, fv_row_sums *sums, int64_t *lengths);

#endif
