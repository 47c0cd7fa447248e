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

enum { LARGEST_POWER = 16, LIMBS = 6, MOST_DECIMALS = 12 };

static const uint64_t POWERS_OF_FIVE[LARGEST_POWER + 1] = {
    1,       5,       25,       125,       625,        3125,       15625,       78125,       390625,
    1953125, 9765625, 48828125, 244140625, 1220703125, 6103515625, 30517578125, 152587890625,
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

static uint32_t scale_in_limbs(uint32_t number, int twos, int fives) {
    uint32_t limbs[LIMBS] = {number}, inexact = 0;
    for (; fives > 0; fives--) multiply_limbs(limbs, 5);
    for (; twos > 0; twos--) multiply_limbs(limbs, 2);
    for (; fives < 0; fives++) inexact |= divide_limbs(limbs, 5);
    for (; twos <= -16; twos += 16) inexact |= divide_limbs(limbs, 1u << 16);
    inexact |= divide_limbs(limbs, 1u << -twos);
    return limbs[0] | inexact;
}

/* number * 2^twos * 5^fives, rounded down and then made odd if that lost anything, so that it
 * compares with even numbers as the exact product does. One word holds the product for floats
 * from about 1e-9 to 1e7. */
static inline uint32_t scale(uint32_t number, int twos, int fives) {
    if (fives < 0 || fives > LARGEST_POWER || twos > 0) return scale_in_limbs(number, twos, fives);
    uint64_t product = number * POWERS_OF_FIVE[fives], whole = product >> -twos;
    return (uint32_t)whole | (whole << -twos != product);
}

/* The method is Giulietti's Schubfach. Scale the interval that rounds to this positive float so
 * that its width is from 1 to 10. It then holds at most one multiple of ten, which is the
 * shortest choice, and otherwise at least one of the two integers beside the value. */
static inline Decimal shortest_decimal(uint32_t bits) {
    uint32_t fraction = bits & 0x7FFFFF, biased = bits >> 23;
    uint32_t significand = biased ? fraction | 0x800000 : fraction;
    int power = biased ? (int)biased - 150 : -149;
    bool lopsided = fraction == 0 && biased > 1; /* the float below is twice as near */
    /* floor(log10(width)), with log10(2) and log10(4/3) in units of 2^-20 */
    int exponent = ((power * 315653 - lopsided * 131008 + (64 << 20)) >> 20) - 64;

    /* These three are in quarters. A tie reads back as the even significand. */
    uint32_t odd = significand & 1;
    uint32_t low = scale(4 * significand - 2 + lopsided, power - exponent, -exponent) + odd;
    uint32_t value = scale(4 * significand, power - exponent, -exponent);
    uint32_t high = scale(4 * significand + 2, power - exponent, -exponent) - odd;

    uint32_t nearest = (value + 1 + (value >> 2 & 1)) >> 2;
    nearest += 4 * nearest < low;
    uint32_t tens = high / 40, shorter = 40 * tens >= low;
    /* A mask, since the choice is as good as random and a branch would be mispredicted. */
    uint32_t digits = nearest ^ ((nearest ^ tens) & (0 - shorter));
    return (Decimal){digits, exponent + (int)shorter};
}

static inline void print_six_digits(uint32_t number, char *out) {
    memcpy(out, DIGIT_PAIRS + 2 * (number / 10000), 2);
    memcpy(out + 2, DIGIT_PAIRS + 2 * (number / 100 % 100), 2);
    memcpy(out + 4, DIGIT_PAIRS + 2 * (number % 100), 2);
}

static inline char *print_integer(uint64_t number, char *out) {
    char *end = out + 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10) end++;
    for (char *at = end; at > out + 1; number /= 10) *--at = (char)('0' + number % 10);
    *out = (char)('0' + number);
    return end;
}

/* 12.5, for floats from 1e-4 to 1e6, which have 1 to 12 decimals before zeros are dropped. */
static inline char *print_positional(Decimal decimal, uint32_t whole, char *out) {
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

char *fv_print_shortest(float value, char *out) {
    out = print_sign(value, out);
    float size = fabsf(value);
    if (size == 0) return (char *)memcpy(out, "0.0", 3) + 3;
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    Decimal decimal = shortest_decimal(bits);
    if (size < 1e-4 || size >= 1e6) return print_scientific(decimal, out);
    if (decimal.exponent == 0) decimal = (Decimal){10 * decimal.digits, -1};
    return print_positional(decimal, (uint32_t)size, out);
}

char *fv_print_fixed(float value, char *out) {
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
