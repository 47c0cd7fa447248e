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

FV_INLINE float sum_lanes(vec x) {
    const __m256 high = _mm256_castpd_ps(_mm512_extractf64x4_pd(_mm512_castps_pd(x), 1));
    return sum_lanes_256(_mm256_add_ps(_mm512_castps512_ps256(x), high));
}

/* Pairs of floats, numbered from the first of a to the last of b. */
FV_INLINE vec pairs_of(vec a, vec b, __m512i numbers) {
    return _mm512_castpd_ps(
        _mm512_permutex2var_pd(_mm512_castps_pd(a), numbers, _mm512_castps_pd(b)));
}

/* Each fold takes half of its lanes from a and half from b, and each is the sum of two. */
FV_INLINE vec fold_halves(vec a, vec b) {
    const vec others = pairs_of(a, b, _mm512_setr_epi64(4, 5, 6, 7, 8, 9, 10, 11));
    return add(_mm512_mask_blend_ps(0xFF00, a, b), others);
}

FV_INLINE vec fold_quarters(vec a, vec b) {
    const vec others = pairs_of(a, b, _mm512_setr_epi64(2, 3, 8, 9, 6, 7, 12, 13));
    return add(_mm512_mask_blend_ps(0xF0F0, a, b), others);
}

FV_INLINE vec fold_pair(vec a, vec b) {
    return add(_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
}

FV_INLINE vec fold_quad(vec ab, vec cd) {
    return add(_mm512_mask_blend_ps(0xCCCC, ab, cd), _mm512_shuffle_ps(ab, cd, 0x4E));
}

FV_INLINE vec sum_each(const vec *v) {
    vec quads[4];
    FV_UNROLL for (int i = 0; i < 4; i++, v += 4)
        quads[i] = fold_quad(fold_pair(v[0], v[1]), fold_pair(v[2], v[3]));
    return fold_halves(fold_quarters(quads[0], quads[1]), fold_quarters(quads[2], quads[3]));
}

#ifdef FV_EMULATED
FV_INLINE vec in_register(vec x) { return x; }
FV_INLINE vec accumulate(vec sum, vec a, vec b) { return multiply_add(a, b, sum); }
#else
FV_INLINE vec in_register(vec x) {
    __asm__ volatile("" : "+v"(x));
    return x;
}

/* Left to itself, gcc loads an operand again for each product that it is in. */
FV_INLINE vec accumulate(vec sum, vec a, vec b) {
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}
#endif

#define KERNEL fv_kernel_avx512
#include "kernels/tile.h"
#define RECORD_KERNEL fv_record_kernel_avx512
#include "kernels/adagrad.h"

#if defined(__clang__) && !defined(FV_EMULATED)
#pragma clang attribute pop
#endif
#endif
