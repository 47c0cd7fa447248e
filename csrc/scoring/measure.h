/* Inner products and lengths of rows. The including file defines LANES and the name COSINES. */
#include <math.h>
#include <string.h>

#include "base.h"
#include "scoring/scoring.h"

#if FV_GNU && defined(__x86_64__)
#define HAS_SSE 1
#include <xmmintrin.h>
#endif

/* gcc 12 does not vectorise these sums unaided. */
#if FV_GNU
typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
FV_INLINE lanes add_product(lanes sum, lanes a, lanes b) { return sum + a * b; }
#if defined(__clang__) || __GNUC__ >= 12
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int places __attribute__((vector_size(LANES * sizeof(int))));
#define PICK(a, b, ...) __builtin_shuffle(a, b, (places){__VA_ARGS__})
#endif
/* Each four lanes of the result hold the sums of the same four of x[0], x[1], x[2] and x[3]. */
FV_INLINE lanes quad_sums(const lanes *x) {
#if LANES == 8
#define PAIR_SUMS(a, b) \
    (PICK(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + PICK(a, b, 1, 3, 9, 11, 5, 7, 13, 15))
#else
#define PAIR_SUMS(a, b) (PICK(a, b, 0, 2, 4, 6) + PICK(a, b, 1, 3, 5, 7))
#endif
    lanes first = PAIR_SUMS(x[0], x[1]), second = PAIR_SUMS(x[2], x[3]);
    return PAIR_SUMS(first, second);
}
FV_INLINE void store_4_sums(float *to, const lanes *x) {
    float __attribute__((vector_size(4 * sizeof(float)))) quads[LANES / 4];
    lanes sums = quad_sums(x);
    memcpy(quads, &sums, sizeof sums);
    if (LANES == 8) quads[0] += quads[LANES / 4 - 1];
    memcpy(to, quads, sizeof quads[0]);
}
#else
typedef struct {
    float lane[LANES];
} lanes;
FV_INLINE lanes add_product(lanes sum, lanes a, lanes b) {
    for (int i = 0; i < LANES; i++) sum.lane[i] += a.lane[i] * b.lane[i];
    return sum;
}
FV_INLINE void store_4_sums(float *to, const lanes *x) {
    for (int j = 0; j < 4; j++) {
        to[j] = 0;
        for (int i = 0; i < LANES; i++) to[j] += x[j].lane[i];
    }
}
#endif

FV_INLINE lanes load(const float *values) {
    lanes x;
    memcpy(&x, values, sizeof x);
    return x;
}

/* Rows are read from several distant places at once, which keeps more loads in flight. */
enum { STREAMS = 4, FLOATS_PER_LINE = 16, PREFETCH_BYTES = 1024, GROUPS_PER_RUN = 16 };

typedef struct {
    int64_t row[STREAMS];
    float dot[STREAMS], squares[STREAMS];
} row_group;

FV_INLINE int64_t group_count(int64_t rows) { return (rows + STREAMS - 1) / STREAMS; }

FV_INLINE void accumulate(const float *row[STREAMS], const float *query, int64_t i,
                          lanes dot[STREAMS], lanes squares[STREAMS]) {
    lanes direction = load(query + i);
    FV_UNROLL for (int s = 0; s < STREAMS; s++) {
        lanes values = load(row[s] + i);
        dot[s] = add_product(dot[s], values, direction);
        squares[s] = add_product(squares[s], values, values);
    }
}

/* Adds the last `left` values: a whole vector is loaded, and those already counted are zeroed. */
FV_INLINE void accumulate_last(const float *row[STREAMS], const float *query, int64_t width,
                               int64_t left, lanes dot[STREAMS], lanes squares[STREAMS]) {
    static const float ramp[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    lanes zero = {0}, kept = load(ramp + 8 - LANES + left), direction = load(query + width - LANES);
    FV_UNROLL for (int s = 0; s < STREAMS; s++) {
        lanes values = add_product(zero, load(row[s] + width - LANES), kept);
        dot[s] = add_product(dot[s], values, direction);
        squares[s] = add_product(squares[s], values, values);
    }
}

/* row . query and row . row in one pass, since reading the rows is most of the cost.
 * Rows shorter than a vector get zeros, which sends them to the sums in double. */
FV_INLINE row_group measure(const float *rows, int64_t count, int64_t width, int64_t index,
                            const float *query) {
    row_group group;
    const float *row[STREAMS];
    lanes dot[STREAMS], squares[STREAMS];
    FV_UNROLL for (int s = 0; s < STREAMS; s++) {
        int64_t r = index + s * group_count(count);
        group.row[s] = r < count ? r : index;
        row[s] = rows + group.row[s] * width;
        dot[s] = squares[s] = (lanes){0};
    }
    int64_t i = 0;
    for (; i + FLOATS_PER_LINE <= width; i += FLOATS_PER_LINE) {
        FV_UNROLL for (int s = 0; s < STREAMS; s++)
            FV_PREFETCH_READ((const void *)((uintptr_t)(row[s] + i) + PREFETCH_BYTES));
        FV_UNROLL for (int j = 0; j < FLOATS_PER_LINE; j += LANES)
            accumulate(row, query, i + j, dot, squares);
    }
    for (; i + LANES <= width; i += LANES) accumulate(row, query, i, dot, squares);
    if (0 < i && i < width) accumulate_last(row, query, width, width - i, dot, squares);
    store_4_sums(group.dot, dot);
    store_4_sums(group.squares, squares);
    return group;
}

/* Outside this range, squares in float have overflowed or lost their digits. */
#define LEAST_SQUARES 1e-30f
#define MOST_SQUARES 1e30f
static inline bool is_accurate(float sum) { return sum > LEAST_SQUARES && sum < MOST_SQUARES; }

/* Returns whether all the quotients are accurate. Since sqrtf sets errno, it is not vectorised. */
FV_INLINE bool divide_by_lengths(const row_group *group, float quotients[STREAMS]) {
#if HAS_SSE
    __m128 squares = _mm_loadu_ps(group->squares);
    _mm_storeu_ps(quotients, _mm_div_ps(_mm_loadu_ps(group->dot), _mm_sqrt_ps(squares)));
    return _mm_movemask_ps((__m128)((squares > LEAST_SQUARES) & (squares < MOST_SQUARES))) == 15;
#else
    bool accurate = true;
    for (int s = 0; s < STREAMS; s++) {
        quotients[s] = group->dot[s] / sqrtf(group->squares[s]);
        accurate &= is_accurate(group->squares[s]);
    }
    return accurate;
#endif
}

static inline double wide_dot(const float *a, const float *b, int64_t width) {
    double sum = 0;
    for (int64_t i = 0; i < width; i++) sum += (double)a[i] * b[i];
    return sum;
}

/* 0 for a zero row, and NaN for one that is not finite. */
static inline double wide_inverse_length(const float *row, int64_t width) {
    double squares = wide_dot(row, row, width);
    return !isfinite(squares) ? NAN : squares > 0 ? 1 / sqrt(squares) : 0;
}

bool COSINES(const float *rows, int64_t count, int64_t width, const float *unit_query,
             float *cosines) {
    /* Roots and quotients are slow. In a loop of their own, they hold up no row's loads. */
    row_group groups[GROUPS_PER_RUN];
    for (int64_t first = 0; first < group_count(count); first += GROUPS_PER_RUN) {
        int64_t run = fv_min(GROUPS_PER_RUN, group_count(count) - first);
        for (int64_t i = 0; i < run; i++)
            groups[i] = measure(rows, count, width, first + i, unit_query);
        for (const row_group *group = groups; group < groups + run; group++) {
            float quotients[STREAMS];
            bool accurate = divide_by_lengths(group, quotients);
            FV_UNROLL for (int s = 0; s < STREAMS; s++) cosines[group->row[s]] = quotients[s];
            for (int s = 0; !accurate && s < STREAMS; s++) {
                if (is_accurate(group->squares[s])) continue;
                const float *row = rows + group->row[s] * width;
                double scale = wide_inverse_length(row, width);
                if (isnan(scale)) return false;
                cosines[group->row[s]] = (float)(wide_dot(row, unit_query, width) * scale);
            }
        }
    }
    return true;
}
