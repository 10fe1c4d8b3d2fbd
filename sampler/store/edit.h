/* Makes an edit: a change to many votes or rows that is all or none, and can be taken back.
 * edits.lua has the store's side. Everything here blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/upload.h"

/* One attempt at an edit, while it is planned. */
typedef struct {
    upload_t upload;
    const json_t *status; /* the project's `task`, and the `latest` edit that stands */
    json_t *plan;     /* edit_start's arguments. Add `kind`, `summary` and what the kind needs. */
    GPtrArray *steps; /* that are not yet staged */
    size_t n_steps, n_before;
} edit_t;

typedef struct {
    store_t *store;
    const char *project;
    const char *key;    /* the request key, or NULL */
    const char *digest; /* tells this request from another with the same key */
    /* Is called anew where an import or another edit came between. */
    int (*plan)(void *context, edit_t *edit, err_t *err);
    void *context;
} edit_request_t;

/* Returns once it is done: `edit`, `changed`, `summary` and `notice`. A retry gets that again. */
json_t *edit_make(const edit_request_t *request, err_t *err);

/* Takes the reference to `step`: an array of the name of one of store.steps, and its arguments. */
int edit_add_step(edit_t *self, json_t *step, err_t *err);
/* Keeps a piece for the edit's undoing. These two take the reference to the bytes. */
int edit_add_before(edit_t *self, GBytes *piece, err_t *err);
/* Has one of the project's keys, such as "shard:3", replaced. */
int edit_replace(edit_t *self, const char *kind, size_t number, GBytes *value, err_t *err);
/* Adds to what the caller is told. */
void edit_notice(edit_t *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A piece that an earlier edit has kept; empty after the last. */
GBytes *edit_read_before(const edit_t *self, int64_t number, size_t piece, err_t *err);
