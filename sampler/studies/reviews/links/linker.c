#include "sampler/studies/reviews/links/linker.h"

#include "sampler/studies/reviews/links/finders.h"

struct linker {
    const document_t *document;
    numbered_t *numbered;
    quotes_t *quotes;
    headings_t *headings;
};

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

GArray *linker_find(const linker_t *self, const review_t *review)
{
    GArray *all = g_array_new(false, false, sizeof(link_t));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(link_t));
    for (size_t f = 0; f < review->fields->len; f++) {
        const review_field_t *field = review_field(review, f);
        const node_t *context = NULL;
        for (size_t s = 0; s < field->sentences->len; s++) {
            const passage_t *sentence = passages_get(field->sentences, s);
            g_autofree char *text = scan_text(field->text, sentence);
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
