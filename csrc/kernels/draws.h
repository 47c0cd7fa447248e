/* The random choices of word2vec. Each is a hash of the chunk's seed and a position. */
#ifndef FV_DRAWS_H
#define FV_DRAWS_H

#include "kernels/hot_rows.h"

enum {
    BATCH_IDS = 2048, /* subsampled at a time, so that the survivors stay in cache */
    /* Negatives come from streams with one draw for each position. With reuse_negatives, a window
     * takes REUSES draws of a stream, REUSE_GAP apart, so each draw serves that many windows: near
     * enough for its row to stay in cache, far enough for the windows to be unrelated. */
    REUSES = 5,
    REUSE_GAP = 64,
    MOST_POOLED = 10 * REUSES, /* a window's later negatives are not reused */
    STREAM_DRAWS = BATCH_IDS + (REUSES - 1) * REUSE_GAP,
};

/* The n-th output of SplitMix64. */
FV_INLINE uint64_t draw(uint64_t seed, uint64_t n) { return fv_mix(seed + n * FV_GOLDEN); }

/* The low half of a token's draw decides whether it survives, and the high half its reach. */
FV_INLINE uint64_t token_draw(const fv_chunk *chunk, int64_t at) {
    return draw(chunk->seed, (uint64_t)(chunk->position + at));
}

FV_INLINE bool survives(const fv_model *model, const fv_chunk *chunk, int64_t at) {
    const int32_t id = chunk->ids[at];
    const uint32_t bits = (uint32_t)token_draw(chunk, at);
    return (id >= 0) & (bits <= model->keep_up_to[fv_min((uint32_t)id, model->thresholds - 1)]);
}

FV_INLINE uint32_t reach_bits(const fv_chunk *chunk, int64_t at) {
    return (uint32_t)(token_draw(chunk, at) >> 32);
}

typedef struct {
    int64_t behind, ahead;
} reach;

/* word2vec shrinks both sides of a window alike. Skip-gram trains on pairs, and each pair has the
 * same chance if one side shrinks as the other grows. Then all windows are of one size. */
FV_INLINE reach reach_of(const fv_model *model, const fv_survivor *centre) {
    if (!model->shrink_windows) return (reach){model->window, model->window};
    const int64_t cut = (int64_t)(centre->reach_bits * (uint64_t)model->window >> 32);
    return (reach){1 + cut, model->skip_gram ? model->window - cut : 1 + cut};
}

FV_INLINE int64_t mean_contexts(const fv_model *model) {
    return model->shrink_windows ? model->window + 1 : 2 * model->window;
}

FV_INLINE int32_t draw_negative(const fv_model *model, const fv_chunk *chunk, int64_t stream,
                                int64_t at) {
    const uint64_t seed = draw(~chunk->seed, (uint64_t)stream);
    return fv_noise_word(model, draw(seed, (uint64_t)(chunk->position + at)));
}

/* The reused negatives of one batch. A window numbers its negatives by slot. */
typedef struct {
    int32_t *words; /* (streams, STREAM_DRAWS): a slot's draw is at its place + at - begin */
    float **rows;   /* (STREAM_DRAWS): those of the first stream */
    int64_t places[MOST_POOLED], slots, begin;
} negative_pool;

static int64_t pooled_slots(const fv_model *model) {
    const int64_t parts = model->skip_gram ? (mean_contexts(model) - 1) / FV_TILE_INPUTS + 1 : 1;
    return model->reuse_negatives ? fv_min(parts * model->negatives, MOST_POOLED) : 0;
}

static size_t pool_bytes(const fv_model *model) {
    const size_t streams = (size_t)(pooled_slots(model) + REUSES - 1) / REUSES;
    return STREAM_DRAWS * (sizeof(float *) + streams * sizeof(int32_t));
}

static void open_pool(negative_pool *pool, const fv_model *model, void *scratch) {
    pool->rows = scratch;
    pool->words = (int32_t *)(pool->rows + STREAM_DRAWS);
    pool->slots = pooled_slots(model);
    for (int64_t slot = 0; slot < pool->slots; slot++)
        pool->places[slot] = slot / REUSES * STREAM_DRAWS + slot % REUSES * REUSE_GAP;
}

/* The copies of the structs show the compiler that no store changes them. */
static void fill_pool(negative_pool *pool, fv_model model, fv_chunk chunk, hot_rows outputs,
                      int64_t begin, int64_t end) {
    pool->begin = begin;
    for (int64_t slot = 0; slot < pool->slots; slot += REUSES) {
        int32_t *words = pool->words + pool->places[slot];
        for (int64_t i = 0; i < end - begin + STREAM_DRAWS - BATCH_IDS; i++) {
            words[i] = draw_negative(&model, &chunk, slot, begin + i);
            if (!slot) pool->rows[i] = row_of(&outputs, words[i]);
        }
    }
}

#endif
