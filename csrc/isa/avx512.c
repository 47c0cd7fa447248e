#include "isa/isa.h"
#if FV_X86

/* The tests define FV_EMULATED and supply the intrinsics, to run this file on any CPU. */
#ifndef FV_EMULATED
#include <immintrin.h>
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,fma,prfchw"))), apply_to = function)
#else
#pragma GCC target("avx512f,fma,prfchw")
#endif
#endif

#include "isa/sums_256.h"

typedef __m512 vec;
enum { LANES = 16 };

FV_INLINE vec load(const float *from) { return _mm512_loadu_ps(from); }
FV_INLINE void store(float *to, vec x) { _mm512_storeu_ps(to, x); }
FV_INLINE vec splat(float x) { return _mm512_set1_ps(x); }
FV_INLINE vec add(vec a, vec b) { return _mm512_add_ps(a, b); }
FV_INLINE vec subtract(vec a, vec b) { return _mm512_sub_ps(a, b); }
FV_INLINE vec multiply(vec a, vec b) { return _mm512_mul_ps(a, b); }
FV_INLINE vec divide(vec a, vec b) { return _mm512_div_ps(a, b); }
FV_INLINE vec multiply_add(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
FV_INLINE vec maximum(vec a, vec b) { return _mm512_max_ps(a, b); }
FV_INLINE vec minimum(vec a, vec b) { return _mm512_min_ps(a, b); }

FV_INLINE vec inverse_root(vec x) {
#ifdef FV_EMULATED /* which lacks the estimate */
    return divide(splat(1), _mm512_sqrt_ps(x));
#else
    return _mm512_rsqrt14_ps(x);
#endif
}

FV_INLINE vec minus_abs(vec x) {
    return _mm512_castsi512_ps(
        _mm512_or_si512(_mm512_castps_si512(x), _mm512_set1_epi32(INT32_MIN)));
}

FV_INLINE vec where_negative(vec x, vec a, vec b) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(x, splat(0), _CMP_LT_OQ), b, a);
}

FV_INLINE vec low_bits_as_exponent(vec x) {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(x), 23));
}

FV_INLINE vec load_repeating_8(const float *from) {
    return _mm512_castpd_ps(_mm512_broadcast_f64x4(_mm256_castps_pd(_mm256_loadu_ps(from))));
}

FV_INLINE __m256 add_halves(vec x) {
    const __m256 high = _mm256_castpd_ps(_mm512_extractf64x4_pd(_mm512_castps_pd(x), 1));
    return _mm256_add_ps(_mm512_castps512_ps256(x), high);
}

FV_INLINE float sum_lanes(vec x) { return sum_lanes_256(add_halves(x)); }

FV_INLINE void store_6_sums(float *to, const vec *v) {
    __m256 halves[6];
    FV_UNROLL for (int j = 0; j < 6; j++) halves[j] = add_halves(v[j]);
    store_6_sums_256(to, halves);
}

FV_INLINE vec in_register(vec x) {
#ifndef FV_EMULATED
    __asm__ volatile("" : "+v"(x));
#endif
    return x;
}

/* With 32 registers, the compiler needs no help. */
FV_INLINE vec accumulate(vec sum, vec a, vec b) { return multiply_add(a, b, sum); }

#define KERNEL fv_kernel_avx512
#include "kernels/tile.h"
#define RECORD_KERNEL fv_record_kernel_avx512
#include "kernels/adagrad.h"

#if defined(__clang__) && !defined(FV_EMULATED)
#pragma clang attribute pop
#endif
#endif
