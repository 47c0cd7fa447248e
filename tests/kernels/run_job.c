/* Runs VARIANT on one job, for variants that this machine's Python cannot load.
 * The trained tables and the totals go to standard output. */
#include "arrays.h"
#include "kernels/word2vec.h"

fv_kernel VARIANT;

int main(void) {
    static const int32_t stop = 0;
    const int64_t *number = read_array();
    const double *rates = read_array();
    fv_model model = {.stop = &stop};
    fv_chunk chunk = {.begin_rate = rates[0], .end_rate = rates[1]};
    int64_t *integers[] = {&model.words, &model.stride, &chunk.size, &model.runs,
                           &model.dimensions, &model.window, &model.negatives, &model.hot_rows,
                           &model.merge_after, &chunk.begin, &chunk.end, &chunk.position};
    bool *flags[] = {&model.skip_gram, &model.shrink_windows, &model.average_contexts,
                     &model.reuse_negatives, &model.learn};
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) *integers[i] = *number++;
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) *flags[i] = *number++;
    chunk.seed = (uint64_t)*number;

    float *tables[3];
    for (int i = 0; i < 3; i++) tables[i] = read_array();
    model.input_vectors = tables[0];
    model.output_vectors = tables[1] ? tables[1] : tables[0];
    model.node_vectors = tables[2];
    model.input_scales = read_array();
    model.keep_up_to = read_array();
    model.thresholds = model.words;
    model.noise = read_array();
    model.path_starts = read_array();
    model.path_steps = read_array();
    chunk.ids = read_array();

    fv_totals totals;
    if (fv_train_chunk(&model, &chunk, VARIANT, &totals) != FV_OK) return 1;
    fwrite(&totals, sizeof totals, 1, stdout);
    for (int i = 0; i < 3; i++)
        if (tables[i])
            fwrite(tables[i], sizeof(float), (size_t)(model.words * model.stride), stdout);
    return 0;
}
