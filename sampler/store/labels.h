/* A project's labels as a model trains on them. Blocks: not for the loop's thread. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/store/store.h"

typedef struct {
    char task[16]; /* "classify", "multilabel", "regress" or "scaling" */
    size_t n;
    uint32_t *groups;  /* ascending */
    strings_t *labels; /* each group's consensus, as sampler/formats/label.h writes labels */
    size_t n_tied;
    uint32_t *tied; /* groups with votes and no consensus: neither trained on nor picked again */
} labels_t;

labels_t *store_read_labels(store_t *store, const char *project, err_t *err);
void labels_destroy(labels_t **self_p);
