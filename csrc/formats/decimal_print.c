/* Float32 to decimal text. */
#include "decimal.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* digits * 10^exponent */
typedef struct {
    uint32_t digits;
    int exponent;
} Decimal;

enum { LARGEST_POWER = 15, LIMBS = 6, MOST_DECIMALS = 12, BATCH = 64 };

static const uint64_t POWERS_OF_FIVE[LARGEST_POWER + 1] = {
    1,      5,       25,      125,      625,       3125,       15625,      78125,
    390625, 1953125, 9765625, 48828125, 244140625, 1220703125, 6103515625, 30517578125,
};

#define PAIRS(tens) \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
static const char DIGIT_PAIRS[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4")
    PAIRS("5") PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");

static inline uint64_t power_of_ten(int power) { return POWERS_OF_FIVE[power] << power; }

static void multiply_limbs(uint32_t *limbs, uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < LIMBS; i++) {
        carry += (uint64_t)limbs[i] * factor;
        limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
}

/* Returns whether anything remains. */
static bool divide_limbs(uint32_t *limbs, uint32_t divisor) {
    uint64_t rest = 0;
    for (int i = LIMBS - 1; i >= 0; i--) {
        rest = rest << 32 | limbs[i];
        limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    return rest != 0;
}

/* number * 2^twos * 5^fives, rounded down and then made odd if that lost anything, so that it
 * compares with even numbers as the exact product does. */
static uint32_t scale(uint32_t number, int twos, int fives) {
    uint32_t limbs[LIMBS] = {number}, inexact = 0;
    for (; fives > 0; fives--) multiply_limbs(limbs, 5);
    for (; twos > 0; twos--) multiply_limbs(limbs, 2);
    for (; fives < 0; fives++) inexact |= divide_limbs(limbs, 5);
    for (; twos <= -16; twos += 16) inexact |= divide_limbs(limbs, 1u << 16);
    inexact |= divide_limbs(limbs, 1u << -twos);
    return limbs[0] | inexact;
}

/* The same rounding, for a number with 32 bits after its point. */
static inline uint32_t round_to_odd(uint64_t fixed) {
    return (uint32_t)(fixed >> 32) | ((uint32_t)fixed != 0);
}

/* The method is Giulietti's Schubfach. Scale the interval that rounds to this positive float so
 * that its width is from 1 to 10. It then holds at most one multiple of ten, which is the
 * shortest choice, and otherwise at least one of the two integers beside the value. */
static inline Decimal shortest_decimal(float size) {
    if (size == 0) return (Decimal){0, 0};
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    uint32_t fraction = bits & 0x7FFFFF, biased = bits >> 23;
    uint32_t significand = biased ? fraction | 0x800000 : fraction;
    int power = biased ? (int)biased - 150 : -149;
    bool lopsided = fraction == 0 && biased > 1; /* the float below is twice as near */
    /* floor(log10(width)), with log10(2) and log10(4/3) in units of 2^-20 */
    int exponent = ((power * 315653 - lopsided * 131008 + (64 << 20)) >> 20) - 64;

    /* These three are in quarters. A tie reads back as the even significand. */
    uint32_t low = 4 * significand - 2 + lopsided, value = 4 * significand, high = value + 2;
    int twos = power - exponent, fives = -exponent;
    if (twos >= -32 && twos <= 0) { /* floats from about 1e-7 to 1e7 */
        uint64_t factor = POWERS_OF_FIVE[fives] << (32 + twos);
        low = round_to_odd(low * factor);
        value = round_to_odd(value * factor);
        high = round_to_odd(high * factor);
    } else {
        low = scale(low, twos, fives);
        value = scale(value, twos, fives);
        high = scale(high, twos, fives);
    }
    low += significand & 1;
    high -= significand & 1;

    uint32_t nearest = (value + 1 + (value >> 2 & 1)) >> 2;
    nearest += 4 * nearest < low;
    uint32_t tens = high / 40, shorter = 40 * tens >= low;
    /* A mask, since the choice is as good as random and a branch would be mispredicted. */
    uint32_t digits = nearest ^ ((nearest ^ tens) & (0 - shorter));
    return (Decimal){digits, exponent + (int)shorter};
}

/* number / 10^4 with 32 bits after its point; each product by 100 lifts out the next pair. */
static inline void print_six_digits(uint32_t number, char *out) {
    uint64_t fixed = number * UINT64_C(429497);
    memcpy(out, DIGIT_PAIRS + 2 * (fixed >> 32), 2);
    fixed = (uint32_t)fixed * UINT64_C(100);
    memcpy(out + 2, DIGIT_PAIRS + 2 * (fixed >> 32), 2);
    fixed = (uint32_t)fixed * UINT64_C(100);
    memcpy(out + 4, DIGIT_PAIRS + 2 * (fixed >> 32), 2);
}

static inline char *print_integer(uint64_t number, char *out) {
    char *end = out + 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10) end++;
    for (char *at = end; at > out + 1; number /= 10) *--at = (char)('0' + number % 10);
    *out = (char)('0' + number);
    return end;
}

/* 12.5, for zero and floats from 1e-4 to 1e6, which have at most 12 decimals. */
static inline char *print_positional(Decimal decimal, uint32_t whole, char *out) {
    if (decimal.exponent == 0) decimal = (Decimal){10 * decimal.digits, -1};
    out = print_integer(whole, out);
    *out++ = '.';
    uint64_t fraction = decimal.digits * power_of_ten(MOST_DECIMALS + decimal.exponent) -
                        whole * power_of_ten(MOST_DECIMALS);
    print_six_digits((uint32_t)(fraction / 1000000), out);
    print_six_digits((uint32_t)(fraction % 1000000), out + 6);
    char *end = out - decimal.exponent;
    while (end[-1] == '0' && end > out + 1) end--;
    return end;
}

/* 1.25e-07 */
static char *print_scientific(Decimal decimal, char *out) {
    char *end = print_integer(decimal.digits, out + 1);
    int exponent = decimal.exponent + (int)(end - out) - 2;
    out[0] = out[1];
    out[1] = '.';
    while (end[-1] == '0') end--;
    end -= end[-1] == '.';
    *end++ = 'e';
    *end++ = exponent < 0 ? '-' : '+';
    memcpy(end, DIGIT_PAIRS + 2 * (exponent < 0 ? -exponent : exponent), 2);
    return end + 2;
}

static inline char *print_sign(float value, char *out) {
    *out = '-';
    return out + (signbit(value) != 0);
}

char *fv_print_shortest(const float *values, int64_t count, char separator, char *out) {
    /* Each of the two steps is a long chain of dependent products. In loops of their own, the
     * processor overlaps the chains of several values. */
    Decimal decimals[BATCH];
    for (int batch; count > 0; values += batch, count -= batch) {
        batch = count < BATCH ? (int)count : BATCH;
        for (int i = 0; i < batch; i++) decimals[i] = shortest_decimal(fabsf(values[i]));
        for (int i = 0; i < batch; i++) {
            float size = fabsf(values[i]);
            out = print_sign(values[i], out);
            /* The float nearest to 1e-4 lies below it. */
            out = (size > 1e-4f && size < 1e6f) || size == 0
                      ? print_positional(decimals[i], (uint32_t)size, out)
                      : print_scientific(decimals[i], out);
            *out++ = separator;
        }
    }
    return out;
}

static char *print_fixed(float value, char *out) {
    out = print_sign(value, out);
    double size = fabs(value);
    uint64_t millionths = 0;
    if (size < 1e12) {
        millionths = (uint64_t)llrint(size * 1e6); /* the product is exact: 24 + 14 bits */
        out = print_integer(millionths / 1000000, out);
    } else {
        out += snprintf(out, FV_FIXED_BYTES - 1, "%.0f", size); /* no point, so no locale */
    }
    *out = '.';
    print_six_digits((uint32_t)(millionths % 1000000), out + 1);
    return out + 7;
}

char *fv_print_fixed(const float *values, int64_t count, char separator, char *out) {
    for (int64_t i = 0; i < count; i++) {
        out = print_fixed(values[i], out);
        *out++ = separator;
    }
    return out;
}
