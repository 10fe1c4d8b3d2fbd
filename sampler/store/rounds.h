/* What rounds read from the store, and what they leave there. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/labels.h"
#include "sampler/store/shard.h"

/* A shard's size and groups, without its rows. */
shard_t *store_read_groups(store_t *store, const char *project, size_t number, err_t *err);

/* As a round keeps the labels that it trained on: without the task and the ties. */
void labels_pack(const labels_t *self, GByteArray *out);

typedef struct {
    json_t *record;   /* as round_show gives it, without picks */
    labels_t *labels; /* NULL where the round is not done, or is an old automatic one */
    GBytes *map;      /* packed, with a point for each label; empty where there is none */
    GBytes *space;    /* packed; empty but for ROUND_LATEST */
} stored_round_t;

enum {
    ROUND_LAST_MAPPED = 0,
    ROUND_LATEST = -1, /* the last that is done */
};

/* `number` is a round's, or one of the above. */
stored_round_t *store_read_round(store_t *store, const char *project, int64_t number, err_t *err);
void stored_round_destroy(stored_round_t **self_p);
