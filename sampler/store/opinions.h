/* The annotators' own votes, without imported and final ones. Blocks: not for the loop's thread. */
#pragma once

#include "cartography/agreement/agreement.h"
#include "cartography/base/strings.h"
#include "sampler/store/store.h"

typedef struct {
    votes_t votes;
    strings_t *items, *annotators, *values; /* in byte order. In a project, an item is a group */
} opinions_t;

/* From an item, an annotator and a label in turn. Keeps one vote of a person on an item. */
opinions_t *opinions_new(const strings_t *fields);
opinions_t *store_read_opinions(store_t *store, const char *project, err_t *err);
void opinions_destroy(opinions_t **self_p);

/* Redis keeps the majority up to date by itself. Where the project's consensus is Dawid-Skene, this
 * fits the model if votes have come since, and stores its verdicts on the disputed groups.
 * Returns the project's task, consensus, ties and conflicts. */
json_t *store_update_consensus(store_t *store, const char *project, err_t *err);

/* Calls a paged Lua function until its end, and collects the NUL-ended fields of its blobs. */
strings_t *store_read_fields(store_t *store, const char *function, const char *project, err_t *err);
