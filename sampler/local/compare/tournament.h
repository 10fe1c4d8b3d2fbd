/* One comparison of strategies, as its parts hand it on. */
#pragma once

#include "cartography/lab/comparison.h"
#include "proto/client.h"
#include "proto/params.h"

enum {
    TOURNAMENT_MAX_ENTRANTS = 64
};

typedef struct {
    char *name;
    json_t *options; /* checked against round_params */
    uint64_t stream; /* tells apart the random numbers of a strategy that is listed twice */
    /* For picks made elsewhere: a GArray of pool rows for each seed. Otherwise NULL. */
    GPtrArray *replayed;
} entrant_t;

typedef struct {
    const json_t *options;      /* checked */
    const progress_t *progress; /* gets the notes too; may be NULL */
    /* Opens a connection to the service whose workers run the trials, from any thread. NULL to run
     * them on this machine's cores. */
    client_t *(*connect)(const void *context, err_t *err);
    const void *context;
} tournament_request_t;

/* Owns its parts, but for the first two. */
typedef struct {
    const json_t *options;
    const progress_t *progress;
    testbed_t *testbed;
    strings_t *ids; /* of the pool's rows */
    protocol_t protocol;
    size_t n_seeds;
    GArray *entrants; /* of entrant_t */
    trial_t **trials; /* entrants x seeds */
    comparison_t *comparison;
} tournament_t;

/* With the entrants that --strategies lists, and no data yet. */
tournament_t *tournament_new(const tournament_request_t *request, err_t *err);
void tournament_destroy(tournament_t **self_p);
/* Takes `replayed`. */
void tournament_add_replay(tournament_t *self, const char *name, GPtrArray *replayed);

static inline entrant_t *tournament_entrant(const tournament_t *self, size_t i)
{
    return &g_array_index(self->entrants, entrant_t, i);
}

static inline size_t tournament_size(const tournament_t *self)
{
    return self->entrants->len * self->n_seeds;
}

/* The plan of one of the tournament_size trials, without a learner. */
trial_plan_t tournament_plan(const tournament_t *self, size_t trial);

/* In the order of their use. Each is a file of its own. */
int tournament_load(tournament_t *self, err_t *err);
int tournament_read_replay(tournament_t *self, const char *path, err_t *err);
int tournament_run(tournament_t *self, const tournament_request_t *request, err_t *err);
/* A new array with one row for each entrant. */
json_t *tournament_rows(const tournament_t *self);
/* The keys of those rows that are worth showing to people. Caller frees. */
char *tournament_columns(const tournament_t *self);
/* One sentence on what the tournament shows. Caller frees. */
char *tournament_verdict(const tournament_t *self);
int tournament_write_curves(const tournament_t *self, const char *path, err_t *err);
int tournament_write_picks(const tournament_t *self, const char *path, err_t *err);
int tournament_write_report(const tournament_t *self, const char *path, err_t *err);
int tournament_write_plot(const tournament_t *self, const char *path, err_t *err);
/* Fails unless the name says which notation the table is to have. */
int tournament_check_table(const char *path, err_t *err);
int tournament_write_table(const tournament_t *self, const char *path, err_t *err);
