/* The exports of annotation tools: JSON whose rows must be flattened before columns are chosen.
 * Each tool is one file, and one row of the table in tool.c. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

/* The user_id that we export where the annotator is not one of Argilla's users. */
#define ARGILLA_NOBODY "00000000-0000-0000-0000-000000000000"

#define TOOL_LEFT_SPANS "marked spans and free text are left out, since a label is of a whole text"

/* What a tool makes of one of its rows. */
typedef struct {
    json_t *rows;     /* see tool_emit */
    const char *left; /* a note on something in the row that is not read, or NULL */
} flat_t;

typedef struct {
    const char *name;
    /* `shape` has each key of the file's first rows, with its first value that is not null. */
    bool (*recognizes)(const json_t *shape);
    /* Calls tool_emit once for each person's answers, or once with none. May change `row`. */
    void (*flatten)(json_t *row, flat_t *flat);
} tool_t;

extern const tool_t tool_label_studio, tool_doccano, tool_prodigy, tool_argilla;

/* NULL for none. */
const tool_t *tool_by_name(const char *name);
const tool_t *tool_by_shape(const json_t *shape);

/* Adds {"columns", "answers"} to the rows, and returns it. `answers` maps questions to labels, and
 * those alone can be the label column. An "item_id", as we export it, replaces the tool's own id.
 * Borrows all; `answers` and `annotator` may be NULL.
 *
 * The caller may set "submitted" in it, where the person has seen every question, and "spare",
 * where the row adds nothing unless that makes their silence an answer. */
json_t *tool_emit(flat_t *flat, json_t *columns, json_t *answers, json_t *annotator);
/* Removes keys from an object. `keys` are separated by spaces. */
void tool_drop(json_t *object, const char *keys);
/* Replaces the object under `key`, if any, by those of its members that `row` lacks. */
void tool_lift(json_t *row, const char *key);
bool tool_string_is(const json_t *value, const char *string);
