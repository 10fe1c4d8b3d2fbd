/* A project's labels as a model trains on them. Blocks: not for the loop's thread. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/items.h"
#include "sampler/store/shard.h"
#include "sampler/store/store.h"

typedef struct {
    char task[16]; /* "classify", "multilabel", "regress" or "scaling" */
    size_t n;
    uint32_t *groups;  /* ascending */
    strings_t *labels; /* each group's consensus, as sampler/formats/label.h writes labels */
    size_t n_tied;
    uint32_t *tied; /* groups with votes and no consensus: neither trained on nor picked again */
    size_t n_skipped;
    uint32_t *skipped; /* ascending: groups with a skip and no vote */
} labels_t;

labels_t *store_read_labels(store_t *store, const char *project, err_t *err);
void labels_destroy(labels_t **self_p);

/* Adds the rows of `shard` to `items`, each with its label. Entry i of the shard is rows[i] of the
 * project, in the group groups[i]. */
int store_label_rows(store_t *store, const char *project, const shard_t *shard,
                     const uint32_t *rows, const uint32_t *groups, items_t *items, err_t *err);
/* The items of one shard, each with its label. */
items_t *store_read_items(store_t *store, const char *project, size_t number, err_t *err);
