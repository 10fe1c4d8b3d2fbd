/* The TEI that GROBID makes of a PDF. */
#include "sampler/studies/reviews/formats/outline.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/xml.h"

/* With teiCoordinates, an element has boxes "PAGE,X,Y,W,H;...". */
static void note_page(xml_graph_t *graph, node_t *node, const xmlNode *element)
{
    const char *boxes =
        xml_attribute(element, "coords") ?: xml_attribute(xml_child(element, "s"), "coords");
    json_int_t page = node && boxes ? g_ascii_strtoll(boxes, NULL, 10) : 0;
    if (page > 0)
        document_add_passage(graph->document, node,
                             (passage_t){g_strconcat(node->id, "@page", NULL), 0,
                                         strlen(node->text), g_strdup("page"),
                                         json_pack("{s:I}", "page", page)});
}

static node_t *add(xml_graph_t *graph, const xmlNode *element, node_type_t type,
                   const xmlNode *content, const node_t *parent)
{
    node_t *node = xml_graph_add(graph, element, type, content, "label", parent);
    note_page(graph, node, element);
    g_autofree char *label = xml_text(xml_child(element, "label"), NULL);
    if (node)
        node_set_meta(node, "label", label);
    return node;
}

static void read_figure(xml_graph_t *graph, const xmlNode *figure, const node_t *parent)
{
    bool table = xml_attribute_is(figure, "type", "table");
    node_t *node =
        add(graph, figure, table ? NODE_TABLE : NODE_FIGURE, xml_child(figure, "head"), parent);
    g_autofree char *caption = xml_text(xml_child(figure, "figDesc"), NULL);
    node_set_meta(node, "caption", caption);
    if (xml_child(figure, "table"))
        xml_graph_add(graph, NULL, NODE_MEDIA, xml_child(figure, "table"), NULL, node);
}

static const node_t *read_heading(xml_graph_t *graph, const xmlNode *head, const node_t *last)
{
    g_autofree char *number = g_strdup(xml_attribute(head, "n"));
    if (number && g_str_has_suffix(number, "."))
        number[strlen(number) - 1] = '\0';
    const node_t *parent = last->type == NODE_ABSTRACT ? last : outline_parent(last, number);
    node_t *heading = add(graph, head, NODE_HEADING, head, parent);
    node_set_meta(heading, "section", number);
    return heading;
}

/* GROBID's divisions are flat, and one without a heading carries on the last section. Returns the
 * section that is open at the end. */
static const node_t *read_children(xml_graph_t *graph, const xmlNode *element,
                                   const node_t *section)
{
    const node_t *root = document_get(graph->document, 0);
    for_each_child (child, element) {
        if (xml_is(child, "head") && !(section->chapter && section->chapter->type == NODE_ABSTRACT))
            section = read_heading(graph, child, section);
        else if (xml_is(child, "p|head|item"))
            add(graph, child, xml_is(child, "item") ? NODE_LIST_ITEM : NODE_PARAGRAPH, child,
                section);
        else if (xml_is(child, "formula"))
            add(graph, child, NODE_FORMULA, child, section);
        else if (xml_is(child, "figure"))
            read_figure(graph, child, xml_is(element, "div") ? section : root);
        else if (xml_is(child, "note"))
            add(graph, child,
                xml_attribute_is(child, "place", "headnote") ? NODE_HEADNOTE : NODE_FOOTNOTE, child,
                root);
        else if (xml_is(child, "biblStruct"))
            add(graph, child, NODE_REFERENCE, child, root);
        else
            section = read_children(graph, child, section);
    }
    return section;
}

static json_t *read_authors(const xmlNode *header)
{
    json_t *names = json_array();
    for_each_child (author, xml_child(header, "fileDesc/sourceDesc/biblStruct/analytic")) {
        g_autofree char *name = xml_text(xml_child(author, "persName"), "roleName");
        if (*name)
            json_array_append_new(names, json_string(name));
    }
    return names;
}

void tei_read(const xmlNode *tei, const char *name, GPtrArray *versions)
{
    const xmlNode *header = xml_child(tei, "teiHeader");
    version_t *version = version_add(versions, name, 1);
    json_object_set_new(version->meta, "authors", read_authors(header));
    const xmlNode *licence = xml_find(header, "licence");
    g_autofree char *terms = xml_text(licence, NULL);
    version->license = g_strdup(xml_attribute(licence, "target") ?: *terms ? terms : NULL);
    xml_graph_t graph = xml_graph_start(version_start_document(version));
    const node_t *root = xml_graph_add(&graph, NULL, NODE_TITLE,
                                       xml_child(header, "fileDesc/titleStmt/title"), NULL, NULL);
    const xmlNode *abstract = xml_child(header, "profileDesc/abstract");
    if (xml_find(abstract, "p"))
        read_children(&graph, abstract,
                      document_add(graph.document, NULL, NODE_ABSTRACT, "Abstract", root));
    read_children(&graph, xml_child(tei, "text/body"), root);
    read_children(&graph, xml_child(tei, "text/back"), root);
    xml_graph_finish(&graph);
}
