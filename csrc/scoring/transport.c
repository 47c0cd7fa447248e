/* Successive shortest paths. Mass only ever goes from a source to the targets where cost plus
 * price is least for it, so the plan is the cheapest once every demand is met. */
#include "scoring/transport.h"

#include <math.h>

#include "base.h"

enum { UNREACHED = -1, START = -2 };

/* Dijkstra's search over targets. It passes from a target to the sources that already send mass
 * there, and so could send it elsewhere. */
typedef struct {
    int64_t *source_before; /* targets */
    int64_t *order;         /* targets: first the `open` ones, whose distance may yet fall */
    int64_t *target_before; /* sources */
    int64_t open;
} search;

/* Offers the open targets the paths through `source`, whose length up to it is `length`. */
static void relax(const transport_plan *plan, search *paths, int64_t source, double length) {
    const double *costs = plan->costs + source * plan->targets;
    for (int64_t i = 0; i < paths->open; i++) {
        int64_t target = paths->order[i];
        double distance = length + costs[target] + plan->prices[target];
        if (distance < plan->distances[target]) {
            plan->distances[target] = distance;
            paths->source_before[target] = source;
        }
    }
}

static int64_t close_nearest(const transport_plan *plan, search *paths) {
    int64_t best = 0;
    double least = INFINITY;
    for (int64_t i = 0; i < paths->open; i++) {
        double distance = plan->distances[paths->order[i]];
        best = distance < least ? i : best;
        least = distance < least ? distance : least;
    }
    int64_t target = paths->order[best];
    paths->order[best] = paths->order[--paths->open];
    return paths->order[paths->open] = target;
}

/* There is always one, since demands sum to the supplies. */
static int64_t nearest_in_need(const transport_plan *plan, search *paths, int64_t start) {
    for (int64_t source = 0; source < plan->sources; source++)
        paths->target_before[source] = source == start ? START : UNREACHED;
    for (int64_t target = 0; target < plan->targets; target++) {
        plan->distances[target] = INFINITY;
        paths->order[target] = target;
    }
    paths->open = plan->targets;
    relax(plan, paths, start, 0);
    for (;;) {
        int64_t target = close_nearest(plan, paths);
        if (plan->demands[target]) return target;
        const int64_t *flows = plan->flows + target * plan->sources;
        for (int64_t source = 0; source < plan->sources; source++) {
            if (!flows[source] || paths->target_before[source] != UNREACHED) continue;
            paths->target_before[source] = target;
            double saved = plan->costs[source * plan->targets + target] + plan->prices[target];
            relax(plan, paths, source, plan->distances[target] - saved);
        }
    }
}

/* Moves as much along the path to `end` as its narrowest step allows, which is at least 1. */
static void augment(const transport_plan *plan, const search *paths, int64_t start, int64_t end) {
    int64_t amount = fv_min(plan->supplies[start], plan->demands[end]);
    for (int64_t source = paths->source_before[end]; source != start;) {
        int64_t target = paths->target_before[source];
        amount = fv_min(amount, plan->flows[target * plan->sources + source]);
        source = paths->source_before[target];
    }
    plan->supplies[start] -= amount;
    plan->demands[end] -= amount;
    for (int64_t target = end; target != START;) {
        int64_t source = paths->source_before[target];
        plan->flows[target * plan->sources + source] += amount;
        target = paths->target_before[source];
        if (target != START) plan->flows[target * plan->sources + source] -= amount;
    }
}

void transport_empty_source(const transport_plan *plan, int64_t source) {
    search paths = {plan->links, plan->links + plan->targets, plan->links + 2 * plan->targets, 0};
    while (plan->supplies[source]) {
        int64_t end = nearest_in_need(plan, &paths, source);
        /* Nearer targets are full. Dearer by this much, they tie with the end of the path. */
        for (int64_t i = paths.open; i < plan->targets; i++)
            plan->prices[paths.order[i]] += plan->distances[end] - plan->distances[paths.order[i]];
        augment(plan, &paths, source, end);
    }
}
