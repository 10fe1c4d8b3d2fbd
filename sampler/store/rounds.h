/* What rounds read from the store, and what they leave there. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/labels.h"
#include "sampler/store/shard.h"

/* A shard's size and groups, without its rows. */
shard_t *store_read_groups(store_t *store, const char *project, size_t number, err_t *err);

/* The present answers of the groups that the events from `first` to `last` name, as the changes of
 * label_changes.h. NULL where the store cannot give them all. */
strings_t *store_read_answers(store_t *store, const char *project, int64_t first, int64_t last);

/* As a round keeps the labels that it trained on: without the task and the ties. */
void labels_pack(const labels_t *self, GByteArray *out);

typedef struct {
    json_t *record;       /* as round_show gives it, without picks */
    labels_t *labels;     /* NULL where the round is not done, or is an old automatic one */
    GBytes *map;          /* packed, with a point for each label; empty where none is kept */
    bool map_is_left_out; /* it was large, and a fit of these labels gives it again */
    GBytes *space;        /* packed; empty where the pool has had other features since */
} stored_round_t;

enum {
    ROUND_LAST_MAPPED = 0,
    ROUND_LATEST = -1, /* the last that is done */
};

/* `number` is a round's, or one of the above. */
stored_round_t *store_read_round(store_t *store, const char *project, int64_t number, err_t *err);
void stored_round_destroy(stored_round_t **self_p);
