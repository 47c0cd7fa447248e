/* What the text and training code share: the meaning of an id, and compiler hints. */
#ifndef FV_BASE_H
#define FV_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Encoded text is a stream of int32: a word's number, or one of these. */
enum { FV_LINE_END = -1, FV_UNKNOWN = -2 };

typedef enum { FV_OK, FV_NO_MEMORY, FV_TOO_MANY_WORDS, FV_BAD_INDEX } fv_status;

/* The tests define FV_PLAIN_C to run the code that other compilers get. */
#if defined(__GNUC__) && !defined(FV_PLAIN_C)
#define FV_GNU 1
#endif

#if FV_GNU
#define FV_INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define FV_UNROLL _Pragma("clang loop unroll(full)")
#else
#define FV_UNROLL _Pragma("GCC unroll 16")
#endif
/* Hides a pointer's value, so that loads through it are not hoisted out of a loop and spilled. */
#define FV_OPAQUE(pointer) __asm__ volatile("" : "+r"(pointer))
#define FV_NOINLINE __attribute__((noinline))
#define FV_RARELY(condition) __builtin_expect(!!(condition), 0)
#define FV_PREFETCH_READ(address) __builtin_prefetch(address, 0)
#define FV_PREFETCH_WRITE(address) __builtin_prefetch(address, 1)
#elif defined(_MSC_VER) && defined(_M_X64) && !defined(__clang__)
#include <intrin.h>
#define FV_MSVC_X86 1
#define FV_INLINE static __forceinline
#define FV_UNROLL
#define FV_NOINLINE __declspec(noinline)
#define FV_RARELY(condition) (condition)
#define FV_OPAQUE(pointer) ((void)0)
#define FV_PREFETCH_READ(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define FV_PREFETCH_WRITE(address) _m_prefetchw((void *)(address))
#else
#define FV_INLINE static inline
#define FV_UNROLL
#define FV_NOINLINE
#define FV_RARELY(condition) (condition)
#define FV_OPAQUE(pointer) ((void)0)
#define FV_PREFETCH_READ(address) ((void)(address))
#define FV_PREFETCH_WRITE(address) ((void)(address))
#endif

FV_INLINE int64_t fv_min(int64_t a, int64_t b) { return a < b ? a : b; }
FV_INLINE int64_t fv_max(int64_t a, int64_t b) { return a > b ? a : b; }

/* SplitMix64's output function (Steele, Lea and Flood, 2014). */
FV_INLINE uint64_t fv_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9u;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBu;
    return x ^ (x >> 31);
}

#define FV_GOLDEN 0x9E3779B97F4A7C15u

#endif
