#include "sampler/formats/items.h"

item_t item_without_nulls(const item_t *item)
{
    item_t whole = *item;
    const char **strings[] = {&whole.id, &whole.text, &whole.label, &whole.metadata,
                              &whole.annotator};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        *strings[i] = *strings[i] ? *strings[i] : "";
    return whole;
}

items_t *items_new(void)
{
    items_t *self = g_new0(items_t, 1);
    self->ids = strings_new();
    self->texts = strings_new();
    self->labels = strings_new();
    self->metadata = strings_new();
    self->annotators = strings_new();
    return self;
}

void items_destroy(items_t **self_p)
{
    items_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->ids);
    strings_destroy(&self->texts);
    strings_destroy(&self->labels);
    strings_destroy(&self->metadata);
    strings_destroy(&self->annotators);
    g_free(self->lines);
    g_free(self->inherited);
    g_free(self);
}

void items_end_row(items_t *self, size_t line, bool inherited)
{
    if (self->n == self->capacity) {
        self->capacity = MAX(16, self->capacity * 2);
        self->lines = g_renew(size_t, self->lines, self->capacity);
        self->inherited = g_renew(bool, self->inherited, self->capacity);
    }
    self->lines[self->n] = line;
    self->inherited[self->n++] = inherited;
}

void items_add(items_t *self, const item_t *given)
{
    item_t item = item_without_nulls(given);
    strings_add(self->ids, item.id);
    strings_add(self->texts, item.text);
    strings_add(self->labels, item.label);
    strings_add(self->metadata, item.metadata);
    strings_add(self->annotators, item.annotator);
    items_end_row(self, item.line, item.inherited);
}

item_t items_get(const items_t *self, size_t i)
{
    return (item_t){
        .id = strings_get(self->ids, i),
        .text = strings_get(self->texts, i),
        .label = strings_get(self->labels, i),
        .metadata = strings_get(self->metadata, i),
        .annotator = strings_get(self->annotators, i),
        .line = self->lines[i],
        .inherited = self->inherited[i],
    };
}
