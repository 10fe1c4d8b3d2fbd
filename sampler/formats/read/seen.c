#include "sampler/formats/read/seen.h"

typedef struct {
    uint32_t high, low, value; /* a value of 0 marks a free entry */
} entry_t;

struct seen {
    entry_t *entries;
    size_t n;
    unsigned bits; /* an entry's place is the top of its key, so growing moves through in order */
};

seen_t *seen_new(void)
{
    seen_t *self = g_new0(seen_t, 1);
    self->bits = 8;
    self->entries = g_new0(entry_t, (size_t)1 << self->bits);
    return self;
}

void seen_destroy(seen_t **self_p)
{
    if (*self_p)
        g_free((*self_p)->entries);
    g_clear_pointer(self_p, g_free);
}

static entry_t *find(const seen_t *self, uint32_t high, uint32_t low)
{
    size_t mask = ((size_t)1 << self->bits) - 1, i = high >> (32 - self->bits);
    while (self->entries[i].value && (self->entries[i].high != high || self->entries[i].low != low))
        i = (i + 1) & mask;
    return &self->entries[i];
}

static void grow(seen_t *self)
{
    g_autofree entry_t *old = self->entries;
    size_t n_old = (size_t)1 << self->bits++;
    self->entries = g_new0(entry_t, 2 * n_old);
    for (size_t i = 0; i < n_old; i++)
        if (old[i].value)
            *find(self, old[i].high, old[i].low) = old[i];
}

uint32_t *seen_slot(seen_t *self, uint64_t key)
{
    if (self->n * 4 >= (size_t)3 << self->bits)
        grow(self);
    entry_t *entry = find(self, (uint32_t)(key >> 32), (uint32_t)key);
    self->n += !entry->value;
    entry->high = (uint32_t)(key >> 32);
    entry->low = (uint32_t)key;
    return &entry->value;
}

void seen_prefetch(const seen_t *self, uint64_t key)
{
    __builtin_prefetch(&self->entries[key >> (64 - self->bits)], 1);
}
