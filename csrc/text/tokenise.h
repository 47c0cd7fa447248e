/* The one tokeniser: UTF-8 is split where Python's str.split splits; CR and LF end lines. */
#ifndef FV_TOKENISE_H
#define FV_TOKENISE_H

#include "text/word_table.h"

/* Count the words of `text` into `table` and write their ids; `ids` has room for `size`. */
fv_status fv_encode_text(fv_word_table *table, const uint8_t *text, int64_t size, int32_t *ids,
                         int64_t *id_count);

/* The offset just past the last whitespace, where text may be cut; 0 if there is none. */
int64_t fv_last_boundary(const uint8_t *text, int64_t size);

#endif
