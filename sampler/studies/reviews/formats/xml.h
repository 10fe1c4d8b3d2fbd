/* Walking an XML tree. Names are matched without their namespace, and a NULL node has nothing. */
#pragma once

#include "sampler/studies/reviews/corpus/document.h"

#include <libxml/tree.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Loads no DTD, expands no entity and opens nothing. `encoding` NULL trusts the document. */
xmlDoc *xml_parse(const char *bytes, size_t size, const char *encoding, err_t *err);

#define for_each_child(child, parent)                                             \
    for (const xmlNode *child = xmlFirstElementChild((xmlNode *)(parent)); child; \
         child = xmlNextElementSibling((xmlNode *)child))

/* `names` is one name, or several with "|" between. */
bool xml_is(const xmlNode *node, const char *names);
/* The first child along a path such as "front/article-meta", or NULL. */
const xmlNode *xml_child(const xmlNode *node, const char *path);
/* The first element below `node`, however deep, or NULL. */
const xmlNode *xml_find(const xmlNode *node, const char *names);
/* Borrowed; NULL if absent. */
const char *xml_attribute(const xmlNode *node, const char *name);
bool xml_attribute_is(const xmlNode *node, const char *name, const char *values);

/* The text inside, on one line, without that of the elements in `except` (or NULL). Elements other
 * than inline markup are set apart by spaces. Caller frees. */
char *xml_text(const xmlNode *node, const char *except);

/* Builds a document from elements, and links the nodes as the elements refer to each other. */
typedef struct {
    document_t *document;
    GHashTable *targets;   /* from an element's id to its node */
    GPtrArray *references; /* in pairs: a node, and the ids that it refers to */
} xml_graph_t;

xml_graph_t xml_graph_start(document_t *document);
/* Adds a node that stands for `element` and has the text of `content`, less `except`. Returns NULL
 * for a paragraph without text. */
node_t *xml_graph_add(xml_graph_t *self, const xmlNode *element, node_type_t type,
                      const xmlNode *content, const char *except, const node_t *parent);
void xml_graph_finish(xml_graph_t *self);
