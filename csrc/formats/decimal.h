/* Exact conversion between float32 and decimal text, whatever the locale. */
#ifndef FASTVEC_FORMATS_DECIMAL_H
#define FASTVEC_FORMATS_DECIMAL_H

#include <stdint.h>

/* The room that printing one value and its separator needs. A printer may scribble on all of it. */
enum { FV_SHORTEST_BYTES = 21, FV_FIXED_BYTES = 49 };

/* Reads the decimal number that starts at `text`, correctly rounded; one too large becomes
 * infinity. Returns the position after it, or NULL if there is none. The caller guarantees that
 * a byte which cannot be part of a number, such as LF, follows. */
const char *fv_parse_float(const char *text, float *value);

/* Both printers take finite values, put `separator` after each, and return the next position. */

/* The fewest digits that read back exactly, as NumPy spells them. */
char *fv_print_shortest(const float *values, int64_t count, char separator, char *out);

/* What `%f` prints in the C locale. */
char *fv_print_fixed(const float *values, int64_t count, char separator, char *out);

#endif
