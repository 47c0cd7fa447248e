/* Skip-gram: every context against every output, as three small matrix products. Part of tile.h. */

/* Score `count` inputs, one or two, against the outputs. */
FV_INLINE void score_block(workspace *work, const fv_tile *tile, int first, const int count,
                           const int outputs) {
    vec sums[2][FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < FV_TILE_OUTPUTS; j++) sums[0][j] = sums[1][j] = splat(0);
    int64_t at = 0;
    do {
        vec input[2];
        FV_UNROLL for (int i = 0; i < count; i++) input[i] = load(work->inputs[first + i] + at);
        FV_UNROLL for (int j = 0; j < outputs; j++) {
            const vec output = in_register(load(tile->rows[j] + at));
            FV_UNROLL for (int i = 0; i < count; i++)
                sums[i][j] = multiply_add(input[i], output, sums[i][j]);
        }
    } while ((at += LANES) < work->width);
    FV_UNROLL for (int i = 0; i < count; i++)
        store_6_sums(work->steps + (first + i) * SCORE_ROW, sums[i]);
}

FV_INLINE void score_pairs(workspace *work, const fv_tile *tile, int inputs, const int outputs) {
    int first = 0;
    for (; first + 2 <= inputs; first += 2) score_block(work, tile, first, 2, outputs);
    if (first < inputs) score_block(work, tile, first, 1, outputs);
}

/* Move both sides in one pass. Each change is added to what is in memory just then, so a row
 * that stands twice in a tile receives both. */
FV_INLINE void update_pairs(const workspace *work, const fv_tile *tile, const int inputs,
                            const int outputs, const bool scaled) {
    const int64_t width = work->width;
    float *rows[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < outputs; j++) rows[j] = tile->rows[j];
    for (int64_t at = 0; at < width; at += LANES) {
        vec output[FV_TILE_OUTPUTS], change[FV_TILE_OUTPUTS];
        FV_UNROLL for (int j = 0; j < outputs; j++) {
            output[j] = load(rows[j] + at);
            change[j] = splat(0);
        }
        FV_UNROLL for (int i = 0; i < inputs; i++) {
            float *row = work->inputs[i] + at;
            const vec input = load(row);
            vec moved = scaled ? splat(0) : input;
            FV_UNROLL for (int j = 0; j < outputs; j++) {
                FV_OPAQUE(work);
                const vec step = splat(work->steps[i * SCORE_ROW + j]);
                moved = in_register(multiply_add(step, output[j], moved));
                change[j] = in_register(multiply_add(step, input, change[j]));
            }
            store(row, scaled ? multiply_add(moved, splat(work->scales[i]), input) : moved);
        }
        FV_UNROLL for (int j = 0; j < outputs; j++)
            store(rows[j] + at, add(load(rows[j] + at), change[j]));
    }
}

FV_INLINE void update_any_pairs(const workspace *work, const fv_tile *tile, int inputs,
                                const int outputs, bool scaled) {
#define UPDATE(n) update_pairs(work, tile, n, outputs, false)
    if (scaled) update_pairs(work, tile, inputs, outputs, true);
    else WITH_CONSTANT_INPUTS(inputs, UPDATE)
#undef UPDATE
}

FV_INLINE void skip_gram_tile(workspace *work, const fv_model *model, const fv_tile *tile,
                              loss_sum *loss) {
    const int inputs = (int)tile->contexts;
    const bool scaled = model->input_scales != NULL;
    point_at_contexts(work, model, tile, 0, inputs, scaled);
#define SCORE(n) score_pairs(work, tile, inputs, n)
    WITH_CONSTANT_OUTPUTS(tile->outputs, SCORE)
#undef SCORE
    find_steps(work, tile, inputs, loss);
#define UPDATE(n) update_any_pairs(work, tile, inputs, n, scaled)
    if (model->learn) WITH_CONSTANT_OUTPUTS(tile->outputs, UPDATE)
#undef UPDATE
}
