/* Plain C11. Four lanes, which compilers map to the baseline vector registers where they can. */
#include <string.h>

#include "isa/isa.h"

enum { LANES = 4 };

#if FV_GNU
typedef float vec __attribute__((vector_size(LANES * sizeof(float))));
#define LANE(x, i) (x)[i]
#define LANEWISE(a, op, b) ((a) op (b))
#else
typedef struct { float lanes[LANES]; } vec;
#define LANE(x, i) (x).lanes[i]
#define LANEWISE(a, op, b) \
    (vec){{LANE(a, 0) op LANE(b, 0), LANE(a, 1) op LANE(b, 1), \
           LANE(a, 2) op LANE(b, 2), LANE(a, 3) op LANE(b, 3)}}
#endif
#define EACH_LANE for (int i = 0; i < LANES; i++)

FV_INLINE vec load(const float *from) { vec x; memcpy(&x, from, sizeof x); return x; }
FV_INLINE void store(float *to, vec x) { memcpy(to, &x, sizeof x); }
FV_INLINE vec splat(float x) { const float lanes[LANES] = {x, x, x, x}; return load(lanes); }
FV_INLINE vec add(vec a, vec b) { return LANEWISE(a, +, b); }
FV_INLINE vec subtract(vec a, vec b) { return LANEWISE(a, -, b); }
FV_INLINE vec multiply(vec a, vec b) { return LANEWISE(a, *, b); }
FV_INLINE vec divide(vec a, vec b) { return LANEWISE(a, /, b); }
FV_INLINE vec multiply_add(vec a, vec b, vec c) { return add(multiply(a, b), c); }
FV_INLINE vec minus_abs(vec x) { EACH_LANE LANE(x, i) = -fabsf(LANE(x, i)); return x; }
FV_INLINE vec load_repeating_8(const float *from) { return load(from); }
FV_INLINE vec in_register(vec x) { return x; }
FV_INLINE vec accumulate(vec sum, vec a, vec b) { return multiply_add(a, b, sum); }

FV_INLINE vec maximum(vec a, vec b) {
    EACH_LANE LANE(a, i) = LANE(a, i) > LANE(b, i) ? LANE(a, i) : LANE(b, i);
    return a;
}

FV_INLINE vec minimum(vec a, vec b) {
    EACH_LANE LANE(a, i) = LANE(a, i) < LANE(b, i) ? LANE(a, i) : LANE(b, i);
    return a;
}

/* Halving the exponent gives a first guess for Newton's method. sqrtf would not be vectorised. */
FV_INLINE vec inverse_root(vec x) {
    uint32_t bits[LANES];
    memcpy(bits, &x, sizeof x);
    EACH_LANE bits[i] = 0x5F3759DFu - (bits[i] >> 1);
    vec root;
    memcpy(&root, bits, sizeof root);
    const vec minus_half = multiply(x, splat(-0.5f));
    FV_UNROLL for (int step = 0; step < 2; step++)
        root = multiply(root, multiply_add(multiply(minus_half, root), root, splat(1.5f)));
    return root;
}

FV_INLINE float sum_lanes(vec x) { return (LANE(x, 0) + LANE(x, 2)) + (LANE(x, 1) + LANE(x, 3)); }

FV_INLINE vec where_negative(vec x, vec a, vec b) {
    EACH_LANE LANE(a, i) = LANE(x, i) < 0 ? LANE(a, i) : LANE(b, i);
    return a;
}

FV_INLINE vec low_bits_as_exponent(vec x) {
    uint32_t bits[LANES];
    memcpy(bits, &x, sizeof x);
    EACH_LANE bits[i] <<= 23;
    memcpy(&x, bits, sizeof x);
    return x;
}

FV_INLINE vec sum_each(const vec *v) {
    float sums[LANES];
    EACH_LANE sums[i] = sum_lanes(v[i]);
    return load(sums);
}

#define KERNEL fv_kernel_portable
#include "kernels/tile.h"
#define RECORD_KERNEL fv_record_kernel_portable
#include "kernels/adagrad.h"
