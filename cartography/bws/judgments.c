#include "cartography/bws/judgments.h"

#include <stdlib.h>

typedef struct {
    uint32_t items[BWS_MAX_SIZE]; /* ascending, then UINT32_MAX */
    uint32_t judgment;
} tuple_key_t;

static tuple_key_t key_of(const bws_judgment_t *judgment, size_t index)
{
    tuple_key_t key = {.judgment = (uint32_t)index};
    memset(key.items, 0xff, sizeof key.items);
    for (size_t i = 0; i < judgment->size; i++) {
        size_t at = i;
        for (; at > 0 && key.items[at - 1] > judgment->items[i]; at--)
            key.items[at] = key.items[at - 1];
        key.items[at] = judgment->items[i];
    }
    return key;
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(tuple_key_t));
}

bws_groups_t *bws_groups_new(const bws_judgments_t *judgments)
{
    size_t n = judgments->n;
    g_autofree tuple_key_t *keys = g_new(tuple_key_t, n + 1);
    for (size_t j = 0; j < n; j++)
        keys[j] = key_of(&judgments->all[j], j);
    qsort(keys, n, sizeof *keys, compare_keys);

    bws_groups_t *self = g_new(bws_groups_t, 1);
    *self = (bws_groups_t){0, g_new(uint32_t, n + 1), g_new(uint32_t, n)};
    for (size_t j = 0; j < n; j++) {
        if (j == 0 || memcmp(keys[j].items, keys[j - 1].items, sizeof keys->items) != 0)
            self->starts[self->n++] = (uint32_t)j;
        self->members[j] = keys[j].judgment;
    }
    self->starts[self->n] = (uint32_t)n;
    return self;
}

void bws_groups_destroy(bws_groups_t **self_p)
{
    if (*self_p) {
        g_free((*self_p)->starts);
        g_free((*self_p)->members);
    }
    g_clear_pointer(self_p, g_free);
}

bws_judgment_t bws_simulate(const uint32_t *items, size_t size, const double *truth, double noise,
                            rng_t *rng)
{
    bws_judgment_t judgment = {.size = (uint8_t)size};
    double seen[BWS_MAX_SIZE];
    for (uint8_t i = 0; i < judgment.size; i++) {
        judgment.items[i] = items[i];
        seen[i] = truth[items[i]] + noise * rng_normal(rng);
        if (seen[i] > seen[judgment.best])
            judgment.best = i;
        if (seen[i] <= seen[judgment.worst])
            judgment.worst = i;
    }
    return judgment;
}
