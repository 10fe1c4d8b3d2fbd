#include "sampler/studies/reviews/formats/itg.h"

static void add_edge(json_t *edges, const char *from, const char *to, const char *type)
{
    json_array_append_new(edges, json_pack("{s:s, s:s, s:s, s:{}}", "src_ix", from, "tgt_ix", to,
                                           "etype", type, "meta"));
}

static void add_spans(json_t *spans, json_t *edges, const node_t *node, const GArray *passages)
{
    g_autofree size_t *offsets = passages_in_characters(passages, node->text);
    for (size_t i = 0; i < passages->len; i++) {
        const passage_t *passage = passages_get(passages, i);
        json_array_append_new(
            spans, json_pack("{s:s, s:s%, s:s, s:o, s:s, s:I, s:I, s:{}}", "ix", passage->id,
                             "content", node->text + passage->start, passage->end - passage->start,
                             "ntype", passage->type ? passage->type : "s", "meta",
                             passage->meta ? json_incref(passage->meta) : json_object(), "src_ix",
                             node->id, "start", (json_int_t)offsets[2 * i], "end",
                             (json_int_t)offsets[2 * i + 1], "label"));
        add_edge(edges, node->id, passage->id, "link");
    }
}

json_t *itg_from_version(const version_t *version)
{
    const document_t *document = version->document;
    json_t *nodes = json_array(), *spans = json_array(), *edges = json_array();
    for (size_t i = 0; i < document->nodes->len; i++) {
        const node_t *node = document_get(document, i);
        json_array_append_new(nodes, json_pack("{s:s, s:s, s:s, s:O}", "ix", node->id, "content",
                                               node->text, "ntype", node_type_name(node->type),
                                               "meta", node->meta));
        if (node->parent)
            add_edge(edges, node->parent->id, node->id, "parent");
        if (i)
            add_edge(edges, document_get(document, i - 1)->id, node->id, "next");
        add_spans(spans, edges, node, node->sentences);
        add_spans(spans, edges, node, node->spans);
    }
    for (size_t i = 0; i < document->links->len; i++) {
        document_link_t link = g_array_index(document->links, document_link_t, i);
        add_edge(edges, link.from, link.to->id, "link");
    }
    return json_pack("{s:o, s:o, s:o, s:s, s:{s:s, s:s*, s:I}}", "nodes", nodes, "span_nodes",
                     spans, "edges", edges, "prefix", document->prefix, "meta", "title",
                     version->title, "license", version->license, "ix_counter",
                     (json_int_t)document->nodes->len);
}
