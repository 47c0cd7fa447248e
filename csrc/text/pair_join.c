#include "text/pair_join.h"

#include <string.h>

void fv_link_phrases(fv_word_table *phrases, int32_t connector_count, const int32_t *ids,
                     int64_t size, uint8_t *links) {
    fv_token candidates[FV_TOKEN_BATCH];
    int32_t found[FV_TOKEN_BATCH];
    int64_t firsts[FV_TOKEN_BATCH], first = -1;
    const int64_t id_bytes = sizeof *ids;
    memset(links, 0, (size_t)size);
    for (int64_t at = 0; at < size;) {
        int count = 0;
        for (; at < size && count < FV_TOKEN_BATCH; at++) {
            if (ids[at] >= 0 && ids[at] < connector_count) continue;
            if (ids[at] >= 0 && first >= 0) {
                candidates[count] =
                    (fv_token){(const uint8_t *)(ids + first), (at - first + 1) * id_bytes};
                firsts[count++] = first;
            }
            first = ids[at] >= 0 ? at : -1;
        }
        fv_encode_tokens(phrases, candidates, count, (const uint8_t *)(ids + size), false, found);
        for (int i = 0; i < count; i++)
            if (found[i] >= 0 && !links[firsts[i]])
                memset(links + firsts[i] + 1, 1, (size_t)(candidates[i].length / id_bytes - 1));
    }
}

int64_t fv_write_linked(fv_words words, const int32_t *ids, const uint8_t *links, int64_t size,
                        fv_text_layout layout, uint8_t *out) {
    uint8_t *end = out;
    bool needs_space = layout.indents || layout.is_line_begun;
    for (int64_t at = 0; at < size; at++) {
        if (ids[at] == FV_LINE_END) {
            *end++ = '\n';
            needs_space = layout.indents;
            continue;
        }
        if (links[at]) {
            memcpy(end, layout.delimiter.start, (size_t)layout.delimiter.length);
            end += layout.delimiter.length;
        } else if (needs_space) {
            *end++ = ' ';
        }
        const fv_token word = fv_word_at(words, ids[at]);
        memcpy(end, word.start, (size_t)word.length);
        end += word.length;
        needs_space = true;
    }
    return end - out;
}
