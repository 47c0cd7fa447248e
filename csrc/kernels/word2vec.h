/* Skip-gram and CBOW. The planner turns ids into tiles; a kernel does the tiles' arithmetic. */
#ifndef FV_WORD2VEC_H
#define FV_WORD2VEC_H

#include "base.h"

enum {
    FV_LINE_FLOATS = 16,  /* rows are padded with zeros to whole cache lines */
    FV_TILE_INPUTS = 12,  /* the most contexts that share one draw of negatives */
    FV_TILE_OUTPUTS = 6,  /* with 2 inputs, 12 sums: what 16 registers can hold */
    FV_TILE_FETCHES = 7,  /* the rows that are prefetched for a tile */
    FV_TILE_LOOKAHEAD = 3 /* how many tiles ahead they are prefetched */
};

/* Neighbouring words that are equally likely as negatives, which is also one column of Walker's
 * alias table. Most words are rare and share their count with many others, so a table of runs
 * stays in cache where one of words would not. */
typedef struct {
    uint32_t keep_below;
    int32_t alias;
    int32_t first_word, words;
} fv_noise_run;

/* The three tables are shared by all threads without locks (Hogwild): an update that is lost
 * or stale costs a little noise. Nothing else is written by more than one thread. */
typedef struct {
    float *input_vectors;  /* (words, stride) */
    float *output_vectors; /* (words, stride), for negative sampling; else NULL */
    float *node_vectors;   /* (words, stride), for hierarchical softmax; else NULL */
    int64_t words, dimensions, stride;
    const float *input_scales; /* (words): multiplies an input row's updates; or NULL */
    /* (thresholds): a token survives if its draw is at most this. Later words share the last. */
    const uint32_t *keep_up_to;
    const fv_noise_run *noise; /* (runs) */
    int64_t thresholds, runs;
    const int64_t *path_starts; /* (words + 1), into path_steps */
    const uint32_t *path_steps; /* 2 * node + label, from the root down */
    const int32_t *typical_words; /* (FV_TYPICAL_WORDS): a fair sample of the centres; or NULL */
    /* (words) each, or NULL: one thread's record of how far it has pulled each row. An update adds
     * its rate times its weight, which stands for the slope of the sigmoid. */
    float *input_loads, *output_loads, *node_loads;
    int64_t window, negatives;
    int64_t hot_rows, merge_after; /* see hot_rows.h; with no hot rows, this is plain Hogwild */
    int64_t hot_copies;            /* how many threads have them; above 2, needs typical_words */
    bool skip_gram, shrink_windows, average_contexts;
    bool reuse_negatives;         /* see draws.h */
    bool learn;                   /* false: measure the loss and write nothing */
    const volatile int32_t *stop; /* set from outside to end all calls early */
} fv_model;

/* A negative has weight 1. True outputs and nodes are nearer to even odds. */
enum { FV_TRUE_WEIGHT = 2 };

FV_INLINE int64_t fv_path_length(const fv_model *model, int32_t word) {
    if (!model->node_vectors) return 0;
    return fv_max(model->path_starts[word + 1] - model->path_starts[word], 0);
}

/* The summed weight of the rows that are scored when `word` is the centre. */
FV_INLINE int64_t fv_outputs_weight(const fv_model *model, int32_t word) {
    const int64_t true_outputs = fv_path_length(model, word) + (model->negatives > 0);
    return FV_TRUE_WEIGHT * true_outputs + model->negatives;
}

/* The negative that 64 random bits stand for. */
FV_INLINE int32_t fv_noise_word(const fv_model *model, uint64_t bits) {
    const int32_t column = (int32_t)((bits >> 32) * (uint64_t)model->runs >> 32);
    const fv_noise_run *run = model->noise + column;
    const int32_t keep = -(int32_t)((uint32_t)bits < run->keep_below);
    run = model->noise + ((column & keep) | (run->alias & ~keep)); /* a branch is a coin toss */
    return run->first_word + (int32_t)((bits * FV_GOLDEN >> 32) * (uint64_t)run->words >> 32);
}

/* The centres are ids[begin:end]; their contexts may lie anywhere in `ids`. Every random draw
 * is a hash of the seed and a position, so how a corpus is cut into chunks changes nothing. */
typedef struct {
    const int32_t *ids; /* (size) */
    int64_t size, begin, end;
    int64_t position; /* of ids[0] within the epoch */
    uint64_t seed;
    double begin_rate, end_rate;
} fv_chunk;

typedef struct {
    double loss;
    int64_t examples;    /* context-centre pairs for skip-gram, windows for CBOW */
    int64_t predictions; /* logistic terms in `loss` */
    int64_t tokens;      /* all that were offered */
    int64_t trained;     /* those known and not subsampled away */
} fv_totals;

/* A token that subsampling has left, or a line end. */
typedef struct {
    float *input;
    int64_t at; /* in the chunk's ids */
    int32_t word;
    uint32_t reach_bits;
} fv_survivor;

/* Some context words, each scored against up to six output rows. */
typedef struct {
    float *rows[FV_TILE_FETCHES]; /* the outputs, then an input that will soon be needed */
    const fv_survivor *window;    /* the contexts, and the centre if it is among them */
    int64_t contexts, centre;     /* context i is window[i + (i >= centre)] */
    float rate;
    uint8_t outputs;
    uint8_t labels;     /* bit j: output j is a positive example */
    bool opens, closes; /* the first and last tile of these contexts */
} fv_tile;

/* Runs `count` tiles, which FV_TILE_LOOKAHEAD more follow, and returns their loss. `hidden` is
 * two private rows that carry a CBOW window from one tile to the next. */
typedef double fv_kernel(const fv_model *model, const fv_tile *tiles, int count, float *hidden);

fv_status fv_train_chunk(const fv_model *model, const fv_chunk *chunk, fv_kernel *kernel,
                         fv_totals *totals);

#endif
