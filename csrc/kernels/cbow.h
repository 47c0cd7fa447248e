/* CBOW: the mean or sum of the contexts against every output. Part of tile.h. */

/* One window's private rows. As in word2vec.c and gensim, averaged contexts each take the whole
 * gradient. As in gensim, summed contexts share it. */
typedef struct {
    float *hidden, *change;
    float weight_in, weight_out;
} window_rows;

/* Add `inputs` contexts to the hidden row, then score it against `outputs` rows. */
FV_INLINE void forward(workspace *work, const fv_tile *tile, window_rows window, const bool resume,
                       const int inputs, const int outputs) {
    const int64_t width = work->width;
    vec sums[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < FV_TILE_OUTPUTS; j++) sums[j] = splat(0);
    for (int64_t at = 0; at < width; at += LANES) {
        vec hidden = resume ? load(window.hidden + at) : splat(0);
        if (inputs) {
            vec sum = load(work->inputs[0] + at);
            FV_UNROLL for (int i = 1; i < inputs; i++) sum = add(sum, load(work->inputs[i] + at));
            hidden = multiply_add(sum, splat(window.weight_in), hidden);
            store(window.hidden + at, hidden);
        }
        FV_UNROLL for (int j = 0; j < outputs; j++)
            sums[j] = multiply_add(hidden, load(tile->rows[j] + at), sums[j]);
    }
    if (outputs) store_6_sums(work->steps, sums);
}

/* Move `outputs` rows, adding up the hidden row's change. Then give that to `inputs` contexts, or
 * keep it if there are none. */
FV_INLINE void backward(const workspace *work, const fv_tile *tile, window_rows window,
                        const bool resume, const int inputs, const int outputs, const bool scaled) {
    const int64_t width = work->width;
    vec steps[FV_TILE_OUTPUTS];
    float *rows[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < outputs; j++) {
        steps[j] = splat(work->steps[j]);
        rows[j] = tile->rows[j];
    }
    for (int64_t at = 0; at < width; at += LANES) {
        const vec hidden = load(window.hidden + at);
        vec change = resume ? load(window.change + at) : splat(0);
        FV_UNROLL for (int j = 0; j < outputs; j++) {
            const vec output = load(rows[j] + at);
            change = multiply_add(steps[j], output, change);
            store(rows[j] + at, multiply_add(steps[j], hidden, output));
        }
        if (!inputs) store(window.change + at, change);
        FV_UNROLL for (int i = 0; i < inputs; i++) {
            const vec weight =
                splat(scaled ? window.weight_out * work->scales[i] : window.weight_out);
            store(work->inputs[i] + at, multiply_add(change, weight, load(work->inputs[i] + at)));
        }
    }
}

FV_INLINE void cbow_tile(workspace *work, const fv_model *model, const fv_tile *tile, float *hidden,
                         loss_sum *loss) {
    const float share = 1.0f / (float)tile->contexts;
    const window_rows window = {hidden, hidden + model->stride, model->average_contexts ? share : 1,
                                model->average_contexts ? 1 : share};
    const bool scaled = model->input_scales != NULL;

    /* The usual window is one full tile, and takes two passes. */
    if (tile->opens && tile->closes && tile->outputs == FV_TILE_OUTPUTS &&
        tile->contexts <= FV_TILE_INPUTS && model->learn && !scaled) {
#define WHOLE_WINDOW(n) \
    point_at_contexts(work, model, tile, 0, n, false); \
    forward(work, tile, window, false, n, FV_TILE_OUTPUTS); \
    find_steps(work, tile, 1, loss); \
    backward(work, tile, window, false, n, FV_TILE_OUTPUTS, false)
        WITH_CONSTANT_INPUTS(tile->contexts, WHOLE_WINDOW)
#undef WHOLE_WINDOW
        return;
    }

    for (int64_t first = 0; tile->opens && first < tile->contexts; first += FV_TILE_INPUTS) {
#define GATHER(n) \
    point_at_contexts(work, model, tile, first, n, false); \
    forward(work, tile, window, first > 0, n, 0)
        WITH_CONSTANT_INPUTS(fv_min(FV_TILE_INPUTS, tile->contexts - first), GATHER)
#undef GATHER
    }
#define PREDICT(n) \
    forward(work, tile, window, true, 0, n); \
    find_steps(work, tile, 1, loss); \
    if (model->learn) backward(work, tile, window, !tile->opens, 0, n, false)
    WITH_CONSTANT_OUTPUTS(tile->outputs, PREDICT)
#undef PREDICT
    if (!tile->closes || !model->learn) return;
    for (int64_t first = 0; first < tile->contexts; first += FV_TILE_INPUTS) {
        const int inputs = (int)fv_min(FV_TILE_INPUTS, tile->contexts - first);
#define SCATTER(n) \
    point_at_contexts(work, model, tile, first, n, scaled); \
    backward(work, tile, window, true, n, 0, scaled)
        if (scaled) { SCATTER(inputs); }
        else WITH_CONSTANT_INPUTS(inputs, SCATTER)
#undef SCATTER
    }
}
