/* Passes over stored cells: adding up their margins, and sorting them. */
#ifndef FV_CELLS_H
#define FV_CELLS_H

#include "counts/strips.h"

/* Running totals over the strips of a triangle, which lies within height x width. */
typedef struct {
    int64_t height, width;
    double *row_sums;      /* (height) */
    double *column_sums;   /* (width); these two leave out the diagonal */
    int64_t *column_cells; /* (width) */
    float largest;
    int64_t bad_row, bad_cell; /* where FV_BAD_INDEX arose; no cell is -1 */
} fv_margins;

/* Add strip `number`. Stops at a cell that is out of place, or is not positive and finite. */
fv_status fv_add_margins(const fv_strip *strip, int number, int64_t rows, fv_margins *margins);

/* Cells, each as its group, its index within the group, and its value. */
typedef struct {
    const int32_t *groups, *indexes; /* (count) */
    const float *values;             /* (count) */
    int64_t count;
} fv_cells;

/* The two steps of a stable counting sort. The first adds to `sizes` (group_count). The second
 * puts each cell at its group's `next` place in `indexes` and `values` (size). */
fv_status fv_count_groups(const int32_t *groups, int64_t count, int64_t *sizes,
                          int64_t group_count);
fv_status fv_deal_cells(fv_cells cells, int64_t *next, int64_t group_count, int32_t *indexes,
                        float *values, int64_t size);

#endif
