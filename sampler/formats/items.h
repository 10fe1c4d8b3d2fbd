/* Items in columns: what readers give and writers take. All strings are UTF-8 without NULs. */
#pragma once

#include "cartography/base/strings.h"

enum {
    ITEMS_CHUNK_ROWS = 4096,
    ITEMS_CHUNK_BYTES = 1 << 20, /* a chunk ends with the row that takes it past this */
};

/* The keys, or the columns, that files have for an item's fields of those names. */
#define ITEM_ANNOTATOR_KEY "annotator"
#define ITEM_INHERITED_KEY "label_inherited"
#define ITEM_SOURCE_KEY "label_source" /* of a finished set: "person" or "model" */

/* One item, borrowed. In items_add, NULL stands for "". */
typedef struct {
    const char *id;
    const char *text;
    const char *label;     /* "" for none; see label.h */
    const char *metadata;  /* the text of a JSON object, or "" for none */
    const char *annotator; /* "" where the file names none */
    size_t line;           /* where its row starts in the file, from 1 */
    bool inherited;        /* the label was given to a duplicate of this text */
} item_t;

item_t item_without_nulls(const item_t *item);

/* Every column holds n entries. A column may be taken with g_steal_pointer. */
typedef struct {
    size_t n;
    strings_t *ids, *texts, *labels, *metadata, *annotators;
    size_t *lines;
    bool *inherited;
    size_t capacity;
    bool sparse_pairs; /* the texts are LIBSVM features, such as "3:0.5 7:1" */
} items_t;

items_t *items_new(void);
void items_destroy(items_t **self_p);

void items_add(items_t *self, const item_t *given);
/* Completes a row whose five strings were added to the columns directly. */
void items_end_row(items_t *self, size_t line, bool inherited);
/* Its strings last until the next items_add. */
item_t items_get(const items_t *self, size_t i);
