/* JATS, as PubMed Central and F1000Research publish it, with the reviews among its sub-articles. */
#include "sampler/studies/reviews/formats/jats_reviews.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"
#include "sampler/studies/reviews/formats/xml.h"

/* These may stand inside a paragraph, and become nodes after it. */
#define BLOCKS                                                                                \
    "boxed-text|code|def-list|disp-formula|disp-formula-group|disp-quote|fig|fig-group|list|" \
    "preformat|supplementary-material|table-wrap|table-wrap-group|fn"
#define SECTIONS "sec|ack|app|notes"

static void read_children(xml_graph_t *graph, const xmlNode *element, const node_t *parent,
                          const char *number);

static void set_meta_text(node_t *node, const char *key, const xmlNode *element)
{
    g_autofree char *text = xml_text(element, NULL);
    if (*text && text[strlen(text) - 1] == '.' && g_str_equal(key, "section"))
        text[strlen(text) - 1] = '\0';
    node_set_meta(node, key, text);
}

static void read_float(xml_graph_t *graph, const xmlNode *element, const node_t *parent)
{
    bool table = xml_is(element, "table-wrap");
    node_t *node = xml_graph_add(graph, element, table ? NODE_TABLE : NODE_FIGURE,
                                 xml_child(element, "label"), NULL, parent);
    set_meta_text(node, "caption", xml_child(element, "caption"));
    if (!xml_is(element, "fig"))
        xml_graph_add(graph, NULL, NODE_MEDIA, element, "label|caption|object-id", node);
}

static void read_labeled(xml_graph_t *graph, const xmlNode *element, node_type_t type,
                         const node_t *parent)
{
    set_meta_text(xml_graph_add(graph, element, type, element, "label", parent), "label",
                  xml_child(element, "label"));
}

static void read_block(xml_graph_t *graph, const xmlNode *element, const node_t *parent);

static void read_nested_blocks(xml_graph_t *graph, const xmlNode *element, const node_t *parent)
{
    for_each_child (child, element) {
        (xml_is(child, BLOCKS) ? read_block : read_nested_blocks)(graph, child, parent);
    }
}

static void read_block(xml_graph_t *graph, const xmlNode *element, const node_t *parent)
{
    if (xml_is(element, "p|list-item|def-item")) {
        xml_graph_add(graph, element, xml_is(element, "p") ? NODE_PARAGRAPH : NODE_LIST_ITEM,
                      element, BLOCKS, parent);
        read_nested_blocks(graph, element, parent);
    } else if (xml_is(element, "list|def-list")) {
        read_children(graph, element, xml_graph_add(graph, element, NODE_LIST, NULL, NULL, parent),
                      NULL);
    } else if (xml_is(element, "fig|table-wrap|boxed-text")) {
        read_float(graph, element, parent);
    } else if (xml_is(element, "disp-formula")) {
        read_labeled(graph, element, NODE_FORMULA, parent);
    } else if (xml_is(element, "ref|fn")) {
        read_labeled(graph, element, xml_is(element, "fn") ? NODE_FOOTNOTE : NODE_REFERENCE,
                     parent);
    } else if (xml_is(element, "code|preformat|supplementary-material")) {
        xml_graph_add(graph, element, NODE_MEDIA, element, NULL, parent);
    } else {
        read_children(graph, element, parent, NULL);
    }
}

/* Sections without a label are counted, unless `number`, which is their parent's, is NULL. */
static void read_children(xml_graph_t *graph, const xmlNode *element, const node_t *parent,
                          const char *number)
{
    unsigned count = 0;
    for_each_child (child, element) {
        const xmlNode *title = xml_child(child, "title");
        if (!xml_is(child, SECTIONS) || !title) {
            read_block(graph, child, parent);
            continue;
        }
        node_t *heading = xml_graph_add(graph, child, NODE_HEADING, title, NULL, parent);
        g_autofree char *counted =
            number ? g_strdup_printf("%s%s%u", number, *number ? "." : "", ++count) : NULL;
        node_set_meta(heading, "section", counted);
        set_meta_text(heading, "section", xml_child(child, "label"));
        read_children(graph, child, heading, counted);
    }
}

/* F1000's DOIs end in the version, and its papers go by volume and number. */
static version_t *start_version(const xmlNode *front, const char *name, GPtrArray *versions)
{
    g_autofree char *doi = NULL;
    for_each_child (id, front) {
        if (!doi && xml_is(id, "article-id") && xml_attribute_is(id, "pub-id-type", "doi"))
            doi = xml_text(id, NULL);
    }
    g_autofree char *volume = xml_text(xml_child(front, "volume"), NULL);
    g_autofree char *place = xml_text(xml_child(front, "elocation-id"), NULL);
    bool f1000 = doi && g_str_has_prefix(doi, "10.12688/f1000research.") && *volume && *place;
    uint64_t number = f1000 ? g_ascii_strtoull(strrchr(doi, '.') + 1, NULL, 10) : 1;
    g_autofree char *paper = f1000 ? g_strconcat(volume, "-", place, NULL) : g_strdup(name);
    version_t *version =
        version_add(versions, paper, number >= 1 && number <= VERSION_MAX ? (unsigned)number : 1);
    json_object_update_new(version->meta,
                           json_pack("{s:o, s:s*}", "authors", jats_people(front), "doi", doi));
    version->license = jats_license(front);
    return version;
}

/* Teasers and graphical abstracts have a type, and the real one usually has none. */
static const xmlNode *main_abstract(const xmlNode *front)
{
    for_each_child (child, front) {
        if (xml_is(child, "abstract") && !xml_attribute(child, "abstract-type"))
            return child;
    }
    return xml_child(front, "abstract");
}

void jats_read(const xmlNode *article, const char *name, GPtrArray *versions)
{
    const xmlNode *front = xml_child(article, "front/article-meta");
    version_t *version = start_version(front, name, versions);
    xml_graph_t graph = xml_graph_start(version_start_document(version));
    const node_t *root = xml_graph_add(
        &graph, NULL, NODE_TITLE, xml_child(front, "title-group/article-title"), "fn|xref", NULL);
    if (main_abstract(front))
        read_children(&graph, main_abstract(front),
                      document_add(graph.document, NULL, NODE_ABSTRACT, "Abstract", root), NULL);
    read_children(&graph, xml_child(article, "body"), root, "");
    read_children(&graph, xml_child(article, "floats-group"), root, NULL);
    read_children(&graph, xml_child(article, "back"), root, NULL);
    xml_graph_finish(&graph);
    jats_read_reviews(article, version, versions);
}
