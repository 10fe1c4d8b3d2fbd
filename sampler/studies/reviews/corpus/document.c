#include "sampler/studies/reviews/corpus/document.h"

const char *node_type_name(node_type_t type)
{
    static const char *const names[N_NODE_TYPES] = {
        "media",  "title", "abstract", "heading", "paragraph", "list",     "list_item",
        "figure", "table", "formula",  "caption", "bib_item",  "footnote", "headnote",
    };
    return names[type];
}

static void node_free(void *element)
{
    node_t *self = element;
    g_free(self->id);
    g_free(self->text);
    json_decref(self->meta);
    g_array_unref(self->sentences);
    g_array_unref(self->spans);
    g_free(self);
}

document_t *document_new(const char *prefix)
{
    document_t *self = g_new(document_t, 1);
    *self = (document_t){g_strdup(prefix), g_ptr_array_new_with_free_func(node_free),
                         g_array_new(false, false, sizeof(document_link_t)),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return self;
}

void document_destroy(document_t **self_p)
{
    document_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->prefix);
    g_ptr_array_unref(self->nodes);
    g_array_unref(self->links);
    g_hash_table_unref(self->by_id);
    g_free(self);
}

bool node_is_section(const node_t *self)
{
    return self->type == NODE_HEADING || self->type == NODE_ABSTRACT;
}

node_t *document_add(document_t *self, const char *id, node_type_t type, const char *text,
                     const node_t *parent)
{
    const node_t *section = !parent || node_is_section(parent) ? parent : parent->section;
    node_t *node = g_new(node_t, 1);
    *node = (node_t){
        .id = id ? g_strdup(id) : g_strdup_printf("%s_%u", self->prefix, self->nodes->len),
        .type = type,
        .text = g_strdup(text),
        .index = self->nodes->len,
        .parent = parent,
        .section = section,
        .chapter = section && section->chapter ? section->chapter : section,
        .meta = json_object(),
        .sentences = passages_new(),
        .spans = passages_new(),
    };
    g_ptr_array_add(self->nodes, node);
    g_hash_table_insert(self->by_id, g_strdup(node->id), node);
    return node;
}

node_t *document_add_front(document_t *self, const char *title, const char *abstract)
{
    node_t *root = document_add(self, NULL, NODE_TITLE, title ? title : "", NULL);
    if (abstract && *abstract)
        document_add(self, NULL, NODE_PARAGRAPH, abstract,
                     document_add(self, NULL, NODE_ABSTRACT, "Abstract", root));
    return root;
}

node_t *document_add_heading(document_t *self, const char *text, const char *number,
                             const node_t *parent)
{
    node_t *heading = document_add(self, NULL, NODE_HEADING, text, parent);
    node_set_meta(heading, "section", number);
    return heading;
}

void document_add_passage(document_t *self, node_t *node, passage_t passage)
{
    g_array_append_val(passage.type ? node->spans : node->sentences, passage);
    if (!g_hash_table_contains(self->by_id, passage.id))
        g_hash_table_insert(self->by_id, g_strdup(passage.id), node);
}

void document_link(document_t *self, const char *from, const char *to)
{
    void *kept_id, *source;
    const node_t *target = g_hash_table_lookup(self->by_id, to);
    if (target && g_hash_table_lookup_extended(self->by_id, from, &kept_id, &source) &&
        source != target)
        g_array_append_vals(self->links, &(document_link_t){kept_id, target}, 1);
}

int document_split(document_t *self, err_t *err)
{
    for (size_t i = 0; i < self->nodes->len; i++) {
        node_t *node = document_get(self, i);
        bool prose = node->type >= NODE_TITLE && node->type <= NODE_LIST_ITEM;
        if (prose && !node->sentences->len &&
            passages_split(node->sentences, node->text, node->id, err) < 0)
            return -1;
    }
    return 0;
}

const node_t *document_first(const document_t *self, node_type_t type)
{
    for (size_t i = 0; i < self->nodes->len; i++)
        if (document_get(self, i)->type == type)
            return document_get(self, i);
    return NULL;
}

char *document_abstract(const document_t *self)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < self->nodes->len; i++) {
        const node_t *node = document_get(self, i);
        if (node->type == NODE_PARAGRAPH && node->chapter && node->chapter->type == NODE_ABSTRACT)
            g_string_append_printf(text, "%s%s", text->len ? "\n" : "", node->text);
    }
    return g_string_free(text, false);
}

const char *node_meta(const node_t *self, const char *key)
{
    return json_string_value(json_object_get(self->meta, key));
}

void node_set_meta(node_t *self, const char *key, const char *value)
{
    if (value && *value)
        json_object_set_new(self->meta, key, json_string(value));
}
