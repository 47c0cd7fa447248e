#include "scoring/scoring.h"

#include <math.h>
#include <string.h>

/* Four floats: a register of every 64-bit CPU. gcc 12 does not vectorise these sums unaided. */
#if defined(__GNUC__)
typedef float quad __attribute__((vector_size(16)));
static inline quad add_product(quad sum, quad a, quad b) { return sum + a * b; }
static inline float lane_sum(quad q) { return (q[0] + q[2]) + (q[1] + q[3]); }
static inline void prefetch(uintptr_t address) { __builtin_prefetch((const void *)address); }
#else
typedef struct {
    float lane[4];
} quad;
static inline quad add_product(quad sum, quad a, quad b) {
    for (int i = 0; i < 4; i++) sum.lane[i] += a.lane[i] * b.lane[i];
    return sum;
}
static inline float lane_sum(quad q) { return (q.lane[0] + q.lane[2]) + (q.lane[1] + q.lane[3]); }
static inline void prefetch(uintptr_t address) { (void)address; }
#endif

static inline quad load(const float *values) {
    quad q;
    memcpy(&q, values, sizeof q);
    return q;
}

/* Rows are read from several distant places at once, which keeps more loads in flight. */
enum { STREAMS = 4, FLOATS_PER_LINE = 16, PREFETCH_BYTES = 1024 };

typedef struct {
    int64_t row[STREAMS];
    float dot[STREAMS], squares[STREAMS];
} row_group;

static inline int64_t group_count(int64_t rows) { return (rows + STREAMS - 1) / STREAMS; }

static inline void accumulate(const float *row[STREAMS], const float *query, int64_t i,
                              quad dot[STREAMS], quad squares[STREAMS]) {
    quad direction = load(query + i);
    for (int s = 0; s < STREAMS; s++) {
        quad values = load(row[s] + i);
        dot[s] = add_product(dot[s], values, direction);
        squares[s] = add_product(squares[s], values, values);
    }
}

/* row . query and row . row in one pass, since reading the rows is most of the cost. */
static inline row_group measure(const float *rows, int64_t count, int64_t width, int64_t index,
                                const float *query) {
    row_group group;
    const float *row[STREAMS];
    quad dot[STREAMS] = {0}, squares[STREAMS] = {0};
    for (int s = 0; s < STREAMS; s++) {
        int64_t r = index + s * group_count(count);
        group.row[s] = r < count ? r : index;
        row[s] = rows + group.row[s] * width;
    }
    int64_t i = 0;
    for (; i + FLOATS_PER_LINE <= width; i += FLOATS_PER_LINE) {
        for (int s = 0; s < STREAMS; s++) prefetch((uintptr_t)(row[s] + i) + PREFETCH_BYTES);
        for (int j = 0; j < FLOATS_PER_LINE; j += 4) accumulate(row, query, i + j, dot, squares);
    }
    for (; i + 4 <= width; i += 4) accumulate(row, query, i, dot, squares);
    for (int s = 0; s < STREAMS; s++) {
        group.dot[s] = lane_sum(dot[s]);
        group.squares[s] = lane_sum(squares[s]);
    }
    for (; i < width; i++) {
        for (int s = 0; s < STREAMS; s++) {
            group.dot[s] += row[s][i] * query[i];
            group.squares[s] += row[s][i] * row[s][i];
        }
    }
    return group;
}

/* Outside this range, squares in float have overflowed or lost their digits. */
static inline bool is_accurate(float squares) { return squares > 1e-30f && squares < 1e30f; }

static double wide_dot(const float *a, const float *b, int64_t width) {
    double sum = 0;
    for (int64_t i = 0; i < width; i++) sum += (double)a[i] * b[i];
    return sum;
}

/* 0 for a zero row, and NaN for one that is not finite. */
static double wide_inverse_length(const float *row, int64_t width) {
    double squares = wide_dot(row, row, width);
    return !isfinite(squares) ? NAN : squares > 0 ? 1 / sqrt(squares) : 0;
}

bool scoring_cosines(const float *rows, int64_t count, int64_t width, const float *unit_query,
                     float *cosines) {
    for (int64_t index = 0; index < group_count(count); index++) {
        row_group group = measure(rows, count, width, index, unit_query);
        for (int s = 0; s < STREAMS; s++) {
            const float *row = rows + group.row[s] * width;
            if (is_accurate(group.squares[s])) {
                cosines[group.row[s]] = group.dot[s] / sqrtf(group.squares[s]);
                continue;
            }
            double scale = wide_inverse_length(row, width);
            if (isnan(scale)) return false;
            cosines[group.row[s]] = (float)(wide_dot(row, unit_query, width) * scale);
        }
    }
    return true;
}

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
