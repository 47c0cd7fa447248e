/* Runs the real planner and kernel as if on many cores, on one.
 *
 * Each simulated thread works out a tile's changes from the rows as they are, and adds them only
 * after every other thread has done a tile. So all threads race all the time, which is the worst
 * that real cores can do. */
#undef _FORTIFY_SOURCE /* it refuses to jump between stacks */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "isa/isa.h"

enum { STACK_BYTES = 1 << 22 };

/* A context gives a thread its stack. Jumps then switch, since they make no system call. */
static jmp_buf scheduler, *running;
static fv_kernel *real_kernel;
static const fv_model *shared_model;
static const fv_chunk *next_chunk, *chunks_end;
static fv_totals *next_totals;
static int unfinished;

static __attribute__((noinline)) void let_the_others_run(void) {
    if (!_setjmp(*running)) _longjmp(scheduler, 1);
}

static __attribute__((noinline)) void run_thread(jmp_buf *thread, const ucontext_t *start) {
    running = thread;
    if (_setjmp(scheduler)) return;
    if (start) setcontext(start);
    _longjmp(*thread, 1);
}

#if FV_X86 && defined(__GLIBC__)
__attribute__((target_clones("avx2", "default")))
#endif
static double delayed_tile(const fv_model *model, const fv_tile *tile, float *hidden) {
    const int64_t stride = model->stride, count = tile->outputs + tile->contexts;
    float *rows[count], changes[count][stride];
    fv_survivor contexts[tile->contexts];
    fv_tile copies[1 + FV_TILE_LOOKAHEAD] = {*tile};
    copies[0].window = contexts;
    copies[0].centre = tile->contexts;
    for (int j = 0; j < tile->outputs; j++) {
        rows[j] = tile->rows[j];
        copies[0].rows[j] = changes[j];
    }
    for (int64_t i = 0; i < tile->contexts; i++) {
        contexts[i] = tile->window[i + (i >= tile->centre)];
        rows[tile->outputs + i] = contexts[i].input;
        contexts[i].input = changes[tile->outputs + i];
    }
    for (int j = 0; j < FV_TILE_FETCHES; j++) /* so the real rows are prefetched */
        copies[FV_TILE_LOOKAHEAD].rows[j] = tile[FV_TILE_LOOKAHEAD].rows[j];
    for (int64_t i = 0; i < count; i++) memcpy(changes[i], rows[i], sizeof changes[i]);
    const double loss = real_kernel(model, copies, 1, hidden);
    for (int64_t i = 0; i < count; i++)
        for (int64_t at = 0; at < stride; at++) changes[i][at] -= rows[i][at];
    let_the_others_run();
    for (int64_t i = 0; i < count; i++)
        for (int64_t at = 0; at < stride; at++) rows[i][at] += changes[i][at];
    return loss;
}

static double delayed_kernel(const fv_model *model, const fv_tile *tiles, int count,
                             float *hidden) {
    double loss = 0;
    for (int i = 0; i < count; i++) loss += delayed_tile(model, tiles + i, hidden);
    return loss;
}

static void simulated_thread(void) {
    while (next_chunk < chunks_end)
        if (fv_train_chunk(shared_model, next_chunk++, delayed_kernel, next_totals++)) abort();
    unfinished--;
    for (;;) let_the_others_run();
}

void simulate(const fv_model *model, const fv_chunk *chunks, fv_totals *totals, int count,
              int threads) {
    fv_variant variants[FV_MOST_VARIANTS];
    fv_usable_variants(variants);
    real_kernel = variants[0].kernel;
    shared_model = model, next_chunk = chunks, chunks_end = chunks + count, next_totals = totals;
    ucontext_t contexts[threads];
    jmp_buf places[threads];
    unfinished = threads;
    for (ucontext_t *context = contexts; context < contexts + threads; context++) {
        getcontext(context);
        context->uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
        makecontext(context, simulated_thread, 0);
        run_thread(places + (context - contexts), context);
    }
    while (unfinished)
        for (int i = 0; i < threads; i++) run_thread(places + i, NULL);
    for (int i = 0; i < threads; i++) free(contexts[i].uc_stack.ss_sp);
}
