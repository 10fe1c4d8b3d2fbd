/* The worker: a client that asks a server for jobs and runs them, one at a time. */
#pragma once

#include "proto/client.h"

typedef struct {
    client_options_t server;
    const char *name;
    const json_t *without;    /* an array of kinds of job that it leaves to others, or NULL */
    int nice;                 /* added to the niceness of the threads that compute */
    size_t memory;            /* bytes that the process should keep to */
    const char *cache_folder; /* for features on disk */
    size_t cache_size;        /* bytes; 0 for no cache on disk */
    GHashTable *models;       /* name to trained_t. With any, it serves them and does no more. */
} worker_options_t;

/* Works until SIGINT or SIGTERM, and outlasts any absence of the server. Fails where the server
 * refuses it. Exits the process where a job hangs, since only that ends the job. */
int worker_run(const worker_options_t *options, err_t *err);
