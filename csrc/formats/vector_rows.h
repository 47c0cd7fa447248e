/* The rows of a word2vec file, to and from blocks of bytes. Binary values are native float32. */
#ifndef FASTVEC_FORMATS_VECTOR_ROWS_H
#define FASTVEC_FORMATS_VECTOR_ROWS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t capacity, dimensions;
    float *values;      /* capacity x dimensions */
    int64_t *key_spans; /* capacity x 2: where in the block each key starts and ends */
    int64_t count;      /* out: rows read */
    int64_t used;       /* out: bytes read; the first row that was not read starts here */
} FvParsedRows;

/* Both parsers stop before the first row that is incomplete or malformed, or beyond capacity. */

/* A row is a line that ends in LF. Blank lines are skipped. */
void fv_parse_text_rows(const char *block, int64_t size, bool tab_ends_key, FvParsedRows *rows);

/* A row is any number of LFs, a key without LF, a space and the values. */
void fv_parse_binary_rows(const char *block, int64_t size, FvParsedRows *rows);

typedef enum {
    FV_ROW_BINARY,      /* key, space, values */
    FV_ROW_BINARY_LINE, /* the same, then LF */
    FV_ROW_SHORTEST,    /* key and shortest decimals, with spaces between */
    FV_ROW_FIXED,       /* key and `%f` values, with a space after each */
    FV_ROW_TABBED,      /* shortest decimals with tabs between; the key is left out */
} FvRowStyle;

/* The most bytes that printing a row takes, beside its key and the LF after that. */
int64_t fv_row_bytes(FvRowStyle style, int64_t dimensions);

/* Prints a row of finite `values` (rows x dimensions) for each LF-ended key in `keys`.
 * Returns the number of bytes written. */
int64_t fv_print_rows(const char *keys, int64_t keys_size, const float *values, int64_t rows,
                      int64_t dimensions, FvRowStyle style, char *out);

#endif
