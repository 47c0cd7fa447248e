/* Everything in word2vec but the arithmetic: subsampling, windows, negatives and tree paths. */
#include <stdlib.h>
#include <string.h>

#include "kernels/draws.h"
#include "kernels/hot_rows.h"

enum {
    BATCH_TILES = 64,
    IDS_A_HOT_ROW = 32, /* a small chunk does not repay copying many rows */
};

_Static_assert(1 + REUSES <= FV_TILE_OUTPUTS, "add_usual_outputs fills one tile");

#define LEAST_LOAD 1e-12f /* marks a row as changed */
#define LEAST_GROWN_CURVATURE 0.005f
/* A hot row's change lands after those of all other threads, which makes overshoot likelier. */
#define MARGIN_FOR_DELAY 2.0f

typedef struct {
    fv_model model;
    fv_chunk chunk;
    fv_kernel *kernel;
    fv_totals totals;
    hot_rows inputs, outputs, nodes;
    negative_pool pool;
    bool has_usual_tiles;
    fv_survivor *kept; /* (capacity) */
    int64_t survivors, capacity;
    float *hidden;
    fv_tile *next_tile, tiles[BATCH_TILES + FV_TILE_LOOKAHEAD];
} planner;

/* Run all but the last `held_back` tiles, whose rows are then on their way. */
static void run_tiles(planner *plan, int held_back) {
    const int count = (int)(plan->next_tile - plan->tiles) - held_back;
    if (count <= 0) return;
    for (int i = held_back; i < FV_TILE_LOOKAHEAD; i++)
        plan->tiles[count + i] = plan->next_tile[-1];
    if (!*plan->model.stop)
        plan->totals.loss += plan->kernel(&plan->model, plan->tiles, count, plan->hidden);
    merge_due_rows(&plan->inputs);
    merge_due_rows(&plan->outputs);
    merge_due_rows(&plan->nodes);
    memmove(plan->tiles, plan->tiles + count, (size_t)held_back * sizeof(fv_tile));
    plan->next_tile = plan->tiles + held_back;
}

/* Some contexts of one centre, and the tile that is being filled with their outputs. */
typedef struct {
    const fv_survivor *window;
    int64_t contexts, centre;
    float rate;
    float *entering; /* an input row that a later window will need */
    fv_tile *tile;
    int64_t outputs;
    unsigned labels;
} group;

FV_INLINE void open_tile(planner *plan, group *group, bool first) {
    if (FV_RARELY((plan->next_tile == plan->tiles + BATCH_TILES) | plan->inputs.overdue |
                  plan->outputs.overdue | plan->nodes.overdue))
        run_tiles(plan, FV_TILE_LOOKAHEAD);
    fv_tile *tile = group->tile = plan->next_tile++;
    tile->rows[FV_TILE_OUTPUTS] = group->entering;
    tile->window = group->window;
    tile->contexts = group->contexts;
    tile->centre = group->centre;
    tile->rate = group->rate;
    tile->opens = first;
    group->outputs = group->labels = 0;
}

FV_INLINE void close_tile(planner *plan, group *group, bool last) {
    group->tile->outputs = (uint8_t)group->outputs;
    group->tile->labels = (uint8_t)group->labels;
    group->tile->closes = last;
    plan->totals.predictions += group->outputs * (plan->model.skip_gram ? group->contexts : 1);
}

/* How hard some contexts pull an output, against a single one. */
FV_INLINE float output_load(const fv_model *model, int64_t contexts) {
    const float count = (float)contexts;
    return model->skip_gram ? count : model->average_contexts ? 1 : count * count;
}

FV_INLINE void add_output(planner *plan, group *group, hot_rows *table, int64_t row,
                          unsigned label, float weight) {
    if (FV_RARELY(group->outputs == FV_TILE_OUTPUTS)) {
        close_tile(plan, group, false);
        open_tile(plan, group, false);
    }
    group->labels |= label << group->outputs;
    group->tile->rows[group->outputs++] = row_of(table, row);
    if (FV_RARELY(table->loads))
        table->loads[row] += weight * group->rate * output_load(&plan->model, group->contexts);
}

FV_INLINE void add_true_output(planner *plan, group *group, hot_rows *table, int64_t row,
                               unsigned label) {
    add_output(plan, group, table, row, label, FV_TRUE_WEIGHT);
    count_uses(table, row, 1);
}

/* By default, a tile is the target and one stream's negatives, whose rows are already found. */
FV_INLINE void add_usual_outputs(planner *plan, group *group, int32_t target, int64_t at) {
    const int64_t in_pool = at - plan->pool.begin;
    float **rows = group->tile->rows, *const *negatives = plan->pool.rows + in_pool;
    const float *target_row = rows[group->outputs++] = row_of(&plan->outputs, target);
    group->labels = 1;
    FV_UNROLL for (int i = 0; i < REUSES; i++) {
        float *row = rows[group->outputs] = negatives[i * REUSE_GAP];
        group->outputs += row != target_row;
    }
    count_uses(&plan->outputs, target, 1);
    count_uses(&plan->outputs, plan->pool.words[in_pool], REUSES);
}

FV_INLINE void add_negatives(planner *plan, group *group, int32_t target, int64_t at,
                             int64_t first_slot) {
    const negative_pool *pool = &plan->pool;
    const int64_t end = first_slot + plan->model.negatives, in_pool = at - pool->begin;
    for (int64_t slot = first_slot, uncounted = slot; slot < end; slot++) {
        const int32_t word = slot < pool->slots
                                 ? pool->words[pool->places[slot] + in_pool]
                                 : draw_negative(&plan->model, &plan->chunk, slot, at);
        if (!FV_RARELY(word == target)) add_output(plan, group, &plan->outputs, word, 0, 1);
        if (FV_RARELY(slot == uncounted)) {
            uncounted = fv_min(slot + REUSES, end);
            count_uses(&plan->outputs, word, uncounted - slot);
        }
    }
}

FV_INLINE void plan_outputs(planner *plan, group *group, int32_t target, int64_t at,
                            int64_t first_slot) {
    const fv_model *model = &plan->model;
    open_tile(plan, group, true);
    if (plan->has_usual_tiles && !first_slot) {
        add_usual_outputs(plan, group, target, at);
        close_tile(plan, group, true);
        return;
    }
    if (model->node_vectors) {
        const int64_t end = model->path_starts[target + 1];
        for (int64_t i = model->path_starts[target]; i < end; i++)
            add_true_output(plan, group, &plan->nodes, model->path_steps[i] / 2,
                            model->path_steps[i] % 2);
    }
    if (model->negatives) {
        add_true_output(plan, group, &plan->outputs, target, 1);
        add_negatives(plan, group, target, at, first_slot);
    }
    if (group->outputs) close_tile(plan, group, true);
    else plan->next_tile--; /* the tree of one word has no node */
}

/* Plan the window around kept[centre], within the line kept[line_begin:line_end]. */
FV_INLINE void plan_window(planner *plan, int64_t centre, int64_t line_begin, int64_t line_end,
                           float rate) {
    const fv_model *model = &plan->model;
    const int64_t at = plan->kept[centre].at;
    const int32_t word = plan->kept[centre].word;
    const reach reach = reach_of(model, plan->kept + centre);
    const int64_t first = fv_max(line_begin, centre - reach.behind);
    const int64_t contexts = fv_min(line_end, centre + reach.ahead + 1) - first - 1;
    const int64_t entering = fv_min(centre + model->window, plan->survivors - 1);
    group group = {.rate = rate, .entering = plan->kept[entering].input};
    /* A word is a context in about as many windows as it has contexts. */
    count_uses(&plan->inputs, word, fv_min(contexts, model->merge_after));
    if (FV_RARELY(plan->inputs.loads))
        plan->inputs.loads[word] += rate * (float)(contexts * fv_outputs_weight(model, word));
    plan->totals.examples += model->skip_gram ? contexts : contexts > 0;

    /* A wide skip-gram window is split, each part with its own negatives, so that no output row
     * takes the sum of more than FV_TILE_INPUTS steps at once. */
    const int64_t most = model->skip_gram ? FV_TILE_INPUTS : contexts;
    for (int64_t done = 0, slot = 0; done < contexts; done += most, slot += model->negatives) {
        group.window = plan->kept + first + done;
        group.contexts = fv_min(most, contexts - done);
        group.centre = centre - first - done;
        plan_outputs(plan, &group, word, at, slot);
    }
}

/* Walk from `at` until a whole window of survivors is passed, or the line or the ids end. */
static int64_t window_edge(const planner *plan, int64_t at, int direction) {
    const fv_chunk *chunk = &plan->chunk;
    int64_t found = 0;
    while (found < plan->model.window && chunk->ids[at] != FV_LINE_END && at + direction >= 0 &&
           at + direction < chunk->size)
        found += survives(&plan->model, chunk, at += direction);
    return at;
}

static FV_NOINLINE fv_status subsample(planner *plan, int64_t begin, int64_t end) {
    if (end - begin > plan->capacity) {
        free(plan->kept);
        plan->capacity = 2 * (end - begin);
        plan->kept = malloc((size_t)plan->capacity * sizeof *plan->kept);
        if (!plan->kept) return FV_NO_MEMORY;
    }
    /* The copies show the compiler that no store changes them. */
    const fv_model model = plan->model;
    const fv_chunk chunk = plan->chunk;
    const hot_rows inputs = plan->inputs;
    fv_survivor *kept = plan->kept;
    for (int64_t at = begin; at < end; at++) {
        const int32_t id = chunk.ids[at];
        if (id >= model.words) return FV_BAD_INDEX;
        const bool is_kept = survives(&model, &chunk, at) | (id == FV_LINE_END);
        *kept = (fv_survivor){row_of(&inputs, fv_max(id, 0)), at, id, reach_bits(&chunk, at)};
        kept += is_kept;
    }
    plan->survivors = kept - plan->kept;
    /* Contexts outside the chunk move too, and are never centres here. */
    while (inputs.loads && kept > plan->kept)
        if ((--kept)->word >= 0) inputs.loads[kept->word] += LEAST_LOAD;
    return FV_OK;
}

/* Train on the centres in ids[begin:end]. */
static FV_NOINLINE fv_status train_batch(planner *plan, int64_t begin, int64_t end) {
    const fv_chunk *chunk = &plan->chunk;
    int tokens = 0;
    for (int64_t at = begin; at < end; at++) tokens += chunk->ids[at] != FV_LINE_END;
    plan->totals.tokens += tokens;
    while (begin < end && !survives(&plan->model, chunk, begin)) begin++;
    if (begin == end) return FV_OK;
    const fv_status status =
        subsample(plan, window_edge(plan, begin, -1), window_edge(plan, end - 1, +1) + 1);
    if (status != FV_OK) return status;

    fill_pool(&plan->pool, plan->model, *chunk, plan->outputs, begin, end);

    const double slope =
        (chunk->end_rate - chunk->begin_rate) / (double)(chunk->end - chunk->begin);
    for (int64_t line = 0, line_end = 0; line < plan->survivors; line = ++line_end) {
        while (line_end < plan->survivors && plan->kept[line_end].word != FV_LINE_END) line_end++;
        for (int64_t centre = line; centre < line_end && !*plan->model.stop; centre++) {
            const int64_t at = plan->kept[centre].at;
            if (at < begin || at >= end) continue;
            const double rate = chunk->begin_rate + slope * (double)(at - chunk->begin);
            plan_window(plan, centre, line, line_end, (float)rate);
            plan->totals.trained++;
        }
    }
    run_tiles(plan, 0);
    return FV_OK;
}

/* Have the hot rows' merges damped, by two curvatures that this writes. Return false if the rows
 * are still near zero: their curvature will soon be far above what can be measured now. */
static bool damp_hot_rows(planner *plan, float *curvatures) {
    const fv_model *model = &plan->model;
    float *of_outputs = curvatures + (FV_DIRECTIONS + 1) * model->stride;
    fv_measure_curvature(model, false, curvatures);
    fv_measure_curvature(model, true, of_outputs);
    const float rate = MARGIN_FOR_DELAY * (float)plan->chunk.begin_rate;
    const float load = rate * output_load(model, mean_contexts(model));
    const int32_t median_word = model->typical_words[FV_TYPICAL_WORDS / 2];
    const float outputs = (float)(model->negatives + 1);
    plan->inputs.curvature = curvatures;
    plan->inputs.load_a_use = rate * (float)fv_outputs_weight(model, median_word);
    plan->outputs.curvature = plan->nodes.curvature = of_outputs;
    plan->outputs.load_a_use = load * (outputs + FV_TRUE_WEIGHT - 1) / outputs;
    plan->nodes.load_a_use = load * FV_TRUE_WEIGHT;
    return of_outputs[FV_DIRECTIONS * model->stride + 1] > LEAST_GROWN_CURVATURE;
}

/* Allocate one block for the hidden rows, the hot rows and the pool, and return it. */
static void *open_scratch(planner *plan) {
    enum { LINE_BYTES = FV_LINE_FLOATS * sizeof(float) };
    const fv_model *model = &plan->model;
    const int64_t worth_copying = (plan->chunk.end - plan->chunk.begin) / IDS_A_HOT_ROW;
    const int64_t hot = fv_min(fv_min(model->hot_rows, model->words), worth_copying);
    const size_t copy_size = hot_rows_size(hot, model->stride);
    const bool is_damped = hot && model->hot_copies > 2;
    const size_t rows = 2 + (is_damped ? 2 * (FV_DIRECTIONS + 1) : 0);
    const size_t floats = rows * (size_t)model->stride + 3 * copy_size;
    char *scratch = malloc(LINE_BYTES + floats * sizeof(float) + pool_bytes(model));
    if (!scratch) return NULL;

    plan->hidden = (float *)(scratch + (0 - (uintptr_t)scratch) % LINE_BYTES);
    float *copies = plan->hidden + rows * (size_t)model->stride;
    plan->inputs = open_hot_rows(model->input_vectors, hot, model, copies);
    plan->outputs = open_hot_rows(model->output_vectors, hot, model, copies + copy_size);
    plan->nodes = open_hot_rows(model->node_vectors, hot, model, copies + 2 * copy_size);
    if (is_damped && !damp_hot_rows(plan, plan->hidden + 2 * model->stride))
        plan->inputs.count = plan->outputs.count = plan->nodes.count = 0;
    plan->inputs.loads = model->input_loads;
    plan->outputs.loads = model->output_loads;
    plan->nodes.loads = model->node_loads;
    open_pool(&plan->pool, model, plan->hidden + floats);
    plan->has_usual_tiles = model->negatives == REUSES && model->reuse_negatives &&
                            !model->node_vectors && !model->output_loads;
    /* A tile's unused places are prefetched too, so they must always hold some row. */
    for (int i = 0; i < BATCH_TILES; i++)
        for (int j = 0; j < FV_TILE_OUTPUTS; j++) plan->tiles[i].rows[j] = plan->hidden;
    plan->next_tile = plan->tiles;
    return scratch;
}

fv_status fv_train_chunk(const fv_model *model, const fv_chunk *chunk, fv_kernel *kernel,
                         fv_totals *totals) {
    planner plan = {.model = *model, .chunk = *chunk, .kernel = kernel};
    void *scratch = open_scratch(&plan);
    if (!scratch) return FV_NO_MEMORY;
    fv_status status = FV_OK;
    for (int64_t at = chunk->begin; at < chunk->end && !*model->stop; at += BATCH_IDS) {
        status = train_batch(&plan, at, fv_min(at + BATCH_IDS, chunk->end));
        if (status != FV_OK) break;
    }
    *totals = plan.totals;
    close_hot_rows(&plan.inputs);
    close_hot_rows(&plan.outputs);
    close_hot_rows(&plan.nodes);
    free(plan.kept);
    free(scratch);
    return status;
}
