#include "cartography/round/candidates.h"

#include "cartography/round/best.h"

void candidates_destroy(candidates_t **self_p)
{
    candidates_t *self = *self_p;
    if (!self)
        return;
    g_free(self->ranked);
    g_free(self->drawn);
    examples_destroy(&self->head);
    examples_destroy(&self->sample);
    gauge_clear(&self->gauge);
    g_clear_pointer(self_p, g_free);
}

/* Candidates in order, and the features of the first of them. */
typedef struct {
    const candidate_t *items;
    size_t n;
    const examples_t *features;
} list_t;

static list_t ranked_list(const candidates_t *self)
{
    return (list_t){self->ranked, self->n_ranked, self->head};
}

static list_t drawn_list(const candidates_t *self)
{
    return (list_t){self->drawn, self->n_drawn, self->sample};
}

static bool has_features_at(list_t list, size_t cursor, uint32_t row)
{
    return cursor < list.features->rows->n && list.items[cursor].row == row;
}

/* The merged list takes from each part in that part's order, so a cursor for each finds the
 * features. */
static examples_t *merge_features(list_t (*list_of)(const candidates_t *),
                                  const candidates_t *merged, candidates_t *const *parts,
                                  size_t n_parts, size_t most)
{
    list_t all = list_of(merged);
    most = MIN(most, all.n);
    examples_t *out = g_new0(examples_t, 1);
    out->rows = rows_select(list_of(parts[0]).features->rows, NULL, 0);
    out->fingerprints = g_new(uint64_t, most);
    g_autofree size_t *cursors = g_new0(size_t, n_parts);
    for (size_t i = 0; i < most; i++) {
        size_t p = 0;
        while (p < n_parts && !has_features_at(list_of(parts[p]), cursors[p], all.items[i].row))
            p++;
        if (p == n_parts)
            break; /* only blank rows are left */
        rows_add(out->rows, rows_get(list_of(parts[p]).features->rows, cursors[p]++));
        out->fingerprints[i] = all.items[i].fingerprint;
    }
    return out;
}

candidates_t *candidates_merge(candidates_t *const *parts, size_t n_parts, const quota_t *quota)
{
    candidates_t *self = g_new0(candidates_t, 1);
    best_t ranked = best_start(quota->ranked), drawn = best_start(quota->drawn);
    for (size_t p = 0; p < n_parts; p++) {
        self->eligible += parts[p]->eligible;
        best_offer(&ranked, parts[p]->ranked, parts[p]->n_ranked);
        best_offer(&drawn, parts[p]->drawn, parts[p]->n_drawn);
        gauge_merge(&self->gauge, &parts[p]->gauge, quota->watched);
    }
    self->ranked = best_finish(&ranked, &self->n_ranked);
    self->drawn = best_finish(&drawn, &self->n_drawn);
    self->head = merge_features(ranked_list, self, parts, n_parts, quota->expanded);
    self->sample = merge_features(drawn_list, self, parts, n_parts, quota->sampled);
    return self;
}

void candidates_absorb(candidates_t **all, candidates_t *part, const quota_t *quota)
{
    candidates_t *parts[] = {*all, part};
    *all = parts[0] ? candidates_merge(parts, 2, quota) : g_steal_pointer(&parts[1]);
    candidates_destroy(&parts[0]);
    candidates_destroy(&parts[1]);
}

void candidates_pack(const candidates_t *self, GByteArray *out)
{
    pack_u64(out, self->eligible);
    pack_u32(out, (uint32_t)self->n_ranked);
    pack_u32(out, (uint32_t)self->n_drawn);
    pack_array(out, self->ranked, self->n_ranked, sizeof *self->ranked);
    pack_array(out, self->drawn, self->n_drawn, sizeof *self->drawn);
    examples_pack(self->head, out);
    examples_pack(self->sample, out);
    gauge_pack(&self->gauge, out);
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
    self->sample = examples_unpack(in);
    self->gauge = gauge_unpack(in);
    unpack_require(in, self->head && self->head->rows->n <= self->n_ranked);
    unpack_require(in, self->sample && self->sample->rows->n <= self->n_drawn);
    return in->failed ? NULL : g_steal_pointer(&self);
}
