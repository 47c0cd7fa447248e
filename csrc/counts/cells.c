#include "counts/cells.h"

#include <float.h>

fv_status fv_add_margins(const fv_strip *strip, int number, int64_t rows, fv_margins *margins) {
    double *column_sums = margins->column_sums;
    int64_t *column_cells = margins->column_cells;
    float largest = margins->largest;
    for (int64_t r = 0; r < rows; r++) {
        const int64_t row = r * FV_STRIPS + number;
        margins->bad_row = row, margins->bad_cell = -1;
        if (!fv_row_is_inside(strip, r)) return FV_BAD_INDEX;
        const int64_t width = row < margins->height ? fv_min(row + 1, margins->width) : 0;
        double sum = 0;
        for (int64_t at = strip->starts[r], end = strip->starts[r + 1]; at < end; at++) {
            const int32_t column = strip->columns[at];
            const float value = strip->values[at];
            if (column < 0 || column >= width || !(value > 0 && value <= FLT_MAX)) {
                margins->bad_cell = at;
                return FV_BAD_INDEX;
            }
            sum += value;
            largest = value > largest ? value : largest;
            if (column != row) column_sums[column] += value, column_cells[column]++;
        }
        if (width) margins->row_sums[row] = sum;
    }
    margins->largest = largest;
    return FV_OK;
}

fv_status fv_count_groups(const int32_t *groups, int64_t count, int64_t *sizes,
                          int64_t group_count) {
    for (int64_t at = 0; at < count; at++) {
        const int32_t group = groups[at];
        if (group < 0 || group >= group_count) return FV_BAD_INDEX;
        sizes[group]++;
    }
    return FV_OK;
}

fv_status fv_deal_cells(fv_cells cells, int64_t *next, int64_t group_count, int32_t *indexes,
                        float *values, int64_t size) {
    for (int64_t at = 0; at < cells.count; at++) {
        const int32_t group = cells.groups[at];
        if (group < 0 || group >= group_count) return FV_BAD_INDEX;
        const int64_t place = next[group]++;
        if (place < 0 || place >= size) return FV_BAD_INDEX;
        indexes[place] = cells.indexes[at];
        values[place] = cells.values[at];
    }
    return FV_OK;
}
