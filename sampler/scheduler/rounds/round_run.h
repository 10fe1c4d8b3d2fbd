/* One try at a claimed round: train, scan, select and publish. */
#pragma once

#include "sampler/scheduler/training/workshop.h"

typedef struct {
    workshop_t *workshop;
    void *owner;         /* whoever started it */
    json_t *claim;       /* what the store gave */
    const char *project; /* in the claim */
    int64_t started_at;
    int canceled;    /* atomic: the round should stop */
    int interrupted; /* atomic: it should, because the server does */
    bool beating;    /* for the loop's thread */
    bool published;  /* once it has been executed */

    GMutex lock; /* for what follows */
    char *stage;
    size_t done, total;
} round_run_t;

round_run_t *round_run_new(workshop_t *workshop, void *owner, json_t *claim);
round_run_t *round_run_ref(round_run_t *self);
/* Drops one reference. */
void round_run_destroy(round_run_t **self_p);

/* Blocks until the round is published, has failed, or is back in the queue. */
void round_run_execute(round_run_t *self);

/* From any thread, new objects: the arguments that prove the claim, and the progress so far. */
json_t *round_run_claim(const round_run_t *self);
json_t *round_run_progress(round_run_t *self);
