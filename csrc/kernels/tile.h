/* The arithmetic of word2vec, written once over the primitives of the file in isa/ that includes
 * it. That file names the result by defining KERNEL. */
#include "kernels/logistic.h"

/* Runs step(n) with n a constant, so that the loops over n unroll into registers. */
#define CASE(n, step) case n: step(n); break;
#define CASES_TO_6(step) \
    CASE(1, step) CASE(2, step) CASE(3, step) CASE(4, step) CASE(5, step) CASE(6, step)
#define WITH_CONSTANT_OUTPUTS(n, step) switch (n) { CASES_TO_6(step) }
#define WITH_CONSTANT_INPUTS(n, step) \
    switch (n) { CASES_TO_6(step) CASE(7, step) CASE(8, step) CASE(9, step) CASE(10, step) }

/* What one tile works on. */
typedef struct {
    float steps[FV_TILE_INPUTS * SCORE_ROW]; /* first scores, then rate times gradient */
    float *inputs[FV_TILE_INPUTS];
    float scales[FV_TILE_INPUTS]; /* of the inputs' updates, if the model has input_scales */
    int64_t width;                /* the dimensions, rounded up to whole vectors */
} workspace;

FV_INLINE void point_at_contexts(workspace *work, const fv_model *model, const fv_tile *tile,
                                 int64_t first, int count, const bool scaled) {
    for (int i = 0; i < count; i++) {
        const fv_survivor *context = tile->window + first + i + (first + i >= tile->centre);
        work->inputs[i] = context->input;
        if (scaled) work->scales[i] = model->input_scales[context->word];
    }
}

/* Prefetch some of a later tile's rows. One burst of them all would fill the miss queue and
 * stall, so a tile issues half before its scores and half while its sigmoid is under way. */
FV_INLINE void prefetch_rows(const workspace *work, const fv_tile *tile, const int first,
                             const int end) {
    for (int64_t at = 0; at < work->width; at += FV_LINE_FLOATS)
        FV_UNROLL for (int i = first; i < end; i++)
            FV_PREFETCH_WRITE(tile[FV_TILE_LOOKAHEAD].rows[i] + at);
}

FV_INLINE void find_steps(workspace *work, const fv_tile *tile, int inputs, loss_sum *loss) {
    prefetch_rows(work, tile, FV_TILE_FETCHES / 2, FV_TILE_FETCHES);
    scores_to_steps(work->steps, inputs, tile, loss);
}

#include "kernels/cbow.h"
#include "kernels/skip_gram.h"

FV_INLINE double run_tiles(const fv_model *model, const fv_tile *tiles, int count, float *hidden,
                           const bool skip_gram) {
    workspace work = {.width = (model->dimensions + LANES - 1) / LANES * LANES};
    loss_sum loss = no_loss(0);
    for (const fv_tile *tile = tiles; tile < tiles + count; tile++) {
        prefetch_rows(&work, tile, 0, FV_TILE_FETCHES / 2);
        if (skip_gram) skip_gram_tile(&work, model, tile, &loss);
        else cbow_tile(&work, model, tile, hidden, &loss);
    }
    return total_loss(loss);
}

double KERNEL(const fv_model *model, const fv_tile *tiles, int count, float *hidden) {
    return model->skip_gram ? run_tiles(model, tiles, count, hidden, true)
                            : run_tiles(model, tiles, count, hidden, false);
}
