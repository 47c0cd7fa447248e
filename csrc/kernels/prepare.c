#include "kernels/prepare.h"

#include <string.h>

int64_t fv_find_noise_runs(const double *weights, int64_t words, fv_noise_run *runs) {
    int64_t count = 0;
    for (int32_t word = 0; word < words; word++) {
        const bool begins = word == 0 || weights[word] != weights[word - 1];
        if (runs && begins) runs[count] = (fv_noise_run){UINT32_MAX, (int32_t)count, word, 0};
        count += begins;
        if (runs) runs[count - 1].words++;
    }
    return count;
}

void fv_link_noise_runs(const double *weights, fv_noise_run *runs, int64_t count, double *shares,
                        int32_t *order) {
    double total = 0;
    for (int64_t run = 0; run < count; run++)
        total += shares[run] = weights[runs[run].first_word] * runs[run].words;
    /* Two stacks in one array: columns short of 1 from the front, the others from the back. */
    int64_t short_end = 0, tall_begin = count;
    for (int32_t run = 0; run < count; run++) {
        shares[run] = shares[run] / total * (double)count;
        order[shares[run] < 1 ? short_end++ : --tall_begin] = run;
    }
    while (short_end > 0 && tall_begin < count) {
        const int32_t taker = order[--short_end], giver = order[tall_begin];
        runs[taker].keep_below = (uint32_t)(shares[taker] * 4294967296.0);
        runs[taker].alias = giver;
        shares[giver] = (shares[giver] + shares[taker]) - 1;
        if (shares[giver] < 1) order[short_end++] = order[tall_begin++];
    }
}

void fv_build_huffman_tree(int64_t *weights, int64_t words, uint32_t *links) {
    /* Inner nodes arise in rising order too, so the lightest node heads one of two queues. */
    int64_t leaf = 0, inner = words;
    for (int64_t parent = words; parent < 2 * words - 1; parent++) {
        weights[parent] = 0;
        for (int lighter = 1; lighter >= 0; lighter--) {
            const bool is_leaf =
                leaf < words && (inner == parent || weights[leaf] <= weights[inner]);
            const int64_t child = is_leaf ? leaf++ : inner++;
            weights[parent] += weights[child];
            links[child] = (uint32_t)(2 * (2 * words - 2 - parent) + lighter);
        }
    }
}

int64_t fv_tree_path(const uint32_t *links, int64_t words, int64_t leaf, uint32_t *steps) {
    const int64_t root = 2 * words - 2;
    int64_t depth = 0;
    for (int64_t node = leaf; node != root; node = root - links[node] / 2) depth++;
    for (int64_t node = leaf, at = depth; steps && at > 0; node = root - links[node] / 2)
        steps[--at] = links[node];
    return depth;
}

void fv_change_stride(float *table, int64_t rows, int64_t dimensions, int64_t from, int64_t to) {
    for (int64_t i = 0; i < rows && from != to; i++) {
        const int64_t row = to < from ? i : rows - 1 - i;
        memmove(table + row * to, table + row * from, (size_t)dimensions * sizeof(float));
        memset(table + row * to + dimensions, 0, (size_t)(to - dimensions) * sizeof(float));
    }
}
