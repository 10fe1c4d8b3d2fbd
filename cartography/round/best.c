#include "cartography/round/best.h"

#include <math.h>

int candidate_compare(const void *a, const void *b)
{
    const candidate_t *x = a, *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    if (x->draw != y->draw)
        return x->draw < y->draw ? -1 : 1;
    return (x->row > y->row) - (x->row < y->row);
}

best_t best_start(size_t wanted)
{
    candidate_t open = {.draw = UINT64_MAX, .key = INFINITY, .row = UINT32_MAX};
    candidate_t closed = {.key = -INFINITY};
    return (best_t){wanted, g_array_new(FALSE, FALSE, sizeof(candidate_t)), wanted ? open : closed};
}

static void prune(best_t *self)
{
    g_array_sort(self->kept, candidate_compare);
    if (self->wanted && self->kept->len >= self->wanted) {
        g_array_set_size(self->kept, (guint)self->wanted);
        self->worst = g_array_index(self->kept, candidate_t, self->wanted - 1);
    }
}

void best_offer(best_t *self, const candidate_t *candidates, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        if (candidate_compare(&candidates[i], &self->worst) >= 0)
            continue;
        g_array_append_vals(self->kept, &candidates[i], 1);
        if (self->kept->len >= 2 * self->wanted)
            prune(self);
    }
}

candidate_t *best_finish(best_t *self, size_t *n)
{
    prune(self);
    *n = self->kept->len;
    return (candidate_t *)g_array_free(g_steal_pointer(&self->kept), FALSE);
}
