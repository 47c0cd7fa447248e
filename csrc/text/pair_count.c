#include "text/pair_count.h"

#include <stdlib.h>
#include <string.h>

/* Most words are shorter than this, and a copy of fixed size needs no call. */
enum { SHORT_COPY = 16 };

fv_status fv_sort_pairs(const fv_pair_alphabet *alphabet, const int32_t *ids, int64_t size,
                        int64_t starts_before, int64_t *cursors, int32_t *records) {
    const fv_pair_alphabet known = *alphabet;
    int64_t first = -1;
    uint8_t part = 0;
    for (int64_t at = 0; at < size && (at < starts_before || first >= 0); at++) {
        if (ids[at] >= known.words.size) return FV_BAD_INDEX;
        if (ids[at] < 0) {
            first = -1;
            continue;
        }
        const uint8_t word_part = known.parts ? known.parts[ids[at]] : 0;
        part = (uint8_t)(part + known.delimiter_part + word_part);
        if (ids[at] < known.connector_count) continue;
        if (first >= 0) {
            const int64_t length = at - first + 1;
            if (records) {
                int32_t *record = records + cursors[part];
                record[0] = ids[first];
                record[1] = ids[first + 1];
                for (int64_t i = 2; i < length; i++) record[i] = ids[first + i];
            }
            cursors[part] += length;
        }
        first = at < starts_before ? at : -1;
        part = word_part;
    }
    return FV_OK;
}

typedef struct {
    uint8_t *text;
    int64_t size, capacity;
} spellings;

FV_INLINE bool append(spellings *out, fv_token piece, const uint8_t *readable_end) {
    const int64_t needed = out->size + piece.length + SHORT_COPY;
    if (needed > out->capacity) {
        uint8_t *larger = realloc(out->text, (size_t)(2 * needed));
        if (!larger) return false;
        out->text = larger;
        out->capacity = 2 * needed;
    }
    if (piece.length <= SHORT_COPY && readable_end - piece.start >= SHORT_COPY)
        memcpy(out->text + out->size, piece.start, SHORT_COPY);
    else if (piece.length == 1)
        out->text[out->size] = *piece.start;
    else
        memcpy(out->text + out->size, piece.start, (size_t)piece.length);
    out->size += piece.length;
    return true;
}

/* Spell the pair at records[*at], and move past it. */
FV_INLINE fv_status spell_pair(spellings *out, const fv_pair_alphabet *alphabet,
                               const int32_t *records, int64_t size, int64_t *at) {
    const fv_words words = alphabet->words;
    for (bool is_first = true; *at < size; is_first = false) {
        const int32_t id = records[(*at)++];
        if (id < 0 || id >= words.size) break;
        if (!append(out, fv_word_at(words, id), words.text + words.starts[words.size]))
            return FV_NO_MEMORY;
        if (!is_first && id >= alphabet->connector_count) return FV_OK;
        if (!append(out, alphabet->delimiter, alphabet->delimiter.start)) return FV_NO_MEMORY;
    }
    return FV_BAD_INDEX;
}

fv_status fv_count_pairs(fv_word_table *table, const fv_pair_alphabet *alphabet,
                         const int32_t *records, int64_t size) {
    const fv_pair_alphabet known = *alphabet;
    spellings batch = {0};
    fv_token tokens[FV_TOKEN_BATCH];
    int32_t ids[FV_TOKEN_BATCH];
    fv_status status = FV_OK;
    for (int64_t at = 0; at < size && status == FV_OK;) {
        int count = 0;
        for (batch.size = 0; at < size && count < FV_TOKEN_BATCH && status == FV_OK; count++) {
            const int64_t start = batch.size;
            status = spell_pair(&batch, &known, records, size, &at);
            tokens[count].length = batch.size - start;
        }
        if (status != FV_OK) break;
        const uint8_t *start = batch.text; /* Only now, since the text moves as it grows. */
        for (int i = 0; i < count; start += tokens[i++].length) tokens[i].start = start;
        status = fv_encode_tokens(table, tokens, count, start, true, ids);
    }
    free(batch.text);
    return status;
}

static fv_status count_words(fv_word_table *table, const fv_pair_alphabet *alphabet,
                             const int32_t *ids, int64_t size) {
    const fv_words words = alphabet->words;
    fv_token tokens[FV_TOKEN_BATCH];
    int32_t found[FV_TOKEN_BATCH];
    fv_status status = FV_OK;
    for (int64_t at = 0; at < size && status == FV_OK;) {
        int count = 0;
        for (; at < size && count < FV_TOKEN_BATCH; at++)
            if (ids[at] >= alphabet->connector_count) tokens[count++] = fv_word_at(words, ids[at]);
        if (!count) break;
        status = fv_encode_tokens(table, tokens, count, words.text + words.starts[words.size], true,
                                  found);
    }
    return status;
}

fv_status fv_count_unsorted(fv_word_table *table, const fv_pair_alphabet *alphabet,
                            const int32_t *ids, int64_t size) {
    /* A token stands in at most two pairs. */
    int32_t *records = malloc((size_t)(2 * size + 1) * sizeof *records);
    if (!records) return FV_NO_MEMORY;
    int64_t records_size = 0;
    fv_status status = fv_sort_pairs(alphabet, ids, size, size, &records_size, records);
    if (status == FV_OK) status = count_words(table, alphabet, ids, size);
    if (status == FV_OK) status = fv_count_pairs(table, alphabet, records, records_size);
    free(records);
    return status;
}

fv_status fv_add_counts(fv_word_table *table, fv_words words, const int64_t *counts,
                        const int64_t *chosen, int64_t chosen_count) {
    const uint8_t *text_end = words.text + words.starts[words.size];
    fv_token tokens[FV_TOKEN_BATCH];
    int32_t ids[FV_TOKEN_BATCH];
    for (int64_t first = 0; first < chosen_count; first += FV_TOKEN_BATCH) {
        const int count = (int)fv_min(FV_TOKEN_BATCH, chosen_count - first);
        for (int i = 0; i < count; i++) {
            const int64_t word = chosen[first + i];
            if (word < 0 || word >= words.size) return FV_BAD_INDEX;
            tokens[i] = fv_word_at(words, word);
            if (words.starts[word] < 0 || tokens[i].length < 0 ||
                words.starts[word + 1] > words.starts[words.size])
                return FV_BAD_INDEX;
        }
        const fv_status status = fv_encode_tokens(table, tokens, count, text_end, true, ids);
        if (status != FV_OK) return status;
        for (int i = 0; i < count; i++) table->counts[ids[i]] += counts[chosen[first + i]] - 1;
    }
    return FV_OK;
}
