#include "sampler/studies/scaling/study.h"

study_t *study_new(void)
{
    study_t *self = g_new(study_t, 1);
    *self = (study_t){
        .items = strings_new(),
        .texts = g_ptr_array_new_with_free_func(g_free),
        .annotators = strings_new(),
        .judgments = g_array_new(false, false, sizeof(bws_judgment_t)),
        .tuple_ids = strings_new(),
        .item_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .annotator_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return self;
}

void study_destroy(study_t **self_p)
{
    study_t *self = *self_p;
    if (!self)
        return;
    strings_destroy(&self->items);
    strings_destroy(&self->annotators);
    strings_destroy(&self->tuple_ids);
    g_ptr_array_unref(self->texts);
    g_array_unref(self->judgments);
    g_hash_table_unref(self->item_numbers);
    g_hash_table_unref(self->annotator_numbers);
    g_clear_pointer(self_p, g_free);
}

/* The tables hold each number plus one, since a missing key reads as 0. */
static int64_t find(GHashTable *numbers, const char *name)
{
    return (int64_t)GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name)) - 1;
}

static uint32_t intern(GHashTable *numbers, strings_t *names, const char *name)
{
    int64_t known = find(numbers, name);
    if (known >= 0)
        return (uint32_t)known;
    strings_add(names, name);
    g_hash_table_insert(numbers, g_strdup(name), GUINT_TO_POINTER(names->n));
    return (uint32_t)names->n - 1;
}

uint32_t study_add_item(study_t *self, const char *name, const char *text)
{
    uint32_t item = intern(self->item_numbers, self->items, name);
    g_ptr_array_set_size(self->texts, (int)self->items->n);
    if (text && *text && !self->texts->pdata[item])
        self->texts->pdata[item] = g_strdup(text);
    return item;
}

uint32_t study_add_annotator(study_t *self, const char *name)
{
    return intern(self->annotator_numbers, self->annotators, name);
}

void study_add_judgment(study_t *self, const bws_judgment_t *judgment, const char *tuple_id)
{
    g_array_append_vals(self->judgments, judgment, 1);
    strings_add(self->tuple_ids, tuple_id);
}

int64_t study_find_item(const study_t *self, const char *name)
{
    return find(self->item_numbers, name);
}

int64_t study_match_item(const study_t *self, const item_t *item)
{
    int64_t by_id = study_find_item(self, item->id);
    g_autofree char *text = g_strstrip(g_strdup(item->text));
    return by_id >= 0 ? by_id : study_find_item(self, text);
}

const char *study_text(const study_t *self, size_t item)
{
    const char *text = self->texts->pdata[item];
    return text ? text : strings_get(self->items, item);
}

bws_judgments_t study_judgments(const study_t *self)
{
    return (bws_judgments_t){(const void *)self->judgments->data, self->judgments->len,
                             self->items->n, self->annotators->n};
}
