/* The compiled variants of the kernels, and which of them this CPU can run.
 *
 * A variant's file defines `vec`, LANES and these primitives, then includes the kernels:
 *   load, store, splat, add, subtract, multiply, divide, multiply_add (a * b + c), minus_abs
 *   maximum(a, b), minimum   b if it is NaN, so that divergence reaches the loss
 *   inverse_root(x)          1 / sqrt(x) to 11 bits or more, for x >= 1
 *   sum_lanes(x)             as a float
 *   where_negative(x, a, b)  a in the lanes where x < 0, else b
 *   low_bits_as_exponent(x)  the bits of x, shifted left by 23
 *   load_repeating_8(p)      lane i is p[i % 8]
 *   sum_each(v)              lane i is the sum of v[i]'s lanes
 *   in_register(x)           x, which the compiler may not load again or compute later
 *   accumulate(sum, a, b)    sum + a * b, in the register that holds `sum`
 */
#ifndef FV_ISA_H
#define FV_ISA_H

#include <math.h>

#include "kernels/records.h"
#include "kernels/word2vec.h"

#if defined(__x86_64__) && FV_GNU
#define FV_X86 1
#elif defined(__aarch64__) && FV_GNU
#define FV_NEON 1
#endif

fv_kernel fv_kernel_portable, fv_kernel_avx2, fv_kernel_avx512, fv_kernel_neon;
fv_record_kernel fv_record_kernel_portable, fv_record_kernel_avx2, fv_record_kernel_avx512,
    fv_record_kernel_neon;

typedef struct {
    const char *name;
    fv_kernel *kernel;
    fv_record_kernel *record_kernel;
} fv_variant;

FV_INLINE fv_record_kernel *fv_record_kernel_of(fv_variant v) { return v.record_kernel; }

enum { FV_MOST_VARIANTS = 3 };

/* Write the variants that can run here, fastest first, and return their number. */
int fv_usable_variants(fv_variant *variants);

#endif
