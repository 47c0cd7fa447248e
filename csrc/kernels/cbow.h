/* CBOW: the mean or sum of the contexts against every output. Part of tile.h. */

/* Add `inputs` contexts to the hidden row, then score it against `outputs` rows. */
FV_INLINE void forward(workspace *work, const fv_tile *tile, const bool resume, const int inputs,
                       const int outputs) {
    const int64_t width = work->width;
    const vec weight = splat(work->weight_in);
    float *hidden_row = work->hidden;
    const float *contexts[FV_TILE_INPUTS], *rows[FV_TILE_OUTPUTS];
    score_sums sums;
    FV_UNROLL for (int i = 0; i < inputs; i++) contexts[i] = work->inputs[i];
    FV_UNROLL for (int j = 0; j < outputs; j++) rows[j] = tile->rows[j];
    clear_sums(&sums);
    for (int64_t at = 0; at < width; at += LANES) {
        vec hidden = resume ? load(hidden_row + at) : splat(0);
        if (inputs) {
            vec sum = load(contexts[0] + at);
            FV_UNROLL for (int i = 1; i < inputs; i++) sum = add(sum, load(contexts[i] + at));
            hidden = multiply_add(sum, weight, hidden);
            store(hidden_row + at, hidden);
        }
        FV_UNROLL for (int j = 0; j < outputs; j++)
            sums.of[j] = multiply_add(hidden, load(rows[j] + at), sums.of[j]);
    }
    if (!outputs) return;
    store_scores(work->steps, &sums, 1);
    scores_to_steps(work->steps, 1, tile, &work->loss);
}

/* Move `outputs` rows, adding up the hidden row's change. Then give that to `inputs` contexts, or
 * keep it if there are none. */
FV_INLINE void backward(const workspace *work, const fv_tile *tile, const bool resume,
                        const int inputs, const int outputs, const bool scaled) {
    const int64_t width = work->width;
    const vec weight = splat(work->weight_out);
    float *hidden_row = work->hidden, *change_row = work->change, *rows[FV_TILE_OUTPUTS];
    vec steps[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < outputs; j++) {
        steps[j] = splat(work->steps[j]);
        rows[j] = tile->rows[j];
    }
    for (int64_t at = 0; at < width; at += LANES) {
        if (outputs) prefetch_ahead(work, tile, at, 0, FV_TILE_FETCHES);
        const vec hidden = load(hidden_row + at);
        vec change = resume ? load(change_row + at) : splat(0);
        FV_UNROLL for (int j = 0; j < outputs; j++) {
            const vec output = in_register(load(rows[j] + at));
            change = multiply_add(steps[j], output, change);
            store(rows[j] + at, multiply_add(steps[j], hidden, output));
        }
        if (!inputs) store(change_row + at, change);
        change = multiply(change, weight);
        FV_UNROLL for (int i = 0; i < inputs; i++) {
            float *row = work->inputs[i] + at;
            store(row, add(scaled ? multiply(change, splat(work->scales[i])) : change, load(row)));
        }
    }
}

#define CBOW_STEPS_FOR_INPUTS(n) \
    TILE_STEP(whole_window_of_##n, point_at_contexts(work, tile, 0, n); \
              forward(work, tile, false, n, FV_TILE_OUTPUTS); \
              backward(work, tile, false, n, FV_TILE_OUTPUTS, false)) \
    TILE_STEP(gather_##n, forward(work, tile, work->resume, n, 0)) \
    TILE_STEP(scatter_##n, backward(work, tile, true, n, 0, work->scaled))
#define CBOW_STEPS_FOR_OUTPUTS(n) \
    TILE_STEP(predict_##n, forward(work, tile, true, 0, n)) \
    TILE_STEP(correct_##n, backward(work, tile, !tile->opens, 0, n, false))
EACH_COUNT_OF_INPUTS(CBOW_STEPS_FOR_INPUTS)
EACH_COUNT_OF_OUTPUTS(CBOW_STEPS_FOR_OUTPUTS)

#define CONTEXT_STEPS(n) {whole_window_of_##n, gather_##n, scatter_##n},
#define OUTPUT_STEPS(n) {predict_##n, correct_##n},
static const struct { tile_step *whole_window, *gather, *scatter; } for_contexts[] = {
    EACH_COUNT_OF_INPUTS(CONTEXT_STEPS)};
static const struct { tile_step *predict, *correct; } for_outputs[] = {
    EACH_COUNT_OF_OUTPUTS(OUTPUT_STEPS)};

FV_INLINE void cbow_tile(workspace *work, const fv_model *model, const fv_tile *tile) {
    /* As in word2vec.c and gensim, averaged contexts each take the whole gradient. As in gensim,
     * summed contexts share it. */
    const float share = 1.0f / (float)tile->contexts;
    work->weight_in = model->average_contexts ? share : 1;
    work->weight_out = model->average_contexts ? 1 : share;

    /* The usual window is one full tile, and takes two passes. */
    if (tile->opens && tile->closes && tile->outputs == FV_TILE_OUTPUTS &&
        tile->contexts <= FV_TILE_INPUTS && model->learn && !work->scaled) {
        for_contexts[tile->contexts - 1].whole_window(work, tile);
        return;
    }

    for (int64_t first = 0; tile->opens && first < tile->contexts; first += FV_TILE_INPUTS) {
        const int64_t count = fv_min(FV_TILE_INPUTS, tile->contexts - first);
        point_at_contexts(work, tile, first, count);
        work->resume = first > 0;
        for_contexts[count - 1].gather(work, tile);
    }
    for_outputs[tile->outputs - 1].predict(work, tile);
    if (!model->learn) return;
    for_outputs[tile->outputs - 1].correct(work, tile);
    for (int64_t first = 0; tile->closes && first < tile->contexts; first += FV_TILE_INPUTS) {
        const int64_t count = fv_min(FV_TILE_INPUTS, tile->contexts - first);
        point_at_contexts(work, tile, first, count);
        if (work->scaled) find_scales(work, model, tile, first, count);
        for_contexts[count - 1].scatter(work, tile);
    }
}
