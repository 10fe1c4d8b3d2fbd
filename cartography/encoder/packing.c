#include "cartography/encoder/packing.h"

enum {
    BATCH_TOKENS = 4 * TILE_ROWS,
    NONE = -1,
};

/* The texts not yet packed, as one linked list for each length. */
typedef struct {
    ptrdiff_t *first, *next;
    size_t shortest, longest;
} waiting_t;

/* The longest length that fills `room` or leaves enough for another text. Failing that, the
 * longest that fits. */
static ptrdiff_t best_length(const waiting_t *waiting, size_t room)
{
    ptrdiff_t best = NONE;
    for (size_t length = MIN(room, waiting->longest) + 1; length-- > waiting->shortest;) {
        if (waiting->first[length] == NONE)
            continue;
        if (length == room || room - length >= waiting->shortest)
            return (ptrdiff_t)length;
        best = MAX(best, (ptrdiff_t)length);
    }
    return best;
}

static uint32_t take(waiting_t *waiting, ptrdiff_t length)
{
    ptrdiff_t text = waiting->first[length];
    waiting->first[length] = waiting->next[text];
    while (waiting->shortest < waiting->longest && waiting->first[waiting->shortest] == NONE)
        waiting->shortest++;
    return (uint32_t)text;
}

packing_t *packing_new(const token_ids_t *texts, size_t n, unsigned threads)
{
    waiting_t waiting = {.shortest = SIZE_MAX};
    size_t total = 0;
    for (size_t i = 0; i < n; i++) {
        total += texts[i].n;
        waiting.shortest = MIN(waiting.shortest, texts[i].n);
        waiting.longest = MAX(waiting.longest, texts[i].n);
    }
    g_autofree ptrdiff_t *first = waiting.first = g_new(ptrdiff_t, waiting.longest + 1);
    g_autofree ptrdiff_t *next = waiting.next = g_new(ptrdiff_t, n);
    for (size_t length = 0; length <= waiting.longest; length++)
        first[length] = NONE;
    for (size_t i = 0; i < n; i++) {
        next[i] = first[texts[i].n];
        first[texts[i].n] = (ptrdiff_t)i;
    }

    size_t wanted = MAX(MIN(total / threads + 1, BATCH_TOKENS), waiting.longest);
    packing_t *self = g_new0(packing_t, 1);
    self->capacity = (wanted + TILE_ROWS - 1) / TILE_ROWS * TILE_ROWS;
    self->starts = g_new0(size_t, n + 1);
    self->order = g_new(uint32_t, n);
    for (size_t packed = 0; packed < n; self->starts[++self->n_batches] = packed) {
        size_t room = self->capacity;
        for (ptrdiff_t length; (length = best_length(&waiting, room)) != NONE;) {
            self->order[packed++] = take(&waiting, length);
            room -= (size_t)length;
        }
    }
    return self;
}

void packing_destroy(packing_t **self_p)
{
    packing_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->starts);
    g_free(self->order);
    g_free(self);
}
