/* Counting pairs: two words that follow each other, with any connector words between them.
 *
 * A pair is counted by its spelling, so `new york` and the token `new_york` share a count. Pairs
 * are first sorted into parts, each small enough for one thread to count within its cache. */
#ifndef FV_PAIR_COUNT_H
#define FV_PAIR_COUNT_H

#include "text/word_table.h"

enum { FV_PAIR_PARTS = 256 };

/* A spelling's part is the sum of its pieces' parts, modulo FV_PAIR_PARTS. */
typedef struct {
    fv_words words;
    int32_t connector_count; /* the first words are the connectors */
    fv_token delimiter;
    const uint8_t *parts; /* (words.size), or NULL if all are 0 */
    uint8_t delimiter_part;
} fv_pair_alphabet;

/* For each pair that starts in ids[0 : starts_before], copy its ids to records + cursors[part]
 * and advance that cursor. With `records` NULL, only the cursors move. */
fv_status fv_sort_pairs(const fv_pair_alphabet *alphabet, const int32_t *ids, int64_t size,
                        int64_t starts_before, int64_t *cursors, int32_t *records);

/* Count the spelling of each pair in `records`. */
fv_status fv_count_pairs(fv_word_table *table, const fv_pair_alphabet *alphabet,
                         const int32_t *records, int64_t size);

/* Count the words and pairs of `ids` into one table. The alphabet has no parts. */
fv_status fv_count_unsorted(fv_word_table *table, const fv_pair_alphabet *alphabet,
                            const int32_t *ids, int64_t size);

/* Add counts[i] to the count of word i, for each i in `chosen`. */
fv_status fv_add_counts(fv_word_table *table, fv_words words, const int64_t *counts,
                        const int64_t *chosen, int64_t chosen_count);

#endif
