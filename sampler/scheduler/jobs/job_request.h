/* Work for the workers. Everything in a request is borrowed until it has been run. */
#pragma once

#include "cartography/base/progress.h"
#include "proto/message.h"

typedef struct {
    const char *kind;    /* a row of workers/jobs/table.c, or a job of another kind of worker */
    const char *needs;   /* a tag that the worker must announce as well, or NULL */
    const char *project; /* projects take turns; NULL for work that belongs to none */
    json_t *params;      /* or NULL */
    GPtrArray *inputs;   /* of GBytes, or NULL */
    bool background;     /* gives way to other work */
    const progress_t *progress; /* or NULL; must be quick, and submit nothing */
    const int *canceled;        /* an atomic flag that ends the wait, or NULL */
} job_request_t;

/* Divides a request over the workers. Each job's parameters gain "units": some of the numbers
 * from first_unit to n_units - 1. */
typedef struct {
    size_t first_unit, n_units;
    /* Units of one name are cheap for a worker that has done them before. NULL if none are. */
    const char *cache_name;
    size_t most_cached, most_fresh; /* units in one job */
    const char *stage;              /* for progress */
    /* Gets each job's reply, in no order, on the thread that waits. Every unit comes once. */
    int (*collect)(void *context, const message_t *reply, const GArray *units, err_t *err);
    void *context;
} spread_t;
