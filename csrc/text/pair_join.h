/* Joining phrases, greedily from the left. */
#ifndef FV_PAIR_JOIN_H
#define FV_PAIR_JOIN_H

#include "text/word_table.h"

/* Set links[i] if token i continues a phrase, and clear it otherwise. The keys of `phrases` are
 * the bytes of runs of ids; it is only read. Ids below `connector_count` are connector words. */
void fv_link_phrases(fv_word_table *phrases, int32_t connector_count, const int32_t *ids,
                     int64_t size, uint8_t *links);

typedef struct {
    fv_token delimiter;
    bool indents;       /* lines start with a space */
    bool is_line_begun; /* the text continues a line */
} fv_text_layout;

/* Write the tokens as lines. `out` has room for each one's bytes, a delimiter and a space.
 * Returns the number of bytes written. */
int64_t fv_write_linked(fv_words words, const int32_t *ids, const uint8_t *links, int64_t size,
                        fv_text_layout layout, uint8_t *out);

#endif
