#include "text/tokenise.h"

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

#define EACH_BYTE(value) (0x0101010101010101u * (value))

/* Sets the top bit of the first byte below `limit`. Later bytes may be marked wrongly. */
FV_INLINE uint64_t mark_below(uint64_t bytes, uint8_t limit) {
    return (bytes - EACH_BYTE(limit)) & ~bytes & EACH_BYTE(0x80);
}

/* How many of the next 8 bytes cannot start whitespace. */
FV_INLINE int plain_bytes(const uint8_t *at) {
    uint64_t bytes = 0;
    FV_UNROLL for (int i = 0; i < 8; i++) bytes |= (uint64_t)at[i] << (8 * i);
    const uint64_t marks = mark_below(bytes, ' ' + 1) | mark_below(bytes ^ EACH_BYTE(0xC2), 1) |
                           mark_below(bytes ^ EACH_BYTE(0xE0), 4);
#if defined(__GNUC__)
    return marks ? __builtin_ctzll(marks) / 8 : 8;
#else
    return (int)(((((marks - 1) & ~marks) >> 7 & EACH_BYTE(1)) * EACH_BYTE(1)) >> 56);
#endif
}

FV_INLINE const uint8_t *end_of_token(const uint8_t *at, const uint8_t *end) {
    for (; at < end; at++) {
        for (int plain = 8; plain == 8 && end - at > 8; at += plain) plain = plain_bytes(at);
        if (*at == ' ' || whitespace_length(at, end)) break;
    }
    return at;
}

fv_status fv_encode_text(fv_word_table *table, const uint8_t *text, int64_t size, int32_t *ids,
                         int64_t *id_count) {
    const uint8_t *at = text, *end = text + size;
    fv_token tokens[FV_TOKEN_BATCH];
    *id_count = 0;
    while (at < end) {
        int count = 0;
        while (at < end && count < FV_TOKEN_BATCH) {
            const uint8_t *start = at;
            at = end_of_token(start, end);
            if (at > start) {
                tokens[count++] = (fv_token){start, at - start};
                if (at < end && *at == ' ') at++;
            } else {
                if (*at == '\n' || *at == '\r') tokens[count++] = (fv_token){at, FV_LINE_END};
                at += whitespace_length(at, end);
            }
        }
        const fv_status status = fv_encode_tokens(table, tokens, count, end, true, ids + *id_count);
        if (status != FV_OK) return status;
        *id_count += count;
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
