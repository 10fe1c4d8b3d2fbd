#include "cartography/model/hints.h"

hints_t *hints_new(void)
{
    hints_t *self = g_new(hints_t, 1);
    *self = (hints_t){.starts = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                      .all = g_array_sized_new(FALSE, FALSE, sizeof(hint_t), 1)};
    g_array_set_size(self->starts, 1);
    return self;
}

void hints_destroy(hints_t **self_p)
{
    g_autofree hints_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->starts);
    g_array_unref(self->all);
}

void hints_add(hints_t *self, const hint_t *hints, size_t n)
{
    g_array_append_vals(self->all, hints, (unsigned)n);
    g_array_append_val(self->starts, self->all->len);
    self->n++;
}

opinion_t hints_on(const hints_t *self, size_t i)
{
    if (!self || i >= self->n)
        return (opinion_t){0};
    const uint32_t *start = &g_array_index(self->starts, uint32_t, i);
    return (opinion_t){.hints = &g_array_index(self->all, hint_t, *start), .n = start[1] - *start};
}

hints_t *hints_select(const hints_t *self, const uint32_t *which, size_t first, size_t n)
{
    hints_t *selected = hints_new();
    for (size_t i = 0; i < n; i++) {
        opinion_t all = hints_on(self, which ? which[i] : first + i);
        hints_add(selected, all.hints, all.n);
    }
    return selected;
}

opinion_t opinion_next(opinion_t *rest)
{
    opinion_t first = {.hints = rest->hints};
    while (first.n < rest->n && first.hints[first.n].source == first.hints->source)
        first.n++;
    if (first.n)
        *rest = (opinion_t){.hints = rest->hints + first.n, .n = rest->n - first.n};
    return first;
}

opinion_t hints_from(const hints_t *self, size_t i, uint32_t source)
{
    opinion_t rest = hints_on(self, i), opinion;
    do
        opinion = opinion_next(&rest);
    while (opinion.n && opinion.hints->source != source);
    return opinion;
}

uint32_t hints_count_sources(const hints_t *self)
{
    uint32_t n = 0;
    for (size_t k = 0; k < self->all->len; k++)
        n = MAX(n, g_array_index(self->all, hint_t, k).source + 1);
    return n;
}

void hints_pack(const hints_t *self, GByteArray *out)
{
    pack_u32(out, (uint32_t)self->n);
    for (size_t i = 0; i < self->n; i++)
        pack_u32(out, (uint32_t)hints_on(self, i).n);
    pack_array(out, self->all->data, self->all->len, sizeof(hint_t));
}

hints_t *hints_unpack(unpack_t *in)
{
    OWNED(hints) *self = hints_new();
    size_t n = unpack_u32(in);
    g_autofree uint32_t *counts = unpack_array(in, n, sizeof *counts);
    for (size_t i = 0; !in->failed && i < n; i++) {
        g_autofree hint_t *hints = unpack_array(in, counts[i], sizeof *hints);
        for (size_t k = 0; hints && k < counts[i]; k++)
            unpack_require(in, hints[k].source < HINTS_MAX_SOURCES && hints[k].chance >= 0 &&
                                   hints[k].chance <= 1);
        hints_add(self, hints, hints ? counts[i] : 0);
    }
    return in->failed ? NULL : g_steal_pointer(&self);
}
