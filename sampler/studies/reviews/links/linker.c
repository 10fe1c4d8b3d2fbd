#include "sampler/studies/reviews/links/finders.h"

enum {
    MOST_PER_SENTENCE = 64
};

struct linker {
    const document_t *document;
    numbered_t *numbered;
    quotes_t *quotes;
    headings_t *headings;
};

const char *link_type_name(link_type_t type)
{
    static const char *const names[N_LINK_TYPES] = {
        "fig-ix",   "table-ix", "box-ix", "formula",   "ref-ix", "sec-ix",
        "sec-name", "page",     "line",   "paragraph", "quote",
    };
    return names[type];
}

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

const GRegex *scan_pattern(GRegex **cache, const char *pattern)
{
    if (g_once_init_enter(cache))
        g_once_init_leave(cache, g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
    return *cache;
}

linker_t *linker_new(const document_t *document)
{
    linker_t *self = g_new(linker_t, 1);
    *self =
        (linker_t){document, numbered_new(document), quotes_new(document), headings_new(document)};
    return self;
}

void linker_destroy(linker_t **self_p)
{
    linker_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    numbered_destroy(&self->numbered);
    quotes_destroy(&self->quotes);
    headings_destroy(&self->headings);
    g_free(self);
}

static int by_start(const void *a, const void *b)
{
    size_t first = ((const link_t *)a)->start, second = ((const link_t *)b)->start;
    return (first > second) - (first < second);
}

/* The patterns check a whole string for each match, so their time is bounded by cutting it. */
static char *text_to_scan(const review_field_t *field, const passage_t *sentence)
{
    enum {
        LONGEST = 4096
    };
    const char *start = field->text + sentence->start, *end;
    g_utf8_validate_len(start, MIN(sentence->end - sentence->start, LONGEST), &end);
    return g_strndup(start, (size_t)(end - start));
}

GArray *linker_find(const linker_t *self, const review_t *review)
{
    GArray *all = g_array_new(false, false, sizeof(link_t));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(link_t));
    for (size_t f = 0; f < review->fields->len; f++) {
        const review_field_t *field = review_field(review, f);
        const node_t *context = NULL;
        for (size_t s = 0; s < field->sentences->len; s++) {
            const passage_t *sentence = passages_get(field->sentences, s);
            g_autofree char *text = text_to_scan(field, sentence);
            scan_t scan = {field, sentence, text, g_array_set_size(found, 0)};
            numbered_find(self->numbered, &scan);
            context = headings_find(self->headings, &scan) ?: context;
            quotes_find(self->quotes, &scan);
            paragraphs_find(self->document, context, &scan);
            g_array_sort(found, by_start);
            g_array_append_vals(all, found->data, found->len);
        }
    }
    return all;
}
