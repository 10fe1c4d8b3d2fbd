/* A paper as a graph: nodes in reading order, a tree of sections over them, and links. */
#pragma once

#include "sampler/studies/reviews/corpus/passage.h"

/* NLPeer's node types. */
typedef enum {
    NODE_MEDIA, /* what is not prose: an image, a table's cells, code */
    NODE_TITLE,
    NODE_ABSTRACT, /* its heading: the text is in the paragraphs below */
    NODE_HEADING,
    NODE_PARAGRAPH,
    NODE_LIST,
    NODE_LIST_ITEM,
    NODE_FIGURE, /* its label, such as "Figure 2" or "Box 1" */
    NODE_TABLE,
    NODE_FORMULA,
    NODE_CAPTION,
    NODE_REFERENCE,
    NODE_FOOTNOTE,
    NODE_HEADNOTE,
    N_NODE_TYPES
} node_type_t;

const char *node_type_name(node_type_t type);

typedef struct node {
    char *id; /* ITG's `ix` */
    node_type_t type;
    char *text;
    size_t index;
    const struct node *parent;  /* an earlier node, or NULL */
    const struct node *section; /* the nearest heading or abstract above it, or NULL */
    const struct node *chapter; /* the outermost one */
    json_t *meta;               /* an object: section, label, caption, id and so on */
    GArray *sentences, *spans;  /* of passage_t; spans are lines, pages and citations */
} node_t;

/* A citation or a cross-reference, from a node or one of its spans. */
typedef struct {
    const char *from;
    const node_t *to;
} document_link_t;

typedef struct {
    char *prefix;
    GPtrArray *nodes;
    GArray *links;
    GHashTable *by_id; /* from the id of a node, or of a passage in it, to the node */
} document_t;

document_t *document_new(const char *prefix);
void document_destroy(document_t **self_p);

static inline node_t *document_get(const document_t *self, size_t i)
{
    return self->nodes->pdata[i];
}

/* Appends a node. Without an `id`, it is named after the prefix and its place. */
node_t *document_add(document_t *self, const char *id, node_type_t type, const char *text,
                     const node_t *parent);
/* Adds the title, and the abstract where there is one. Returns the title, which is the root. */
node_t *document_add_front(document_t *self, const char *title, const char *abstract);
/* Adds a heading with its number, which may be NULL. */
node_t *document_add_heading(document_t *self, const char *text, const char *number,
                             const node_t *parent);
/* Takes the passage's parts. */
void document_add_passage(document_t *self, node_t *node, passage_t passage);
/* Does nothing unless both ids are known. */
void document_link(document_t *self, const char *from, const char *to);
/* Splits the nodes of prose that came without sentences. */
int document_split(document_t *self, err_t *err);

/* The first node of a type, or NULL. */
const node_t *document_first(const document_t *self, node_type_t type);
/* The abstract's paragraphs, a line each. Caller frees. */
char *document_abstract(const document_t *self);

bool node_is_section(const node_t *self);
/* NULL where it has none. */
const char *node_meta(const node_t *self, const char *key);
/* Does nothing for NULL or "". */
void node_set_meta(node_t *self, const char *key, const char *value);
