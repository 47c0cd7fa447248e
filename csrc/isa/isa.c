#include "isa/isa.h"

#define VARIANT(name) (fv_variant){#name, fv_kernel_##name, fv_record_kernel_##name}

#if FV_MSVC_X86
static bool runs_avx2(void) {
    enum { FMA = 1 << 12, OSXSAVE = 1 << 27, AVX = 1 << 28, AVX2 = 1 << 5, SAVES_YMM = 6 };
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return !(~basic[2] & (FMA | OSXSAVE | AVX)) && extended[1] & AVX2 && !(~_xgetbv(0) & SAVES_YMM);
}
#endif

int fv_usable_variants(fv_variant *variants) {
    int count = 0;
#if FV_X86
    /* These also check that the operating system saves the wide registers. */
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (has_avx2 && __builtin_cpu_supports("avx512f")) variants[count++] = VARIANT(avx512);
    if (has_avx2) variants[count++] = VARIANT(avx2);
#elif FV_MSVC_X86
    if (runs_avx2()) variants[count++] = VARIANT(avx2);
#elif FV_NEON
    variants[count++] = VARIANT(neon);
#endif
    variants[count++] = VARIANT(portable);
    return count;
}
