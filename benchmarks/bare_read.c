/* The least that a scan of a table can cost: reading each of its cache lines, and nothing else. */
#include <pthread.h>
#include <stdint.h>

/* Several streams keep more loads in flight than one. */
enum { LINE = 64, STREAMS = 4, MOST_THREADS = 16 };

typedef struct {
    const volatile char *bytes;
    int64_t size, passes;
} share;

static void *read_share(void *argument) {
    const share own = *(share *)argument;
    int64_t stream = own.size / STREAMS / LINE * LINE;
    for (int64_t pass = 0; pass < own.passes; pass++)
        for (int64_t i = 0; i < stream; i += LINE)
            for (int s = 0; s < STREAMS; s++) (void)own.bytes[s * stream + i];
    return 0;
}

void read_all(const char *bytes, int64_t size, int64_t passes, int64_t threads) {
    share shares[MOST_THREADS];
    pthread_t running[MOST_THREADS];
    if (threads > MOST_THREADS) threads = MOST_THREADS;
    for (int i = 0; i < threads; i++) {
        shares[i] = (share){bytes + i * (size / threads), size / threads, passes};
        pthread_create(running + i, 0, read_share, shares + i);
    }
    for (int i = 0; i < threads; i++) pthread_join(running[i], 0);
}
