/* Cosines against a table of vectors, and the best few of many scores. */
#ifndef FASTVEC_SCORING_H
#define FASTVEC_SCORING_H

#include <stdbool.h>
#include <stdint.h>

/* These return whether every row was finite. A zero row gives zeros. */
typedef bool scoring_scan(const float *rows, /* count x width */
                          int64_t count, int64_t width,
                          const float *unit_query, /* width */
                          float *cosines);         /* count */
/* The second needs a CPU with AVX2 and FMA. */
scoring_scan scoring_cosines, scoring_cosines_avx2;
bool scoring_unit_rows(const float *rows,     /* count x width */
                       int64_t count, int64_t width,
                       float *units); /* count x width */

/* NaN unless both vectors are finite. */
double scoring_pair_cosine(const float *a, const float *b, int64_t width);

/* The best rows so far for each query, as a heap with the worst at its root. */
typedef struct {
    float *scores;           /* queries x size */
    int64_t *rows;           /* queries x size */
    const int64_t *excluded; /* queries x exclusions: labels that the query never takes */
    int64_t queries, size, exclusions;
} scoring_shortlists;

/* A run of table rows. Runs must come in rising order, so that the earlier row wins a tie. */
typedef struct {
    int64_t first_row, count;
    const int64_t *labels; /* count, or NULL where a row's label is its number */
} scoring_candidates;

void scoring_offer(const scoring_shortlists *lists, const scoring_candidates *candidates,
                   const float *scores); /* queries x count */

/* Turns each heap into a list from the best down. */
void scoring_sort(const scoring_shortlists *lists);

/* How a candidate's cosines a, b and c with a question's words, and a constant k, make a score. */
typedef enum {
    SCORING_ADD,       /* b - a + c */
    SCORING_MULTIPLY,  /* s(b) s(c) / (s(a) + k), where s(x) = (1 + x) / 2 */
    SCORING_DIRECTION, /* n |n| / (2 - 2c), where n = b - a - k */
} scoring_rule;

typedef struct {
    scoring_rule rule;
    const int64_t *terms;   /* queries x 3: the rows of the scores that hold a, b and c */
    const float *constants; /* queries */
} scoring_analogies;

void scoring_offer_analogies(const scoring_shortlists *lists, const scoring_candidates *candidates,
                             const float *scores, /* words x count */
                             const scoring_analogies *analogies);

#endif
