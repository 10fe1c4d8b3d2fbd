/* The usual names of columns. */
#pragma once

#include "sampler/formats/span.h"

typedef enum {
    ROLE_METADATA,
    ROLE_TEXT,
    ROLE_LABEL,
    ROLE_ID,
    ROLE_ANNOTATOR,
} role_t;

/* How sure a name makes us of a column's role. */
typedef enum {
    NAME_UNKNOWN,
    NAME_POSSIBLE, /* "title", "score" */
    NAME_USUAL,    /* "review_text", "category" */
    NAME_EXACT,    /* "text", "label", "id" */
} name_rank_t;

/* What is compared of a name: folded, without spaces, '_' and '-', and without a remark in
 * brackets at its end. Caller frees. */
char *name_key(span_t name);
name_rank_t name_rank(const char *key, role_t role);
/* Whether an option's value, which may list several columns, names this one. */
bool name_is_listed(const char *key, const char *list);
/* "text", "label", "id" or "annotator". */
const char *role_name(role_t role);
