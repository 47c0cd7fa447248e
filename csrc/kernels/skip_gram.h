/* Skip-gram: every context against every output, as three small matrix products. Part of tile.h.
 * An `inputs` of 0 means that their number is not a constant, and is read from the tile. */

/* The rows of a later tile that are prefetched while scoring, one for each block. They are
 * negatives that earlier windows have used, so they are near. */
enum { FIRST_NEAR_ROW = 1, NEAR_ROWS = 3 };

/* Score `count` inputs, one or two, against the outputs. */
FV_INLINE void score_block(workspace *work, const fv_tile *tile, int64_t first, const int count,
                           const int outputs, const bool fetches) {
    const int64_t width = work->width;
    const float *later = tile[FV_TILE_LOOKAHEAD].rows[fetches ? FIRST_NEAR_ROW + first / 2 : 0];
    const float *contexts[2], *rows[FV_TILE_OUTPUTS];
    score_sums sums;
    FV_UNROLL for (int i = 0; i < count; i++) contexts[i] = work->inputs[first + i];
    FV_UNROLL for (int j = 0; j < outputs; j++) rows[j] = tile->rows[j];
    clear_sums(&sums);
    int64_t at = 0;
    do {
        vec input[2];
        if (fetches) FV_PREFETCH_WRITE(later + at);
        FV_UNROLL for (int i = 0; i < count; i++) input[i] = load(contexts[i] + at);
        FV_UNROLL for (int j = 0; j < outputs; j++) {
            const vec output = load(rows[j] + at);
            FV_UNROLL for (int i = 0; i < count; i++) {
                vec *sum = sums.of + i * SCORE_ROW + j;
                *sum = accumulate(*sum, input[i], output);
            }
        }
    } while ((at += LANES) < width);
    store_scores(work->steps + first * SCORE_ROW, &sums, count);
}

FV_INLINE void score_pairs(workspace *work, const fv_tile *tile, const int inputs,
                           const int outputs) {
    const int64_t count = inputs ? inputs : tile->contexts;
    point_at_contexts(work, tile, 0, count);
    FV_UNROLL for (int first = 0; first + 2 <= inputs; first += 2)
        score_block(work, tile, first, 2, outputs, first / 2 < NEAR_ROWS);
    for (int64_t first = 0; !inputs && first + 2 <= count; first += 2)
        score_block(work, tile, first, 2, outputs, false);
    if (count % 2) score_block(work, tile, count - 1, 1, outputs, false);
}

/* A first term needs no zero to be added to, which would take up a register. */
FV_INLINE void add_product(vec *sum, vec a, vec b, const bool is_first) {
    *sum = is_first ? in_register(multiply(a, b)) : accumulate(*sum, a, b);
}

/* Move one vector of input i, and add its pull to the outputs' changes. The input's own change is
 * summed in two halves, since one long chain of additions would hold up the rest. */
FV_INLINE void update_input(const workspace *work, int64_t i, int64_t at, const vec *output,
                            vec *change, const int outputs, const bool is_first,
                            const bool scaled) {
    enum { HALF = FV_TILE_OUTPUTS / 2 };
    float *row = work->inputs[i] + at;
    const vec input = load(row);
    vec halves[2] = {input, input};
    FV_UNROLL for (int j = 0; j < outputs; j++) {
        FV_OPAQUE(work);
        const vec step = splat(work->steps[i * SCORE_ROW + j]);
        add_product(halves + j / HALF, step, output[j], j == HALF || (scaled && j == 0));
        add_product(change + j, step, input, is_first);
    }
    const vec moved = outputs > HALF ? add(halves[0], halves[1]) : halves[0];
    store(row, scaled ? multiply_add(moved, splat(work->scales[i]), input) : moved);
}

/* Move both sides in one pass. Each change is added to what is in memory just then, so a row
 * that stands twice in a tile receives both. */
FV_INLINE void update_pairs(const workspace *work, const fv_tile *tile, const int inputs,
                            const int outputs, const bool scaled) {
    const int64_t width = work->width, count = tile->contexts;
    const int fetched = inputs / 2 < NEAR_ROWS ? inputs / 2 : NEAR_ROWS;
    float *rows[FV_TILE_OUTPUTS];
    FV_UNROLL for (int j = 0; j < outputs; j++) rows[j] = tile->rows[j];
    for (int64_t at = 0; at < width; at += LANES) {
        vec output[FV_TILE_OUTPUTS], change[FV_TILE_OUTPUTS];
        FV_UNROLL for (int j = 0; j < outputs; j++) output[j] = load(rows[j] + at);
        prefetch_ahead(work, tile, at, 0, FIRST_NEAR_ROW);
        prefetch_ahead(work, tile, at, FIRST_NEAR_ROW + fetched, FV_TILE_FETCHES);
        update_input(work, 0, at, output, change, outputs, true, scaled);
        FV_UNROLL for (int i = 1; i < inputs; i++)
            update_input(work, i, at, output, change, outputs, false, scaled);
        for (int64_t i = 1; !inputs && i < count; i++)
            update_input(work, i, at, output, change, outputs, false, scaled);
        FV_UNROLL for (int j = 0; j < outputs; j++)
            store(rows[j] + at, add(load(rows[j] + at), change[j]));
    }
}

#define FOR_INPUTS(n) \
    TILE_STEP(score_##n##_inputs, score_pairs(work, tile, n, FV_TILE_OUTPUTS)) \
    TILE_STEP(find_steps_of_##n, scores_to_steps(work->steps, n, tile, &work->loss)) \
    TILE_STEP(update_##n##_inputs, update_pairs(work, tile, n, FV_TILE_OUTPUTS, false))
#define FOR_OUTPUTS(n) \
    TILE_STEP(score_##n##_outputs, score_pairs(work, tile, 0, n)) \
    TILE_STEP(update_##n##_outputs, update_pairs(work, tile, 0, n, false)) \
    TILE_STEP(update_##n##_outputs_scaled, update_pairs(work, tile, 0, n, true))
EACH_COUNT_OF_INPUTS(FOR_INPUTS)
EACH_COUNT_OF_OUTPUTS(FOR_OUTPUTS)

#define FULL(n) {score_##n##_inputs, find_steps_of_##n, update_##n##_inputs},
#define PARTIAL(n) {score_##n##_outputs, update_##n##_outputs, update_##n##_outputs_scaled},
static const struct { tile_step *score, *find_steps, *update; } by_inputs[] = {
    EACH_COUNT_OF_INPUTS(FULL)};
static const struct { tile_step *score, *update, *update_scaled; } by_outputs[] = {
    EACH_COUNT_OF_OUTPUTS(PARTIAL)};

FV_INLINE void skip_gram_tile(workspace *work, const fv_model *model, const fv_tile *tile) {
    const int64_t i = tile->contexts - 1, j = tile->outputs - 1;
    const bool is_full = tile->outputs == FV_TILE_OUTPUTS;
    (is_full ? by_inputs[i].score : by_outputs[j].score)(work, tile);
    by_inputs[i].find_steps(work, tile);
    if (!model->learn) return;
    if (work->scaled) {
        find_scales(work, model, tile, 0, tile->contexts);
        by_outputs[j].update_scaled(work, tile);
    } else {
        (is_full ? by_inputs[i].update : by_outputs[j].update)(work, tile);
    }
}
