/* The arithmetic of word2vec, written once over the primitives of the file in isa/ that includes
 * it. That file names the result by defining KERNEL. */
#include "kernels/logistic.h"

/* Code is made for each count, so that the loops over it unroll into registers. */
#define EACH_COUNT_OF_OUTPUTS(code) code(1) code(2) code(3) code(4) code(5) code(6)
#define EACH_COUNT_OF_INPUTS(code) \
    EACH_COUNT_OF_OUTPUTS(code) code(7) code(8) code(9) code(10) code(11) code(12)

/* Each step of each shape of tile is a function of its own. Some need all 16 of AVX2's registers,
 * which compilers deal out well only within a small function. */
#define TILE_STEP(name, body) \
    static FV_NOINLINE void name(workspace *work, const fv_tile *tile) { body; }

/* What one tile works on. */
typedef struct {
    loss_sum loss;
    float steps[FV_TILE_INPUTS * SCORE_ROW]; /* first scores, then rate times gradient */
    float *inputs[FV_TILE_INPUTS];
    float scales[FV_TILE_INPUTS]; /* of the inputs' updates, if `scaled` */
    bool scaled;
    int64_t width; /* the dimensions, rounded up to whole vectors */
    /* CBOW's two private rows, and the contexts' weight on the way in and on the way out. */
    float *hidden, *change;
    float weight_in, weight_out;
    bool resume; /* the hidden row already holds some contexts */
} workspace;

typedef void tile_step(workspace *work, const fv_tile *tile);

FV_INLINE const fv_survivor *context_of(const fv_tile *tile, int64_t i) {
    /* The sign bit is i >= centre, of which gcc would make a branch that is a coin toss. */
    return tile->window + i + ((uint64_t)(tile->centre - 1 - i) >> 63);
}

FV_INLINE void point_at_contexts(workspace *work, const fv_tile *tile, int64_t first,
                                 int64_t count) {
    for (int64_t i = 0; i < count; i++) work->inputs[i] = context_of(tile, first + i)->input;
}

FV_INLINE void find_scales(workspace *work, const fv_model *model, const fv_tile *tile,
                           int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        work->scales[i] = model->input_scales[context_of(tile, first + i)->word];
}

/* Called for each vector of a row, this prefetches a later tile's rows. One burst would fill the
 * miss queue and stall. The lines go from both ends inwards: in order, they would set off the
 * CPU's own prefetcher, which runs on into the next row and takes it from another core. */
FV_INLINE void prefetch_ahead(const workspace *work, const fv_tile *tile, int64_t at,
                              const int first, const int end) {
    const int64_t inwards = at >> 1 & -FV_LINE_FLOATS;
    const int64_t line = at & FV_LINE_FLOATS ? work->width - 1 - inwards : inwards;
    FV_UNROLL for (int j = first; j < end; j++)
        FV_PREFETCH_WRITE(tile[FV_TILE_LOOKAHEAD].rows[j] + line);
}

#include "kernels/cbow.h"
#include "kernels/skip_gram.h"

double KERNEL(const fv_model *model, const fv_tile *tiles, int count, float *hidden) {
    workspace work;
    work.width = (model->dimensions + LANES - 1) / LANES * LANES;
    work.loss = no_loss(0);
    work.scaled = model->input_scales != NULL;
    work.hidden = hidden;
    work.change = hidden + model->stride;
    for (const fv_tile *tile = tiles; tile < tiles + count; tile++) {
        if (model->skip_gram) skip_gram_tile(&work, model, tile);
        else cbow_tile(&work, model, tile);
        /* Each factor is at most 2, a tile adds at most 24, and float32 ends at 2^128. */
        if (work.loss.factors > 100) work.loss = no_loss(total_loss(work.loss));
    }
    return total_loss(work.loss);
}
