#include "sampler/formats/read/seen.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20
};

typedef struct {
    uint32_t high, low, value; /* a value of 0 marks a free entry */
} entry_t;

struct seen {
    entry_t *entries;
    size_t n;
    unsigned bits; /* an entry's place is the top of its key, so growing moves through in order */
};

/* Entries are visited at random, so small pages would cost a TLB miss each. */
static entry_t *entries_new(unsigned bits)
{
    size_t size = sizeof(entry_t) << bits;
    entry_t *entries = g_aligned_alloc(1, size, size < HUGE_PAGE ? 64 : HUGE_PAGE);
    if (size >= HUGE_PAGE)
        madvise(entries, size, MADV_HUGEPAGE);
    return memset(entries, 0, size);
}

seen_t *seen_new(void)
{
    seen_t *self = g_new0(seen_t, 1);
    self->bits = 8;
    self->entries = entries_new(self->bits);
    return self;
}

void seen_destroy(seen_t **self_p)
{
    if (*self_p)
        g_aligned_free((*self_p)->entries);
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
    entry_t *old = self->entries;
    size_t n_old = (size_t)1 << self->bits++;
    self->entries = entries_new(self->bits);
    for (size_t i = 0; i < n_old; i++)
        if (old[i].value)
            *find(self, old[i].high, old[i].low) = old[i];
    g_aligned_free(old);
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
