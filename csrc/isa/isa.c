#include "isa/isa.h"

int fv_usable_variants(fv_variant *variants) {
    int count = 0;
#if FV_X86
    /* These also check that the operating system saves the wide registers. */
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (has_avx2 && __builtin_cpu_supports("avx512f"))
        variants[count++] = (fv_variant){"avx512", fv_kernel_avx512};
    if (has_avx2) variants[count++] = (fv_variant){"avx2", fv_kernel_avx2};
#elif FV_NEON
    variants[count++] = (fv_variant){"neon", fv_kernel_neon};
#endif
    variants[count++] = (fv_variant){"portable", fv_kernel_portable};
    return count;
}
