/* How long one core takes to see another's write: about 50 ns if they share a cache. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

enum { WARM_UP = 200, PASSES = 1000 };

static _Alignas(128) atomic_int turn;
static _Alignas(128) double started, ended;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static void *pass_back_and_forth(void *argument) {
    const int *player = argument; /* the first turn, and the core */
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(player[1], &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    for (int mine = player[0]; mine <= WARM_UP + PASSES; mine += 2) {
        while (atomic_load_explicit(&turn, memory_order_acquire) != mine) {}
        if (mine == WARM_UP) started = now();
        atomic_store_explicit(&turn, mine + 1, memory_order_release);
    }
    if (player[0] == 0) ended = now();
    return NULL;
}

int nanoseconds_between(int core, int other_core) {
    int players[2][2] = {{0, core}, {1, other_core}};
    pthread_t threads[2];
    turn = 0;
    for (int i = 0; i < 2; i++) pthread_create(threads + i, NULL, pass_back_and_forth, players[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    return (int)((ended - started) / PASSES);
}
