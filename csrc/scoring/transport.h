/* The cheapest way to move whole units of mass from sources to targets. */
#ifndef FASTVEC_TRANSPORT_H
#define FASTVEC_TRANSPORT_H

#include <stdint.h>

/* Costs are finite and not negative. Supplies and demands are not negative, and sum alike. */
typedef struct {
    int64_t sources, targets;
    const double *costs;         /* sources x targets */
    int64_t *supplies, *demands; /* sources, targets: what is still to move */
    int64_t *flows;              /* targets x sources, starting at 0 */
    double *prices;              /* targets, starting at 0 */
    double *distances;           /* targets: scratch */
    int64_t *links;              /* 2 x targets + sources: scratch */
} transport_plan;

/* Moves all of one source's supply, and keeps the plan the cheapest for what has been moved. */
void transport_empty_source(const transport_plan *plan, int64_t source);

#endif
