#include "sampler/studies/reviews/links/scan.h"

enum {
    MOST_PER_SENTENCE = 64,
    LONGEST_SCANNED = 4096 /* bytes */
};

void scan_add(const scan_t *self, link_type_t type, size_t start, size_t end, const node_t *node,
              const char *target)
{
    size_t offset = self->sentence->start;
    for (size_t i = 0; i < self->links->len; i++) {
        const link_t *known = &g_array_index(self->links, link_t, i);
        if (known->node == node && (node || known->start == offset + start))
            return;
    }
    link_t link = {type,
                   self->field,
                   self->sentence,
                   offset + start,
                   offset + end,
                   node,
                   node && !target ? node->id : target};
    if (self->links->len < MOST_PER_SENTENCE)
        g_array_append_val(self->links, link);
}

void scan_add_unresolved(const scan_t *self, link_type_t type, size_t start, size_t end,
                         bool missing)
{
    scan_add(self, type, start, end, NULL, NULL);
    for (size_t i = 0; missing && i < self->links->len; i++) {
        link_t *link = &g_array_index(self->links, link_t, i);
        link->missing |= !link->node && link->start == self->sentence->start + start;
    }
}

void scan_drop(const scan_t *self, link_type_t type, size_t start, size_t end)
{
    for (unsigned i = self->links->len; i-- > 0;) {
        const link_t *link = &g_array_index(self->links, link_t, i);
        size_t at = link->start - self->sentence->start;
        if (link->type == type && start <= at && at < end)
            g_array_remove_index(self->links, i);
    }
}

const link_t *scan_find(const scan_t *self, link_type_t type)
{
    for (size_t i = self->links->len; i-- > 0;)
        if (g_array_index(self->links, link_t, i).type == type)
            return &g_array_index(self->links, link_t, i);
    return NULL;
}

char *scan_text(const char *text, const passage_t *sentence)
{
    const char *start = text + sentence->start, *end;
    g_utf8_validate_len(start, MIN(sentence->end - sentence->start, LONGEST_SCANNED), &end);
    return g_strndup(start, (size_t)(end - start));
}

const GRegex *scan_pattern(GRegex **cache, const char *pattern)
{
    if (g_once_init_enter(cache))
        g_once_init_leave(cache, g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
    return *cache;
}
