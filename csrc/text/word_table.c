#include "text/word_table.h"

#include <stdlib.h>
#include <string.h>

/* A short word is its own key, so that 98% of the look-ups in English touch only their slot. */
typedef struct fv_slot {
    uint64_t head; /* the first 8 bytes, or the hash of a long word */
    uint32_t tail; /* 3 more bytes and the length plus one, or LONG_WORD; 0 in an empty slot */
    int32_t id;
} slot;

enum { FIRST_SLOT_BITS = 10, HEAD_BYTES = 8, SHORT_WORD = 11, KEY_BYTES = 12 };
#define LONG_WORD UINT32_MAX

static bool resize(void *pointer_address, int64_t bytes) {
    void *memory;
    memcpy(&memory, pointer_address, sizeof memory);
    if (!(memory = realloc(memory, (size_t)bytes))) return false;
    memcpy(pointer_address, &memory, sizeof memory);
    return true;
}

FV_INLINE slot load_key(const uint8_t *bytes) {
    slot key = {0};
    memcpy(&key.head, bytes, sizeof key.head);
    memcpy(&key.tail, bytes + HEAD_BYTES, sizeof key.tail);
    return key;
}

FV_INLINE uint64_t hash_of(fv_token token) {
    uint64_t hash = (uint64_t)token.length, bytes;
    for (int64_t at = 0; at < token.length; at += HEAD_BYTES) {
        memcpy(&bytes, token.start + fv_min(at, token.length - HEAD_BYTES), HEAD_BYTES);
        hash = fv_mix(hash ^ bytes);
    }
    return hash;
}

/* KEY_BYTES may be read at `bytes`. No branch depends on the length, which cannot be predicted. */
FV_INLINE slot short_key(const uint8_t *bytes, int64_t length) {
    static const uint8_t ones[SHORT_WORD + KEY_BYTES] = {255, 255, 255, 255, 255, 255,
                                                         255, 255, 255, 255, 255};
    static const uint8_t last_byte[KEY_BYTES] = {[SHORT_WORD] = 1};
    const slot word = load_key(bytes), mask = load_key(ones + SHORT_WORD - length);
    const uint32_t mark = load_key(last_byte).tail * (uint32_t)(length + 1);
    return (slot){word.head & mask.head, (word.tail & mask.tail) | mark, 0};
}

/* What is not a word gets a key that no slot holds. */
FV_INLINE slot key_of(fv_token token, const uint8_t *readable_end) {
    if ((uint64_t)token.length <= SHORT_WORD && readable_end - token.start >= KEY_BYTES)
        return short_key(token.start, token.length);
    if (token.length < 0) return (slot){1, 0, 0};
    if (token.length > SHORT_WORD) return (slot){hash_of(token), LONG_WORD, 0};
    uint8_t padded[KEY_BYTES] = {0};
    memcpy(padded, token.start, (size_t)token.length);
    return short_key(padded, token.length);
}

FV_INLINE uint64_t home_of(slot key, int slot_bits) {
    return ((key.head ^ (key.head >> 29)) * FV_GOLDEN + key.tail * 0xBF58476D1CE4E5B9u) >>
           (64 - slot_bits);
}

/* The slot that holds the token, or the empty one where it belongs. */
FV_INLINE slot *find(const fv_word_table *table, fv_token token, slot key) {
    const uint64_t last = ((uint64_t)1 << table->slot_bits) - 1;
    for (uint64_t at = home_of(key, table->slot_bits);; at = (at + 1) & last) {
        slot *found = table->slots + at;
        if (!found->tail) return found;
        if (found->head != key.head || found->tail != key.tail) continue;
        if (key.tail != LONG_WORD) return found;
        const fv_token word = fv_word_at(table->words, found->id);
        if (word.length == token.length && !memcmp(word.start, token.start, (size_t)word.length))
            return found;
    }
}

static bool double_slots(fv_word_table *table) {
    const int bits = table->slot_bits + 1;
    const uint64_t size = (uint64_t)1 << bits;
    slot *slots = calloc(size, sizeof *slots);
    if (!slots) return false;
    for (const slot *old = table->slots; old < table->slots + size / 2; old++) {
        if (!old->tail) continue;
        uint64_t at = home_of(*old, bits);
        while (slots[at].tail) at = (at + 1) & (size - 1);
        slots[at] = *old;
    }
    free(table->slots);
    table->slots = slots;
    table->slot_bits = bits;
    return true;
}

/* Make room for a whole batch of new words, so that no slot moves while it is looked up. */
static fv_status reserve_batch(fv_word_table *table) {
    const int64_t needed = table->words.size + FV_TOKEN_BATCH;
    if (needed >= INT32_MAX) return FV_TOO_MANY_WORDS;
    if (needed > table->word_capacity) {
        const int64_t bytes = (2 * needed + 1) * (int64_t)sizeof(int64_t);
        if (!resize(&table->counts, bytes) || !resize(&table->words.starts, bytes))
            return FV_NO_MEMORY;
        table->word_capacity = 2 * needed;
    }
    if (2 * needed > (int64_t)1 << table->slot_bits && !double_slots(table)) return FV_NO_MEMORY;
    return FV_OK;
}

static bool admit(fv_word_table *table, slot *empty, fv_token token, slot key) {
    fv_words *words = &table->words;
    const int64_t start = words->starts[words->size], end = start + token.length + 1;
    if (end > table->text_capacity) {
        if (!resize(&words->text, 2 * end)) return false;
        table->text_capacity = 2 * end;
    }
    memcpy(words->text + start, token.start, (size_t)token.length);
    words->text[end - 1] = ' ';
    table->counts[words->size] = 0;
    *empty = (slot){key.head, key.tail, (int32_t)words->size};
    words->starts[++words->size] = end;
    return true;
}

fv_status fv_word_table_init(fv_word_table *table) {
    *table = (fv_word_table){.slot_bits = FIRST_SLOT_BITS};
    table->slots = calloc((size_t)1 << FIRST_SLOT_BITS, sizeof(slot));
    table->words.starts = calloc(1, sizeof(int64_t));
    return table->slots && table->words.starts ? FV_OK : FV_NO_MEMORY;
}

void fv_word_table_free(fv_word_table *table) {
    free(table->words.text);
    free(table->words.starts);
    free(table->counts);
    free(table->slots);
}

fv_status fv_encode_tokens(fv_word_table *table, const fv_token *tokens, int count,
                           const uint8_t *readable_end, bool add, int32_t *ids) {
    const fv_status status = add ? reserve_batch(table) : FV_OK;
    if (status != FV_OK) return status;
    const slot *slots = table->slots, *homes[FV_TOKEN_BATCH];
    const int slot_bits = table->slot_bits;
    slot keys[FV_TOKEN_BATCH];
    for (int i = 0; i < count; i++) {
        const slot key = key_of(tokens[i], readable_end);
        keys[i].head = key.head;
        keys[i].tail = key.tail;
        homes[i] = slots + home_of(key, slot_bits);
        FV_PREFETCH_READ(homes[i]);
    }
    /* Most tokens are short words at home. The others are set aside without a branch. */
    int others[FV_TOKEN_BATCH], other_count = 0;
    for (int i = 0; i < count; i++) {
        const slot home = *homes[i];
        ids[i] = home.id;
        others[other_count] = i;
        other_count += (home.head != keys[i].head) | (home.tail != keys[i].tail) |
                       (home.tail == LONG_WORD);
    }
    for (int other = 0; other < other_count; other++) {
        const int i = others[other];
        if (tokens[i].length < 0) {
            ids[i] = (int32_t)tokens[i].length;
            continue;
        }
        slot *found = find(table, tokens[i], keys[i]);
        if (!found->tail && add && !admit(table, found, tokens[i], keys[i])) return FV_NO_MEMORY;
        ids[i] = found->tail ? found->id : FV_UNKNOWN;
    }
    int64_t *counts = table->counts;
    for (int i = 0; add && i < count; i++)
        if (ids[i] >= 0) counts[ids[i]]++;
    return FV_OK;
}

fv_status fv_encode_words(fv_word_table *table, fv_words words, int64_t text_size, bool add,
                          int32_t *ids) {
    const uint8_t *text_end = words.text + text_size;
    fv_token tokens[FV_TOKEN_BATCH];
    for (int64_t first = 0; first < words.size; first += FV_TOKEN_BATCH) {
        const int count = (int)fv_min(FV_TOKEN_BATCH, words.size - first);
        for (int i = 0; i < count; i++) {
            const int64_t start = words.starts[first + i], end = words.starts[first + i + 1];
            if (start < 0 || end < start || end > text_size) return FV_BAD_INDEX;
            tokens[i] = (fv_token){words.text + start, end - start - 1};
        }
        const fv_status status = fv_encode_tokens(table, tokens, count, text_end, add, ids + first);
        if (status != FV_OK) return status;
    }
    return FV_OK;
}

void fv_word_parts(const fv_word_table *table, uint16_t *parts) {
    const fv_words words = table->words;
    for (int64_t i = 0; i < words.size; i++) {
        const slot key = key_of(fv_word_at(words, i), words.text + words.starts[words.size]);
        parts[i] = (uint16_t)(fv_mix(key.head + key.tail) % FV_WORD_PARTS);
    }
}
