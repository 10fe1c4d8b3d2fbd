#include "sampler/studies/reviews/formats/itg.h"

#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

static const char *string_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static size_t offset_at(const json_t *object, const char *key)
{
    json_int_t offset = json_integer_value(json_object_get(object, key));
    return (size_t)MAX(offset, 0);
}

/* "title" is a heading in F1000RD and the paper's title in NLPeer. */
static bool is_f1000rd(const json_t *nodes)
{
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (g_strv_contains((const char *[]){"article-title", "p", NULL},
                            string_at(json_array_get(nodes, i), "ntype")))
            return true;
    return false;
}

static node_type_t type_of(const json_t *node, bool f1000rd)
{
    static const struct {
        const char *name;
        node_type_t type;
    } renamed[] = {
        {"article-title", NODE_TITLE},  {"title", NODE_HEADING},
        {"p", NODE_PARAGRAPH},          {"ref", NODE_REFERENCE},
        {"disp-formula", NODE_FORMULA}, {"list-item", NODE_LIST_ITEM},
    };
    const char *name = string_at(node, "ntype"), *text = string_at(node, "content");
    if (g_str_equal(name, "label"))
        return g_ascii_strncasecmp(text, "table", 5) == 0                ? NODE_TABLE
               : *text == '(' || g_ascii_strncasecmp(text, "eq", 2) == 0 ? NODE_FORMULA
                                                                         : NODE_FIGURE;
    for (size_t i = 0; f1000rd && i < G_N_ELEMENTS(renamed); i++)
        if (g_str_equal(name, renamed[i].name))
            return renamed[i].type;
    for (node_type_t type = 0; type < N_NODE_TYPES; type++)
        if (g_str_equal(name, node_type_name(type)))
            return type;
    return NODE_MEDIA;
}

/* From each edge's `key` to its `value`, for the edges of one type. Borrows the strings. */
static GHashTable *edge_map(const json_t *graph, const char *type, const char *key,
                            const char *value)
{
    GHashTable *map = g_hash_table_new(g_str_hash, g_str_equal);
    const json_t *edges = json_object_get(graph, "edges");
    for (size_t i = 0; i < json_array_size(edges); i++) {
        const json_t *edge = json_array_get(edges, i);
        if (g_str_equal(string_at(edge, "etype"), type))
            g_hash_table_insert(map, (void *)string_at(edge, key), (void *)string_at(edge, value));
    }
    return map;
}

/* The nodes along their `next` edges, and otherwise as the file lists them. */
static GPtrArray *in_reading_order(const json_t *graph, err_t *err)
{
    const json_t *nodes = json_object_get(graph, "nodes");
    g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const char *id = string_at(json_array_get(nodes, i), "ix");
        if (!*id || !g_hash_table_insert(left, (void *)id, json_array_get(nodes, i))) {
            err_set(err, ERR_INPUT, "node %zu of the graph has no `ix` of its own", i + 1);
            return NULL;
        }
    }
    g_autoptr(GHashTable) next = edge_map(graph, "next", "src_ix", "tgt_ix");
    g_autoptr(GHashTable) previous = edge_map(graph, "next", "tgt_ix", "src_ix");
    GPtrArray *ordered = g_ptr_array_new();
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < json_array_size(nodes); i++) {
            const char *id = string_at(json_array_get(nodes, i), "ix");
            if (pass == 0 && g_hash_table_contains(previous, id))
                continue;
            for (void *node; id && g_hash_table_steal_extended(left, id, NULL, &node);
                 id = g_hash_table_lookup(next, id))
                g_ptr_array_add(ordered, node);
        }
    return ordered;
}

static json_t *meta_of(const json_t *node)
{
    json_t *meta = json_object();
    json_object_update(meta, json_object_get(node, "meta"));
    json_object_del(meta, "created_by");
    return meta;
}

static void read_spans(const json_t *graph, document_t *document)
{
    const json_t *spans = json_object_get(graph, "span_nodes");
    for (size_t i = 0; i < json_array_size(spans); i++) {
        const json_t *span = json_array_get(spans, i);
        node_t *node = g_hash_table_lookup(document->by_id, string_at(span, "src_ix"));
        const char *type = string_at(span, "ntype");
        bool sentence = g_str_equal(type, "s");
        if (node && *string_at(span, "ix"))
            document_add_passage(document, node,
                                 (passage_t){g_strdup(string_at(span, "ix")),
                                             offset_at(span, "start"), offset_at(span, "end"),
                                             sentence ? NULL : g_strdup(type),
                                             sentence ? NULL : meta_of(span)});
    }
    for (size_t i = 0; i < document->nodes->len; i++) {
        node_t *node = document_get(document, i);
        passages_from_characters(node->spans, node->text);
        passages_from_characters(node->sentences, node->text);
        passages_tidy(node->sentences, node->text);
    }
}

static int read_graph(const json_t *graph, document_t *document, err_t *err)
{
    if (!json_is_array(json_object_get(graph, "nodes")))
        return err_set(err, ERR_INPUT, "not an intertextual graph: it has no `nodes`");
    g_autoptr(GPtrArray) nodes = in_reading_order(graph, err);
    if (!nodes)
        return -1;
    bool f1000rd = is_f1000rd(json_object_get(graph, "nodes"));
    g_autoptr(GHashTable) parents = edge_map(graph, "parent", "tgt_ix", "src_ix");
    for (size_t i = 0; i < nodes->len; i++) {
        const json_t *given = nodes->pdata[i];
        const char *id = string_at(given, "ix"), *parent = g_hash_table_lookup(parents, id);
        g_autofree char *text = values_text(given, "content");
        node_t *node = document_add(document, id, type_of(given, f1000rd), text ? text : "",
                                    parent ? g_hash_table_lookup(document->by_id, parent) : NULL);
        json_object_update_new(node->meta, meta_of(given));
    }
    read_spans(graph, document);
    const json_t *edges = json_object_get(graph, "edges");
    for (size_t i = 0; i < json_array_size(edges); i++) {
        const json_t *edge = json_array_get(edges, i);
        if (g_str_equal(string_at(edge, "etype"), "link"))
            document_link(document, string_at(edge, "src_ix"), string_at(edge, "tgt_ix"));
    }
    return 0;
}

int itg_read_paper(const json_t *graph, version_t *version, err_t *err)
{
    const json_t *meta = json_object_get(graph, "meta");
    if (!version->license)
        version->license = values_text(meta, "license");
    json_object_update_missing_new(version->meta,
                                   json_pack("{s:o, s:O*}", "authors",
                                             values_names(json_object_get(meta, "contributors")),
                                             "doi", json_object_get(meta, "doi")));
    return read_graph(graph, version_start_document(version), err);
}

/* One field of all nodes, in which the sentences keep their ids. */
static void flatten(const document_t *document, review_t *review)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GArray) sentences = passages_new();
    for (size_t i = 0; i < document->nodes->len; i++) {
        const node_t *node = document_get(document, i);
        g_string_append(text, i ? "\n\n" : "");
        for (size_t s = 0; s < node->sentences->len; s++) {
            const passage_t *given = passages_get(node->sentences, s);
            passage_t moved = {g_strdup(given->id), text->len + given->start,
                               text->len + given->end};
            g_array_append_val(sentences, moved);
        }
        g_string_append(text, node->text);
    }
    review_field_t *field = review_add_field(review, MAIN_FIELD, text->str);
    if (field) {
        g_array_unref(field->sentences);
        field->sentences = g_steal_pointer(&sentences);
    }
}

int itg_read_review(const json_t *graph, const char *paper, const char *name, GPtrArray *versions,
                    err_t *err)
{
    OWNED(document) *document = document_new(name);
    if (read_graph(graph, document, err) < 0 || document_split(document, err) < 0)
        return -1;
    json_t *meta = json_object_get(graph, "meta");
    const node_t *title = document_first(document, NODE_TITLE);
    g_autofree char *id = values_text(meta, "review_id");
    review_t *review = version_add_review(
        version_add(versions, paper, version_in_title(title ? title->text : NULL, 1)),
        id ? id : name);
    review->reviewer = values_names_text(json_object_get(meta, "contributors"));
    review->license = values_text(meta, "license");
    json_object_set(review->scores, "overall", json_object_get(meta, "recommendation"));
    json_object_set(review->meta, "doi", json_object_get(meta, "doi"));
    flatten(document, review);
    return 0;
}

static bool recognizes(const json_t *value)
{
    return json_object_get(value, "nodes") && json_object_get(value, "edges");
}

static int read_alone(const json_t *graph, const char *name, GPtrArray *versions, err_t *err)
{
    const json_t *meta = json_object_get(graph, "meta");
    if (json_object_get(meta, "review_id"))
        return itg_read_review(graph, name, name, versions, err);
    g_autofree char *paper = values_text(meta, "doc_id");
    double number = score_parse(json_object_get(meta, "version"));
    return itg_read_paper(graph,
                          version_add(versions, paper ? paper : name,
                                      number >= 1 && number <= VERSION_MAX ? (unsigned)number : 1),
                          err);
}

const json_reader_t itg_reader = {recognizes, read_alone};
