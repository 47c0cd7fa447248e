/* Cosines against a table of vectors, and the best few of many scores. */
#ifndef FASTVEC_SCORING_H
#define FASTVEC_SCORING_H

#include <stdbool.h>
#include <stdint.h>

/* Both return whether every row was finite. A zero row gives zeros. */
bool scoring_cosines(const float *rows, /* count x width */
                     int64_t count, int64_t width,
                     const float *unit_query, /* width */
                     float *cosines);         /* count */
bool scoring_unit_rows(const float *rows,     /* count x width */
                       int64_t count, int64_t width,
                       float *units); /* count x width */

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

/* Offers scores[b] - scores[a] + scores[c] to each query (a, b, c). */
void scoring_offer_offsets(const scoring_shortlists *lists, const scoring_candidates *candidates,
                           const float *scores,   /* words x count */
                           const int64_t *terms); /* queries x 3 */

#endif
