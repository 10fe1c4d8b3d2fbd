/* A label is one string: a class name, a score as it was written ("-0.25"), or several class
 * names, sorted and joined by LABEL_SEPARATOR. The empty string is no label, and LABEL_NONE
 * is the answer that no class applies. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

#define LABEL_SEPARATOR "\x1f"
#define LABEL_NONE LABEL_SEPARATOR

/* Whether only a multilabel task takes it: several classes, or LABEL_NONE. */
static inline bool label_has_several(const char *label)
{
    return strchr(label, LABEL_SEPARATOR[0]) != NULL;
}

/* The class names; none for "" and LABEL_NONE. Free with g_strfreev. */
char **label_split(const char *label);
/* Whether the label is one finite decimal number. `score` may be NULL. */
bool label_score(const char *label, double *score);

/* Brings a label that was put together from parts into that form: trims each name, sorts them, and
 * drops empty and repeated ones. */
void label_normalize(GString *label);

/* From null, a string, a number, a boolean or an array of those, with spaces trimmed. The empty
 * array is LABEL_NONE. Caller frees. */
char *label_from_json(const json_t *value, err_t *err);
/* A new null, string, or array of strings. */
json_t *label_to_json(const char *label);
