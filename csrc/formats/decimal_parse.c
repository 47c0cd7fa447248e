/* Decimal text to float32. */
#include "decimal.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORD_DIGITS = 19,      /* always fit in 64 bits */
    DECIDING_DIGITS = 120, /* a midpoint between two floats has at most 113 */
    LARGEST_POWER = 30,    /* keeps the estimate clear of subnormal floats */
};

static const double POWERS_OF_TEN[LARGEST_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30,
};

static inline bool is_digit(char byte) { return (unsigned char)(byte - '0') < 10; }

/* `significand` wraps if there are too many digits; the caller counts them. */
static inline const char *append_digits(const char *text, uint64_t *significand) {
    uint64_t sum = *significand;
    for (; is_digit(*text); text++) sum = sum * 10 + (uint64_t)(*text - '0');
    *significand = sum;
    return text;
}

/* `text` follows the `e`. An exponent saturates far beyond the length of any line. */
static const char *parse_exponent(const char *text, int64_t *exponent) {
    bool negative = *text == '-';
    text += negative || *text == '+';
    if (!is_digit(*text)) return NULL;
    int64_t size = 0;
    for (; is_digit(*text); text++)
        if (size < INT64_C(1000000000000)) size = size * 10 + (*text - '0');
    *exponent = negative ? -size : size;
    return text;
}

/* significand * 10^exponent, computed in double, is off by under 4 units of its last place. It
 * rounds to the right float unless it lies that close to a midpoint between two floats. */
static inline bool round_by_estimate(uint64_t significand, int64_t exponent, float *value) {
    if (exponent < -LARGEST_POWER || exponent > LARGEST_POWER) return false;
    double estimate = exponent > 0 ? (double)significand * POWERS_OF_TEN[exponent]
                                   : (double)significand / POWERS_OF_TEN[-exponent];
    uint64_t bits;
    memcpy(&bits, &estimate, sizeof bits);
    const uint64_t midpoint = UINT64_C(1) << 28;
    uint64_t dropped = bits & (2 * midpoint - 1);
    if (dropped - (midpoint - 4) <= 8 || estimate > 3e38) return false;
    *value = (float)estimate;
    return true;
}

/* The digits in [text, end), read as one integer, times 10^exponent. strtof is given no decimal
 * point, so the locale has no say. */
static float round_exactly(const char *text, const char *end, int64_t exponent) {
    char plain[DECIDING_DIGITS + 32];
    size_t length = 0;
    bool inexact = false;
    for (; text < end; text++) {
        if (*text == '.' || (length == 0 && *text == '0')) continue;
        if (length < DECIDING_DIGITS) {
            plain[length++] = *text;
        } else {
            inexact |= *text != '0';
            exponent++;
        }
    }
    snprintf(plain + length, sizeof plain - length, "%de%lld", inexact, (long long)exponent - 1);
    return strtof(plain, NULL);
}

const char *fv_parse_float(const char *text, float *value) {
    uint32_t negative = *text == '-';
    const char *digits = text + (negative | (*text == '+'));
    uint64_t significand = 0;
    const char *digits_end = append_digits(digits, &significand);
    int64_t count = digits_end - digits, decimals = 0, exponent = 0;
    if (*digits_end == '.') {
        const char *fraction = digits_end + 1;
        digits_end = append_digits(fraction, &significand);
        decimals = digits_end - fraction;
        count += decimals;
    }
    if (count == 0) return NULL;
    const char *end = digits_end;
    if ((*end == 'e' || *end == 'E') && !(end = parse_exponent(end + 1, &exponent))) return NULL;
    exponent -= decimals;

    /* Doubles printed in full, such as 0.0012345678901234567, fit once their zeros are gone. */
    for (; count > WORD_DIGITS && (*digits == '0' || *digits == '.'); digits++)
        count -= *digits == '0';
    float size;
    if (count > WORD_DIGITS || !round_by_estimate(significand, exponent, &size))
        size = round_exactly(digits, digits_end, exponent);

    /* Signs are random, so a branch on them would be mispredicted half the time. */
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits |= negative << 31;
    memcpy(value, &bits, sizeof bits);
    return end;
}
