#include "isa/isa.h"
#if FV_NEON
#include <arm_neon.h>

typedef float32x4_t vec;
enum { LANES = 4 };

FV_INLINE vec load(const float *from) { return vld1q_f32(from); }
FV_INLINE void store(float *to, vec x) { vst1q_f32(to, x); }
FV_INLINE vec splat(float x) { return vdupq_n_f32(x); }
FV_INLINE vec add(vec a, vec b) { return vaddq_f32(a, b); }
FV_INLINE vec subtract(vec a, vec b) { return vsubq_f32(a, b); }
FV_INLINE vec multiply(vec a, vec b) { return vmulq_f32(a, b); }
FV_INLINE vec divide(vec a, vec b) { return vdivq_f32(a, b); }
FV_INLINE vec multiply_add(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
FV_INLINE vec minus_abs(vec x) { return vnegq_f32(vabsq_f32(x)); }
FV_INLINE vec maximum(vec a, vec b) { return vmaxq_f32(a, b); }
FV_INLINE vec minimum(vec a, vec b) { return vminq_f32(a, b); }
FV_INLINE float sum_lanes(vec x) { return vaddvq_f32(x); }
FV_INLINE vec where_negative(vec x, vec a, vec b) { return vbslq_f32(vcltzq_f32(x), a, b); }
FV_INLINE vec load_repeating_8(const float *from) { return load(from); }
FV_INLINE vec in_register(vec x) { return x; }
FV_INLINE vec accumulate(vec sum, vec a, vec b) { return multiply_add(a, b, sum); }

FV_INLINE vec inverse_root(vec x) {
    const vec rough = vrsqrteq_f32(x); /* 8 bits; one Newton step doubles that */
    return multiply(rough, vrsqrtsq_f32(multiply(x, rough), rough));
}

FV_INLINE vec low_bits_as_exponent(vec x) {
    return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(x), 23));
}

FV_INLINE vec sum_each(const vec *v) {
    return vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3]));
}

#define KERNEL fv_kernel_neon
#include "kernels/tile.h"
#define RECORD_KERNEL fv_record_kernel_neon
#include "kernels/adagrad.h"
#endif
