#include "cartography/round/best.h"

void candidates_destroy(candidates_t **self_p)
{
    candidates_t *self = *self_p;
    if (!self)
        return;
    g_free(self->ranked);
    g_free(self->drawn);
    examples_destroy(&self->head);
    g_clear_pointer(self_p, g_free);
}

/* The merged ranking takes from each part in that part's order, so a cursor for each finds the
 * features. */
static examples_t *merge_heads(const candidates_t *merged, candidates_t *const *parts,
                               size_t n_parts, size_t most)
{
    examples_t *head = g_new0(examples_t, 1);
    head->rows = rows_select(parts[0]->head->rows, NULL, 0);
    most = MIN(most, merged->n_ranked);
    head->fingerprints = g_new(uint64_t, most);
    g_autofree size_t *cursors = g_new0(size_t, n_parts);
    for (size_t i = 0; i < most; i++) {
        size_t p = 0;
        while (p < n_parts && (cursors[p] == parts[p]->head->rows->n ||
                               parts[p]->ranked[cursors[p]].row != merged->ranked[i].row))
            p++;
        if (p == n_parts)
            break; /* only blank rows are left */
        rows_add(head->rows, rows_get(parts[p]->head->rows, cursors[p]++));
        head->fingerprints[i] = merged->ranked[i].fingerprint;
    }
    return head;
}

candidates_t *candidates_merge(candidates_t *const *parts, size_t n_parts, const quota_t *quota)
{
    candidates_t *self = g_new0(candidates_t, 1);
    best_t ranked = best_start(quota->ranked), drawn = best_start(quota->drawn);
    for (size_t p = 0; p < n_parts; p++) {
        self->eligible += parts[p]->eligible;
        best_offer(&ranked, parts[p]->ranked, parts[p]->n_ranked);
        best_offer(&drawn, parts[p]->drawn, parts[p]->n_drawn);
    }
    self->ranked = best_finish(&ranked, &self->n_ranked);
    self->drawn = best_finish(&drawn, &self->n_drawn);
    self->head = merge_heads(self, parts, n_parts, quota->expanded);
    return self;
}

void candidates_pack(const candidates_t *self, GByteArray *out)
{
    pack_u64(out, self->eligible);
    pack_u32(out, (uint32_t)self->n_ranked);
    pack_u32(out, (uint32_t)self->n_drawn);
    pack_array(out, self->ranked, self->n_ranked, sizeof *self->ranked);
    pack_array(out, self->drawn, self->n_drawn, sizeof *self->drawn);
    examples_pack(self->head, out);
}

candidates_t *candidates_unpack(unpack_t *in)
{
    OWNED(candidates) *self = g_new0(candidates_t, 1);
    self->eligible = unpack_u64(in);
    self->n_ranked = unpack_u32(in);
    self->n_drawn = unpack_u32(in);
    self->ranked = unpack_array(in, self->n_ranked, sizeof *self->ranked);
    self->drawn = unpack_array(in, self->n_drawn, sizeof *self->drawn);
    self->head = examples_unpack(in);
    unpack_require(in, self->head && self->head->rows->n <= self->n_ranked);
    return in->failed ? NULL : g_steal_pointer(&self);
}
