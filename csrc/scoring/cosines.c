/* Four floats are a register of every 64-bit CPU. */
#define LANES 4
#define COSINES scoring_cosines
#include "scoring/measure.h"

bool scoring_unit_rows(const float *rows, int64_t count, int64_t width, float *units) {
    for (int64_t index = 0; index < group_count(count); index++) {
        /* The products with the query go unused, so any row will do for one. */
        row_group group = measure(rows, count, width, index, rows);
        for (int s = 0; s < STREAMS; s++) {
            const float *row = rows + group.row[s] * width;
            float *unit = units + group.row[s] * width;
            if (is_accurate(group.squares[s])) {
                float length = sqrtf(group.squares[s]);
                for (int64_t i = 0; i < width; i++) unit[i] = row[i] / length;
                continue;
            }
            double scale = wide_inverse_length(row, width);
            if (isnan(scale)) return false;
            for (int64_t i = 0; i < width; i++) unit[i] = (float)(row[i] * scale);
        }
    }
    return true;
}

double scoring_pair_cosine(const float *a, const float *b, int64_t width) {
    double scale = wide_inverse_length(a, width) * wide_inverse_length(b, width);
    return wide_dot(a, b, width) * scale;
}
