#include "cartography/features/fingerprint_set.h"

enum {
    LOOKAHEAD = 16
};

struct fingerprint_set {
    size_t mask;
    uint64_t cells[]; /* 0 is free, so the fingerprints 0 and 1 count as one */
};

fingerprint_set_t *fingerprint_set_new(size_t capacity)
{
    size_t n_cells = (size_t)1 << g_bit_storage(capacity + capacity / 2);
    fingerprint_set_t *self = g_malloc(sizeof *self + n_cells * sizeof(uint64_t));
    self->mask = n_cells - 1;
    /* Written rather than left to calloc, whose pages would fault once to read and again to write.
     */
    explicit_bzero(self->cells, n_cells * sizeof(uint64_t));
    return self;
}

void fingerprint_set_destroy(fingerprint_set_t **self_p)
{
    g_clear_pointer(self_p, g_free);
}

void fingerprint_set_add(fingerprint_set_t *self, const uint64_t *fingerprints, size_t n,
                         const bool *wanted, bool *is_new)
{
    for (size_t i = 0; i < n; i++) {
        if (i + LOOKAHEAD < n)
            __builtin_prefetch(&self->cells[fingerprints[i + LOOKAHEAD] & self->mask]);
        if (wanted && !wanted[i])
            continue;
        uint64_t key = MAX(fingerprints[i], 1);
        size_t at = key & self->mask;
        while (self->cells[at] && self->cells[at] != key)
            at = (at + 1) & self->mask;
        if (is_new)
            is_new[i] = !self->cells[at];
        self->cells[at] = key;
    }
}
