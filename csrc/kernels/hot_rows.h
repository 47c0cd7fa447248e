/* A thread's private copy of the first rows of a table, which belong to the commonest words.
 *
 * When two cores work on one row at once, each waits for the other's cache lines, and no prefetch
 * can hide that. So a thread updates its own copy, and after a fixed number of uses adds the
 * change to the shared row and takes up what the other threads added. Uses are counted, not
 * forecast, so a copy is never far ahead, whatever order the text is in.
 *
 * Two copies that have each converged add up to at most twice the right step, which is stable.
 * More would overshoot without bound, so their changes are damped as curvature.h describes. */
#ifndef FV_HOT_ROWS_H
#define FV_HOT_ROWS_H

#include <math.h>
#include <string.h>

#include "kernels/curvature.h"

/* Baseline x86-64 prefetches only for reading, and the write then waits for the other core again.
 * Intel's CPUs before Broadwell skip this instruction. */
#if FV_GNU && defined(__x86_64__)
#define WITH_PREFETCHW __attribute__((target("prfchw")))
#else
#define WITH_PREFETCHW
#endif

typedef struct {
    float *shared;          /* (words, stride) */
    float *own, *taken;     /* (count, stride): the copy now, and as it was last merged */
    float *places[2];       /* shared, own */
    float *loads;           /* (words), or NULL: see fv_model */
    int32_t *uses, *due;    /* (count + 1), (count): the rows that wait to be merged */
    int64_t count, stride, merge_after, due_count;
    const float *curvature; /* or NULL, to add changes as they are */
    float load_a_use, copies;
    bool overdue;           /* a row has had twice its uses */
} hot_rows;

/* The floats of scratch that `open_hot_rows` needs: whole cache lines. */
static size_t hot_rows_size(int64_t count, int64_t stride) {
    return (size_t)(2 * count * stride + (2 * count / FV_LINE_FLOATS + 1) * FV_LINE_FLOATS);
}

static hot_rows open_hot_rows(float *shared, int64_t count, const fv_model *model, float *scratch) {
    if (!shared) count = 0; /* the model has no such table */
    const int64_t floats = count * model->stride;
    int32_t *uses = (int32_t *)(scratch + 2 * floats);
    memset(uses, 0, (size_t)(count + 1) * sizeof *uses);
    if (count) {
        memcpy(scratch, shared, (size_t)floats * sizeof(float));
        memcpy(scratch + floats, scratch, (size_t)floats * sizeof(float));
    }
    return (hot_rows){.shared = shared, .own = scratch, .taken = scratch + floats,
                      .places = {shared, scratch}, .uses = uses, .due = uses + count + 1,
                      .count = count, .stride = model->stride, .merge_after = model->merge_after,
                      .copies = (float)model->hot_copies};
}

FV_INLINE float *row_of(const hot_rows *table, int64_t row) {
    return table->places[row < table->count] + row * table->stride; /* a branch is a coin toss */
}

FV_INLINE void fetch_for_merge(const hot_rows *table, int64_t row) {
    for (int64_t at = row * table->stride; at < (row + 1) * table->stride; at += FV_LINE_FLOATS) {
        FV_PREFETCH_WRITE(table->shared + at);
        FV_PREFETCH_WRITE(table->taken + at);
    }
}

static FV_NOINLINE WITH_PREFETCHW void mark_due(hot_rows *table, int64_t row, int64_t new_uses) {
    table->overdue |= table->uses[row] >= 2 * table->merge_after;
    if (table->uses[row] - new_uses >= table->merge_after) return;
    table->due[table->due_count++] = (int32_t)row;
    fetch_for_merge(table, row);
}

FV_INLINE void count_uses(hot_rows *table, int64_t row, int64_t uses) {
    if (!table->count) return;
    /* Other rows add nothing to a spare counter. */
    int32_t *counter = table->uses + fv_min(row, table->count);
    *counter += (int32_t)uses & -(int32_t)(row < table->count);
    if (FV_RARELY(*counter >= table->merge_after)) mark_due(table, row, uses);
}

static void merge_floats(float *restrict shared, float *restrict own, float *restrict taken,
                         int64_t count) {
    for (int64_t i = 0; i < count; i++)
        shared[i] = own[i] = taken[i] = shared[i] + (own[i] - taken[i]);
}

/* Leave `own - taken` as the change that is fit to add. */
static void damp_change(const hot_rows *table, int64_t row, float *own, float *taken) {
    const int64_t stride = table->stride;
    const float *shared = table->shared + row * stride;
    for (int64_t at = 0; at < stride; at++) {
        own[at] -= taken[at];
        taken[at] = shared[at] - taken[at];
    }
    /* The others may already have gone this way, by so many of this thread's steps. */
    const float steps = fv_dot(own, taken, stride) / (fv_dot(own, own, stride) + 1e-30f);
    const float load = table->load_a_use * (float)fv_max(table->uses[row], 1);
    fv_damp(table->curvature, stride, load, load * table->copies, own);
    if (steps > 0) fv_scale(own, fmaxf(1 - steps / FV_MOST_AGREED_STEPS, 0), stride);
    memset(taken, 0, (size_t)stride * sizeof *taken);
}

static void merge_row(hot_rows *table, int64_t row) {
    const int64_t stride = table->stride;
    float *own = table->own + row * stride, *taken = table->taken + row * stride;
    if (table->curvature) damp_change(table, row, own, taken);
    merge_floats(table->shared + row * stride, own, taken, stride);
    table->uses[row] = 0;
}

static void merge_due_rows(hot_rows *table) {
    for (int64_t i = 0; i < table->due_count; i++) merge_row(table, table->due[i]);
    table->due_count = 0;
    table->overdue = false;
}

static WITH_PREFETCHW void close_hot_rows(hot_rows *table) {
    enum { ROWS_AHEAD = 6 };
    for (int64_t row = 0; row < table->count; row++) {
        if (row + ROWS_AHEAD < table->count) fetch_for_merge(table, row + ROWS_AHEAD);
        merge_row(table, row);
    }
}

#endif
