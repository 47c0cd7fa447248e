/* The arithmetic of skip-gram and CBOW, written once over the primitives of the file in isa/
 * that includes it. That file names the result by defining KERNEL. */
#include "kernels/logistic.h"

/* Calls step(n) with n a constant, so that the loops over n unroll into registers. */
#define CASE(n, step) case n: step(n); break;
#define CASES_TO_6(step) \
    CASE(1, step) CASE(2, step) CASE(3, step) CASE(4, step) CASE(5, step) CASE(6, step)
#define WITH_CONSTANT_OUTPUTS(n, step) switch (n) { CASES_TO_6(step) }
#define WITH_CONSTANT_INPUTS(n, step) \
    switch (n) { CASES_TO_6(step) CASE(7, step) CASE(8, step) CASE(9, step) CASE(10, step) }

/* What one tile works on. */
typedef struct {
    int64_t width; /* the dimensions, rounded up to whole vectors */
    float *const *outputs;
    float *const *upcoming; /* (FV_TILE_FETCHES): rows to prefetch */
    float *inputs[FV_TILE_INPUTS];
    float scales[FV_TILE_INPUTS]; /* of the inputs' updates, if the model has input_scales */
    float steps[FV_TILE_INPUTS * SCORE_ROW]; /* first scores, then rate times gradient */
} workspace;

FV_INLINE void point_at_contexts(workspace *work, const fv_model *model, const fv_tile *tile,
                                 int64_t first, int count) {
    for (int i = 0; i < count; i++) {
        const int64_t word = tile->words[first + i + (first + i >= tile->centre)];
        work->inputs[i] = model->input_vectors + word * model->stride;
        if (model->input_scales) work->scales[i] = model->input_scales[word];
    }
}

/* Score `count` inputs, one or two, against the outputs. */
FV_INLINE void score_block(workspace *work, int first, const int count, const int outputs) {
    vec sums[2][FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < FV_TILE_OUTPUTS; j++) sums[0][j] = sums[1][j] = splat(0);
    int64_t at = 0;
    do {
        vec input[2];
        FV_UNROLL for (int i = 0; i < count; i++) input[i] = load(work->inputs[first + i] + at);
        FV_UNROLL for (int j = 0; j < outputs; j++) {
            const vec output = in_register(load(work->outputs[j] + at));
            FV_UNROLL for (int i = 0; i < count; i++)
                sums[i][j] = multiply_add(input[i], output, sums[i][j]);
        }
    } while ((at += LANES) < work->width);
    FV_UNROLL for (int i = 0; i < count; i++)
        store_6_sums(work->steps + (first + i) * SCORE_ROW, sums[i]);
}

FV_INLINE void score(workspace *work, int inputs, const int outputs) {
    int first = 0;
    for (; first + 2 <= inputs; first += 2) score_block(work, first, 2, outputs);
    if (first < inputs) score_block(work, first, 1, outputs);
}

/* A burst of prefetches stalls once the miss queue is full, so each column issues its share. */
FV_INLINE void prefetch_share(float *const *rows, int64_t at) {
    enum { SHARE = FV_TILE_FETCHES * LANES / FV_LINE_FLOATS };
    const uint64_t within_line = (uint64_t)at % FV_LINE_FLOATS;
    FV_UNROLL for (int i = 0; i < SHARE; i++)
        FV_PREFETCH_WRITE(rows[within_line / LANES * SHARE + i] + at);
}

/* Move both sides in one pass. Input i's change is added to movers[i]. Each change is added to
 * what is in memory just then, so a row that stands twice in a tile receives both. */
FV_INLINE void update(const workspace *work, float *const *movers, const int inputs,
                      const int outputs, const bool scaled) {
    const int64_t width = work->width;
    float *rows[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < outputs; j++) rows[j] = work->outputs[j];
    for (int64_t at = 0; at < width; at += LANES) {
        vec output[FV_TILE_OUTPUTS], change[FV_TILE_OUTPUTS];
        FV_UNROLL for (int j = 0; j < outputs; j++) {
            output[j] = load(rows[j] + at);
            change[j] = splat(0);
        }
        prefetch_share(work->upcoming, at);
        FV_UNROLL for (int i = 0; i < inputs; i++) {
            float *mover = movers[i] + at;
            const vec input = load(work->inputs[i] + at);
            vec moved = scaled ? splat(0) : load(mover);
            FV_UNROLL for (int j = 0; j < outputs; j++) {
                const vec step = splat(work->steps[i * SCORE_ROW + j]);
                moved = multiply_add(step, output[j], moved);
                change[j] = in_register(multiply_add(step, input, change[j]));
            }
            store(mover, scaled ? multiply_add(moved, splat(work->scales[i]), load(mover)) : moved);
        }
        FV_UNROLL for (int j = 0; j < outputs; j++)
            store(rows[j] + at, add(load(rows[j] + at), change[j]));
    }
}

FV_INLINE void skip_gram_update(workspace *work, int inputs, const int outputs, bool scaled) {
#define UPDATE(n) update(work, work->inputs, n, outputs, false)
    if (scaled) update(work, work->inputs, inputs, outputs, true);
    else WITH_CONSTANT_INPUTS(inputs, UPDATE)
#undef UPDATE
}

FV_INLINE void skip_gram_tile(workspace *work, const fv_model *model, const fv_tile *tile,
                              loss_sum *loss) {
    const int inputs = (int)tile->contexts;
    point_at_contexts(work, model, tile, 0, inputs);
#define SCORE(n) score(work, inputs, n)
    WITH_CONSTANT_OUTPUTS(tile->outputs, SCORE)
#undef SCORE
    scores_to_steps(work->steps, inputs, tile, loss);
#define UPDATE(n) skip_gram_update(work, inputs, n, model->input_scales != NULL)
    if (model->learn) WITH_CONSTANT_OUTPUTS(tile->outputs, UPDATE)
#undef UPDATE
}

/* hidden = kept * hidden + weight * (sum of the inputs) */
FV_INLINE void gather(const workspace *work, float *hidden, bool keep, float weight, const int inputs) {
    const int64_t width = work->width;
    for (int64_t at = 0; at < width; at += LANES) {
        vec sum = load(work->inputs[0] + at);
        FV_UNROLL for (int i = 1; i < inputs; i++) sum = add(sum, load(work->inputs[i] + at));
        store(hidden + at, multiply_add(sum, splat(weight), keep ? load(hidden + at) : splat(0)));
    }
}

FV_INLINE void scatter(const workspace *work, const float *change, float weight, const int inputs,
                       const bool scaled) {
    const int64_t width = work->width;
    for (int64_t at = 0; at < width; at += LANES) {
        const vec value = load(change + at);
        FV_UNROLL for (int i = 0; i < inputs; i++) {
            float *row = work->inputs[i] + at;
            store(row, multiply_add(value, splat(scaled ? weight * work->scales[i] : weight), load(row)));
        }
    }
}

/* As in word2vec.c and gensim, averaged contexts each take the whole gradient. As in gensim,
 * summed contexts share it. */
FV_INLINE void cbow_tile(workspace *work, const fv_model *model, const fv_tile *tile, float *hidden,
                         loss_sum *loss) {
    float *change = hidden + model->stride;
    const float share = 1.0f / (float)tile->contexts;
    for (int64_t first = 0; tile->opens && first < tile->contexts; first += FV_TILE_INPUTS) {
        const int inputs = (int)fv_min(FV_TILE_INPUTS, tile->contexts - first);
#define GATHER(n) \
    point_at_contexts(work, model, tile, first, n); \
    gather(work, hidden, first > 0, model->average_contexts ? share : 1, n)
        WITH_CONSTANT_INPUTS(inputs, GATHER)
#undef GATHER
    }
    if (tile->opens)
        for (int64_t at = 0; at < work->width; at += LANES) store(change + at, in_register(splat(0)));

    work->inputs[0] = hidden;
#define PREDICT(n) \
    score(work, 1, n); \
    scores_to_steps(work->steps, 1, tile, loss); \
    if (model->learn) update(work, &change, 1, n, false)
    WITH_CONSTANT_OUTPUTS(tile->outputs, PREDICT)
#undef PREDICT

    if (!tile->closes || !model->learn) return;
    const float weight = model->average_contexts ? 1 : share;
    for (int64_t first = 0; first < tile->contexts; first += FV_TILE_INPUTS) {
        const int inputs = (int)fv_min(FV_TILE_INPUTS, tile->contexts - first);
#define SCATTER(n) \
    point_at_contexts(work, model, tile, first, n); \
    scatter(work, change, weight, n, false)
        if (model->input_scales) {
            point_at_contexts(work, model, tile, first, inputs);
            scatter(work, change, weight, inputs, true);
        } else WITH_CONSTANT_INPUTS(inputs, SCATTER)
#undef SCATTER
    }
}

FV_INLINE double run_tiles(const fv_model *model, const fv_tile *tiles, int count, float *hidden,
                           const bool skip_gram) {
    workspace work = {.width = (model->dimensions + LANES - 1) / LANES * LANES};
    loss_sum loss = no_loss(0);
    for (const fv_tile *tile = tiles; tile < tiles + count; tile++) {
        work.outputs = tile->rows;
        work.upcoming = tile[FV_TILE_LOOKAHEAD].rows;
        if (skip_gram) skip_gram_tile(&work, model, tile, &loss);
        else cbow_tile(&work, model, tile, hidden, &loss);
    }
    return total_loss(loss);
}

double KERNEL(const fv_model *model, const fv_tile *tiles, int count, float *hidden) {
    return model->skip_gram ? run_tiles(model, tiles, count, hidden, true)
                            : run_tiles(model, tiles, count, hidden, false);
}
