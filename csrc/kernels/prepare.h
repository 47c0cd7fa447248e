/* What is worked out from the word counts before training. */
#ifndef FV_PREPARE_H
#define FV_PREPARE_H

#include "kernels/word2vec.h"

/* Write the runs of equal weights, unless `runs` is NULL, and return their number. */
int64_t fv_find_noise_runs(const double *weights, int64_t words, fv_noise_run *runs);

/* Make the runs an alias table, by Vose's construction. The last two are scratch: (count). */
void fv_link_noise_runs(const double *weights, fv_noise_run *runs, int64_t count, double *shares,
                        int32_t *order);

/* Huffman's construction. `weights` (2 words - 1) starts with the leaves, in rising order. For
 * each node but the root, `links` gets 2 * its parent's number + 1 if it is the lighter child.
 * Inner nodes are numbered by falling weight, so the busiest rows come first. */
void fv_build_huffman_tree(int64_t *weights, int64_t words, uint32_t *links);

/* Write the links from the root down to `leaf`, unless `steps` is NULL, and return their number. */
int64_t fv_tree_path(const uint32_t *links, int64_t words, int64_t leaf, uint32_t *steps);

/* Move `rows` rows of `dimensions` floats from one stride to another, in place, padding with 0. */
void fv_change_stride(float *table, int64_t rows, int64_t dimensions, int64_t from, int64_t to);

#endif
