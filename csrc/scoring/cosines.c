#include "scoring/scoring.h"

#include <math.h>

#if defined(__GNUC__)
#define PREFETCH(address) __builtin_prefetch((const void *)(address))
#else
#define PREFETCH(address) ((void)0)
#endif

/* Separate sums for each lane let the compiler vectorise without reordering additions. */
enum { LANES = 4, LINE = 4 * LANES, PREFETCH_BYTES = 2048 };

typedef struct {
    double dot, squares;
} products;

static inline void accumulate(const float *row, const float *other, float *dot, float *squares) {
    for (int lane = 0; lane < LANES; lane++) {
        dot[lane] += row[lane] * other[lane];
        squares[lane] += row[lane] * row[lane];
    }
}

static inline float total(float sums[4][LANES]) {
    float lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = (sums[0][lane] + sums[1][lane]) + (sums[2][lane] + sums[3][lane]);
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

static products wide_products(const float *row, const float *other, int64_t width) {
    products sum = {0, 0};
    for (int64_t i = 0; i < width; i++) {
        sum.dot += (double)row[i] * other[i];
        sum.squares += (double)row[i] * row[i];
    }
    return sum;
}

/* row . other and row . row in one pass, since reading the row is most of the cost. */
static inline products row_products(const float *row, const float *other, int64_t width) {
    float dot[4][LANES] = {{0}}, squares[4][LANES] = {{0}};
    int64_t i = 0;
    for (; i + LINE <= width; i += LINE) {
        PREFETCH((uintptr_t)(row + i) + PREFETCH_BYTES);
        for (int part = 0; part < 4; part++)
            accumulate(row + i + part * LANES, other + i + part * LANES, dot[part], squares[part]);
    }
    PREFETCH((uintptr_t)(row + i) + PREFETCH_BYTES);
    for (; i + LANES <= width; i += LANES) accumulate(row + i, other + i, dot[0], squares[0]);
    products sum = wide_products(row + i, other + i, width - i);
    sum.dot += total(dot);
    sum.squares += total(squares);
    /* Outside this range, float squares have overflowed or lost their digits. */
    return sum.squares > 1e-30 && sum.squares < 1e30 ? sum : wide_products(row, other, width);
}

static inline double inverse_length(double squares) { return squares > 0 ? 1 / sqrt(squares) : 0; }

int64_t scoring_cosines(const float *rows, int64_t count, int64_t width, const float *unit_query,
                        float *cosines) {
    for (int64_t r = 0; r < count; r++) {
        products sum = row_products(rows + r * width, unit_query, width);
        if (!isfinite(sum.squares)) return r;
        cosines[r] = (float)(sum.dot * inverse_length(sum.squares));
    }
    return -1;
}

int64_t scoring_unit_rows(const float *rows, int64_t count, int64_t width, float *units) {
    for (int64_t r = 0; r < count; r++) {
        const float *row = rows + r * width;
        double squares = row_products(row, row, width).squares;
        if (!isfinite(squares)) return r;
        double scale = inverse_length(squares);
        for (int64_t i = 0; i < width; i++) units[r * width + i] = (float)(row[i] * scale);
    }
    return -1;
}
