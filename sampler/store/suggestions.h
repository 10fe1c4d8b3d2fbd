/* Other models' labels, as suggestions.lua keeps them. Blocks: not for the loop's thread. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/model/hints.h"
#include "sampler/store/store.h"

/* One source's answer for one item. Borrowed. */
typedef struct {
    const char *id;
    const char *label; /* as in label.h; "" where the source has no answer */
    size_t n;          /* of what follows, with the label's classes first; 0 for a bare label */
    const char *const *classes;
    const float *chances;
} suggestion_t;

/* The entry of the list that store_suggest takes. */
json_t *suggestion_entry(const suggestion_t *suggestion);
/* Refuses an id that the project lacks. */
int store_check_suggested_ids(const store_call_t *call, store_t *store, err_t *err);
/* The call's arguments are "source" and "entries". Returns `changed`, and the source's `items`. */
json_t *store_suggest(const store_call_t *call, store_t *store, err_t *err);

/* All of a project's at one time. Immutable, and a g_atomic_rc_box. */
typedef struct {
    int64_t version;
    strings_t *sources; /* oldest first */
    strings_t *classes; /* all that any of them names, in no order */
    hints_t *hints;     /* by group, with places in those two lists */
    hints_t *blanks;    /* by group: the sources that had no answer */
} suggestions_t;

/* `listing` is what the store's function "sources" gave. */
suggestions_t *store_read_suggestions(store_t *store, const char *project, const json_t *listing,
                                      err_t *err);
void suggestions_destroy(suggestions_t **self_p);
/* For pool_notes_keep. */
void suggestions_clear(void *self);

/* The hints on n groups for a model of these classes, which are in byte order. */
hints_t *suggestions_on(const suggestions_t *self, const strings_t *classes, const uint32_t *groups,
                        size_t n);
