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

FV_INLINE vec maximum(vec a, vec b) {
    EACH_LANE LANE(a, i) = LANE(a, i) > LANE(b, i) ? LANE(a, i) : LANE(b, i);
    return a;
}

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

FV_INLINE void store_6_sums(float *to, const vec *v) {
    FV_UNROLL for (int j = 0; j < 6; j++)
        to[j] = (LANE(v[j], 0) + LANE(v[j], 2)) + (LANE(v[j], 1) + LANE(v[j], 3));
    to[6] = to[7] = 0;
}

#define KERNEL fv_kernel_portable
#include "kernels/tile.h"
