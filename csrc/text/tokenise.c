#include "text/tokenise.h"

#include <string.h>

enum { BLOCK = 64 }; /* bytes, one for each bit of a mask */

/* The length in bytes of the whitespace character at `at`, or 0. */
FV_INLINE int whitespace_length(const uint8_t *at, const uint8_t *end) {
    const uint8_t first = at[0];
    if (first <= ' ') return first >= 0x1C || (first >= '\t' && first <= '\r');
    if (first == 0xC2) return end - at >= 2 && (at[1] == 0x85 || at[1] == 0xA0) ? 2 : 0;
    if (first < 0xE1 || first > 0xE3 || end - at < 3) return 0;
    const uint32_t bytes = (uint32_t)first << 16 | (uint32_t)at[1] << 8 | at[2];
    const bool is_space = bytes == 0xE19A80                           /* U+1680 */
                          || (bytes >= 0xE28080 && bytes <= 0xE2808A) /* U+2000 to U+200A */
                          || bytes == 0xE280A8 || bytes == 0xE280A9   /* U+2028, U+2029 */
                          || bytes == 0xE280AF || bytes == 0xE2819F   /* U+202F, U+205F */
                          || bytes == 0xE38080;                       /* U+3000 */
    return is_space ? 3 : 0;
}

/* Bit i is set if byte i of the block may start whitespace. Compilers vectorise the first loop. */
FV_INLINE uint64_t mark_block(const uint8_t *block) {
    uint8_t marks[BLOCK];
    for (int i = 0; i < BLOCK; i++)
        marks[i] = (block[i] <= ' ') | (block[i] == 0xC2) | ((block[i] & 0xFC) == 0xE0);
    uint64_t mask = 0;
    FV_UNROLL for (int at = 0; at < BLOCK; at += 8) {
        uint64_t bytes = 0;
        FV_UNROLL for (int i = 0; i < 8; i++) bytes |= (uint64_t)marks[at + i] << (8 * i);
        mask |= bytes * 0x0102040810204080u >> 56 << at; /* gathers the eight low bits */
    }
    return mask;
}

FV_INLINE int lowest_bit(uint64_t mask) {
#if FV_GNU
    return __builtin_ctzll(mask);
#else
    int bit = 0;
    while (!(mask >> bit & 1)) bit++;
    return bit;
#endif
}

fv_status fv_encode_text(fv_word_table *table, const uint8_t *text, int64_t size, int32_t *ids,
                         int64_t *id_count) {
    const uint8_t *start = text, *end = text + size;
    fv_token tokens[FV_TOKEN_BATCH];
    int count = 0;
    *id_count = 0;
    for (int64_t offset = 0; offset < size; offset += BLOCK) {
        const uint8_t *block = text + offset;
        const bool is_last = size - offset <= BLOCK;
        uint8_t padded[BLOCK];
        if (is_last) memcpy(memset(padded, 'x', BLOCK), block, (size_t)(size - offset));
        for (uint64_t mask = mark_block(is_last ? padded : block); mask; mask &= mask - 1) {
            const uint8_t *at = block + lowest_bit(mask);
            const int length = *at == ' ' ? 1 : whitespace_length(at, end);
            if (!length) continue;
            if (at > start) tokens[count++] = (fv_token){start, at - start};
            if (*at == '\n' || *at == '\r') tokens[count++] = (fv_token){at, FV_LINE_END};
            start = at + length;
        }
        if (is_last && start < end) tokens[count++] = (fv_token){start, end - start};
        /* A block gives at most a token for each byte, and one that began before it. */
        if (!is_last && count + BLOCK + 1 <= FV_TOKEN_BATCH) continue;
        const fv_status status = fv_encode_tokens(table, tokens, count, end, true, ids + *id_count);
        if (status != FV_OK) return status;
        *id_count += count;
        count = 0;
    }
    return FV_OK;
}

int64_t fv_last_boundary(const uint8_t *text, int64_t size) {
    for (int64_t at = size - 1; at >= 0; at--) {
        const int length = whitespace_length(text + at, text + size);
        if (length) return at + length;
    }
    return 0;
}
