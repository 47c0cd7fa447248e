/* A hash table that numbers byte strings in order of arrival and counts them. */
#ifndef FV_WORD_TABLE_H
#define FV_WORD_TABLE_H

#include "base.h"

/* Words laid end to end, each followed by one spare byte. An entry of no width is a line end. */
typedef struct {
    uint8_t *text;
    int64_t *starts; /* (size + 1) */
    int64_t size;
} fv_words;

typedef struct {
    const uint8_t *start;
    int64_t length; /* FV_LINE_END or FV_UNKNOWN stand for themselves */
} fv_token;

FV_INLINE fv_token fv_word_at(fv_words words, int64_t id) {
    return (fv_token){words.text + words.starts[id], words.starts[id + 1] - words.starts[id] - 1};
}

typedef struct {
    fv_words words;
    int64_t *counts; /* (words.size) */
    int64_t word_capacity, text_capacity;
    struct fv_slot *slots;
    int slot_bits;
} fv_word_table;

/* Tokens are looked up this many at a time, so that their cache misses overlap. */
enum { FV_TOKEN_BATCH = 256 };

fv_status fv_word_table_init(fv_word_table *table);
void fv_word_table_free(fv_word_table *table);

/* Write each token's id. With `add`, count it and admit it if new. Without, the table is only
 * read, so threads may share it. Memory up to `readable_end` may be read. */
fv_status fv_encode_tokens(fv_word_table *table, const fv_token *tokens, int count,
                           const uint8_t *readable_end, bool add, int32_t *ids);

/* The same for a list of words. */
fv_status fv_encode_words(fv_word_table *table, fv_words words, int64_t text_size, bool add,
                          int32_t *ids);

/* Words are divided by their hash into this many parts, whose counts can be added up apart. */
enum { FV_WORD_PARTS = 4096 };

/* Write the part of each of the table's words. */
void fv_word_parts(const fv_word_table *table, uint16_t *parts);

#endif
