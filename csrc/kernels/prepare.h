/* What is worked out from the word counts before training. */
#ifndef FV_PREPARE_H
#define FV_PREPARE_H

#include "kernels/word2vec.h"

/* Vose's construction. `shares` has mean 1 and is used up; `order` is scratch. All are (words). */
void fv_build_alias_table(double *shares, int32_t *order, int64_t words, fv_alias *table);

/* Huffman's construction. `weights` (2 words - 1) starts with the leaves, in rising order. For
 * each node but the root, `links` gets 2 * its parent's number + 1 if it is the lighter child.
 * Inner nodes are numbered by falling weight, so the busiest rows come first. */
void fv_build_huffman_tree(int64_t *weights, int64_t words, uint32_t *links);

/* Write the links from the root down to `leaf`, unless `steps` is NULL, and return their number. */
int64_t fv_tree_path(const uint32_t *links, int64_t words, int64_t leaf, uint32_t *steps);

/* Move `rows` rows of `dimensions` floats from one stride to another, in place, padding with 0. */
void fv_change_stride(float *table, int64_t rows, int64_t dimensions, int64_t from, int64_t to);

#endif
