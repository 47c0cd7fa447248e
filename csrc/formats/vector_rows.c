#include "vector_rows.h"

#include <stddef.h>
#include <string.h>

#include "decimal.h"

static inline bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

static inline const char *skip_blanks(const char *text) {
    while (is_blank(*text)) text++;
    return text;
}

static float *next_values(const FvParsedRows *rows) {
    return rows->values + rows->count * rows->dimensions;
}

static void accept_row(FvParsedRows *rows, int64_t key_start, int64_t key_end) {
    rows->key_spans[2 * rows->count] = key_start;
    rows->key_spans[2 * rows->count + 1] = key_end;
    rows->count++;
}

/* Returns the end of the key, or NULL unless the line is a key and exactly enough numbers. */
static const char *parse_line(const char *key, bool tab_ends_key, const FvParsedRows *rows) {
    const char *key_end = key;
    while (*key_end != ' ' && *key_end != '\n' && !(tab_ends_key && *key_end == '\t')) key_end++;
    const char *text = key_end;
    float *values = next_values(rows);
    for (int64_t i = 0; i < rows->dimensions; i++) {
        if (!is_blank(*text)) return NULL;
        if (!(text = fv_parse_float(skip_blanks(text + 1), values + i))) return NULL;
    }
    return *skip_blanks(text) == '\n' ? key_end : NULL;
}

void fv_parse_text_rows(const char *block, int64_t size, bool tab_ends_key, FvParsedRows *rows) {
    rows->count = rows->used = 0;
    while (rows->count < rows->capacity) {
        const char *line = block + rows->used;
        /* This LF is what stops every scan of the line. */
        const char *line_end = memchr(line, '\n', (size_t)(size - rows->used));
        if (!line_end) return;
        const char *content = skip_blanks(line);
        if (content != line_end) {
            /* A leading blank is an empty key, which gensim can write, or else indentation. */
            const char *key = line, *key_end = parse_line(key, tab_ends_key, rows);
            if (!key_end && content != line) {
                key = content;
                key_end = parse_line(key, tab_ends_key, rows);
            }
            if (!key_end) return;
            accept_row(rows, key - block, key_end - block);
        }
        rows->used = line_end + 1 - block;
    }
}

void fv_parse_binary_rows(const char *block, int64_t size, FvParsedRows *rows) {
    int64_t value_bytes = rows->dimensions * (int64_t)sizeof(float);
    rows->count = rows->used = 0;
    while (rows->count < rows->capacity) {
        while (rows->used < size && block[rows->used] == '\n') rows->used++;
        int64_t key_end = rows->used;
        while (key_end < size && block[key_end] != ' ' && block[key_end] != '\n') key_end++;
        if (size - key_end <= value_bytes || block[key_end] != ' ') return;
        memcpy(next_values(rows), block + key_end + 1, (size_t)value_bytes);
        accept_row(rows, rows->used, key_end);
        rows->used = key_end + 1 + value_bytes;
    }
}

int64_t fv_row_bytes(FvRowStyle style, int64_t dimensions) {
    if (style == FV_ROW_BINARY || style == FV_ROW_BINARY_LINE)
        return dimensions * (int64_t)sizeof(float) + 1;
    return dimensions * (style == FV_ROW_FIXED ? FV_FIXED_BYTES : FV_SHORTEST_BYTES) + 1;
}

static char *print_values(const float *values, int64_t dimensions, FvRowStyle style, char *out) {
    if (style == FV_ROW_BINARY || style == FV_ROW_BINARY_LINE) {
        memcpy(out, values, (size_t)dimensions * sizeof(float));
        return out + (size_t)dimensions * sizeof(float);
    }
    if (style == FV_ROW_FIXED) return fv_print_fixed(values, dimensions, ' ', out);
    return fv_print_shortest(values, dimensions, style == FV_ROW_TABBED ? '\t' : ' ', out) - 1;
}

int64_t fv_print_rows(const char *keys, int64_t keys_size, const float *values, int64_t rows,
                      int64_t dimensions, FvRowStyle style, char *out) {
    const char *start = out, *keys_end = keys + keys_size;
    for (int64_t row = 0; row < rows; row++) {
        const char *key_end = memchr(keys, '\n', (size_t)(keys_end - keys));
        if (!key_end) break;
        if (style != FV_ROW_TABBED) {
            memcpy(out, keys, (size_t)(key_end - keys));
            out += key_end - keys;
            *out++ = ' ';
        }
        keys = key_end + 1;
        out = print_values(values + row * dimensions, dimensions, style, out);
        if (style != FV_ROW_BINARY) *out++ = '\n';
    }
    return out - start;
}
