/* Exact conversion between float32 and decimal text, whatever the locale. */
#ifndef FASTVEC_FORMATS_DECIMAL_H
#define FASTVEC_FORMATS_DECIMAL_H

/* The room that printing one value needs. A printer may scribble on all of it. */
enum { FV_SHORTEST_BYTES = 20, FV_FIXED_BYTES = 48 };

/* Reads the decimal number that starts at `text`, correctly rounded; one too large becomes
 * infinity. Returns the position after it, or NULL if there is none. The caller guarantees that
 * a byte which cannot be part of a number, such as LF, follows. */
const char *fv_parse_float(const char *text, float *value);

/* Prints a finite value in the fewest digits that read back exactly, as NumPy spells it.
 * Returns the position after it. */
char *fv_print_shortest(float value, char *out);

/* Prints a finite value as `%f` does in the C locale. Returns the position after it. */
char *fv_print_fixed(float value, char *out);

#endif
