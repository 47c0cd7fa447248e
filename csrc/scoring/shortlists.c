#include <math.h>

#include "base.h"
#include "scoring/scoring.h"

/* Nearly every score loses, so a whole group is tested at once, without a branch. */
enum { GROUP = 64 };

static inline int64_t group_size(int64_t start, int64_t count) {
    return count - start < GROUP ? count - start : GROUP;
}

static inline bool any_above(const float group[GROUP], float bar) {
    int count = 0;
    for (int i = 0; i < GROUP; i++) count += group[i] > bar;
    return count;
}

static inline bool is_worse(float score, int64_t row, float other_score, int64_t other_row) {
    return score < other_score || (score == other_score && row > other_row);
}

static void replace_worst(float *scores, int64_t *rows, int64_t size, float score, int64_t row) {
    int64_t hole = 0;
    for (int64_t child = 1; child < size; hole = child, child = 2 * hole + 1) {
        if (child + 1 < size &&
            is_worse(scores[child + 1], rows[child + 1], scores[child], rows[child]))
            child++;
        if (!is_worse(scores[child], rows[child], score, row)) break;
        scores[hole] = scores[child];
        rows[hole] = rows[child];
    }
    scores[hole] = score;
    rows[hole] = row;
}

static bool is_excluded(const scoring_shortlists *lists, int64_t query, int64_t label) {
    for (int64_t i = 0; i < lists->exclusions; i++)
        if (lists->excluded[query * lists->exclusions + i] == label) return true;
    return false;
}

/* Offers candidates start .. start + size, whose scores are `group`, to one query. */
static void offer_group(const scoring_shortlists *lists, const scoring_candidates *candidates,
                        int64_t query, const float *group, int64_t start, int64_t size) {
    float *best = lists->scores + query * lists->size;
    for (int64_t i = 0; i < size; i++) {
        if (!(group[i] > best[0])) continue;
        int64_t row = candidates->first_row + start + i;
        if (!is_excluded(lists, query, candidates->labels ? candidates->labels[start + i] : row))
            replace_worst(best, lists->rows + query * lists->size, lists->size, group[i], row);
    }
}

void scoring_offer(const scoring_shortlists *lists, const scoring_candidates *candidates,
                   const float *scores) {
    int64_t count = candidates->count;
    for (int64_t query = 0; query < lists->queries; query++) {
        for (int64_t start = 0; start < count; start += GROUP) {
            const float *group = scores + query * count + start;
            int64_t size = group_size(start, count);
            if (size < GROUP || any_above(group, lists->scores[query * lists->size]))
                offer_group(lists, candidates, query, group, start, size);
        }
    }
}

void scoring_sort(const scoring_shortlists *lists) {
    for (int64_t query = 0; query < lists->queries; query++) {
        float *scores = lists->scores + query * lists->size;
        int64_t *rows = lists->rows + query * lists->size;
        for (int64_t last = lists->size - 1; last > 0; last--) {
            float worst_score = scores[0];
            int64_t worst_row = rows[0];
            replace_worst(scores, rows, last, scores[last], rows[last]);
            scores[last] = worst_score;
            rows[last] = worst_row;
        }
    }
}

/* About the error in 2 - 2c. Adding it gives a copy of the word c a score near 0, not 0 / 0. */
#define ROUNDING 1e-6f

FV_INLINE float combine(scoring_rule rule, float a, float b, float c, float k) {
    if (rule == SCORING_ADD) return b - a + c;
    if (rule == SCORING_MULTIPLY) return (1 + b) * (1 + c) / (2 * (1 + a) + 4 * k);
    /* The signed square ranks as the cosine does, and sqrtf would not be vectorised. */
    float along = b - a - k;
    return along * fabsf(along) / (fabsf(2 - 2 * c) + ROUNDING);
}

FV_INLINE void offer_by_rule(const scoring_shortlists *lists, const scoring_candidates *candidates,
                             const float *scores, const scoring_analogies *analogies,
                             scoring_rule rule) {
    int64_t count = candidates->count;
    for (int64_t query = 0; query < lists->queries; query++) {
        const int64_t *terms = analogies->terms + 3 * query;
        const float *a = scores + terms[0] * count;
        const float *b = scores + terms[1] * count;
        const float *c = scores + terms[2] * count;
        float k = analogies->constants[query];
        for (int64_t start = 0; start < count; start += GROUP) {
            float group[GROUP];
            int64_t size = group_size(start, count);
            float worst = lists->scores[query * lists->size];
            int winners = 0;
            for (int64_t i = 0; i < size; i++) {
                group[i] = combine(rule, a[start + i], b[start + i], c[start + i], k);
                winners += group[i] > worst;
            }
            if (winners) offer_group(lists, candidates, query, group, start, size);
        }
    }
}

void scoring_offer_analogies(const scoring_shortlists *lists, const scoring_candidates *candidates,
                             const float *scores, const scoring_analogies *analogies) {
    /* Each rule gets a loop of its own, with no test inside it. */
    if (analogies->rule == SCORING_ADD)
        offer_by_rule(lists, candidates, scores, analogies, SCORING_ADD);
    else if (analogies->rule == SCORING_MULTIPLY)
        offer_by_rule(lists, candidates, scores, analogies, SCORING_MULTIPLY);
    else
        offer_by_rule(lists, candidates, scores, analogies, SCORING_DIRECTION);
}
