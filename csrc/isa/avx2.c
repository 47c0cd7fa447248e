#include "isa/isa.h"
#if FV_X86 || FV_MSVC_X86
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,prfchw"))), apply_to = function)
#elif FV_GNU
#pragma GCC target("avx2,fma,prfchw")
#endif

#include "isa/sums_256.h"

typedef __m256 vec;
enum { LANES = 8 };

FV_INLINE vec load(const float *from) { return _mm256_loadu_ps(from); }
FV_INLINE void store(float *to, vec x) { _mm256_storeu_ps(to, x); }
FV_INLINE vec splat(float x) { return _mm256_set1_ps(x); }
FV_INLINE vec add(vec a, vec b) { return _mm256_add_ps(a, b); }
FV_INLINE vec subtract(vec a, vec b) { return _mm256_sub_ps(a, b); }
FV_INLINE vec multiply(vec a, vec b) { return _mm256_mul_ps(a, b); }
FV_INLINE vec divide(vec a, vec b) { return _mm256_div_ps(a, b); }
FV_INLINE vec multiply_add(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
FV_INLINE vec minus_abs(vec x) { return _mm256_or_ps(x, splat(-0.0f)); }
FV_INLINE vec maximum(vec a, vec b) { return _mm256_max_ps(a, b); }
FV_INLINE vec minimum(vec a, vec b) { return _mm256_min_ps(a, b); }
FV_INLINE vec inverse_root(vec x) { return _mm256_rsqrt_ps(x); }
FV_INLINE float sum_lanes(vec x) { return sum_lanes_256(x); }
FV_INLINE vec where_negative(vec x, vec a, vec b) { return _mm256_blendv_ps(b, a, x); }
FV_INLINE vec load_repeating_8(const float *from) { return load(from); }

/* In each half: a0+a2, b0+b2, a1+a3, b1+b3. */
FV_INLINE vec fold_pair(vec a, vec b) {
    return add(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
}

/* In each half: the sums of four vectors. */
FV_INLINE vec fold_quad(const vec *v) {
    const vec ab = fold_pair(v[0], v[1]), cd = fold_pair(v[2], v[3]);
    return add(_mm256_blend_ps(ab, cd, 0xCC), _mm256_shuffle_ps(ab, cd, 0x4E));
}

FV_INLINE vec sum_each(const vec *v) {
    const vec first = fold_quad(v), last = fold_quad(v + 4);
    return add(_mm256_blend_ps(first, last, 0xF0), _mm256_permute2f128_ps(first, last, 0x21));
}

FV_INLINE vec low_bits_as_exponent(vec x) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), 23));
}

#if FV_GNU
FV_INLINE vec in_register(vec x) {
    __asm__ volatile("" : "+x"(x));
    return x;
}

FV_INLINE vec accumulate(vec sum, vec a, vec b) {
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
    return sum;
}
#else
FV_INLINE vec in_register(vec x) { return x; }
FV_INLINE vec accumulate(vec sum, vec a, vec b) { return multiply_add(a, b, sum); }
#endif

#define KERNEL fv_kernel_avx2
#include "kernels/tile.h"
#define RECORD_KERNEL fv_record_kernel_avx2
#include "kernels/adagrad.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
