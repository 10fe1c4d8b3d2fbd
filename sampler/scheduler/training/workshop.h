/* What one server has to train with: the store, the workers, threads, and what it remembers of
 * pools. Any thread may use it. */
#pragma once

#include "sampler/scheduler/jobs/dispatcher.h"
#include "sampler/scheduler/training/pool_notes.h"
#include "sampler/service/service.h"

typedef struct {
    store_t *store;
    dispatcher_t *dispatcher;
    const policy_t *policy;

    GMutex lock;         /* for what follows */
    GHashTable *threads; /* their names */
    GQueue notes;        /* of pool_notes_t, the last used first */
    GHashTable *parcels; /* see parcels.h */
    bool stopped;
} workshop_t;

/* Attaches itself to the service. */
workshop_t *workshop_new(service_t *service, dispatcher_t *dispatcher);
/* Starts no more threads. */
void workshop_stop(workshop_t *self);
bool workshop_is_busy(workshop_t *self);
/* Once it is stopped and not busy. */
void workshop_destroy(workshop_t **self_p);

/* What this server remembers of a pool. Release it with pool_notes_destroy. */
pool_notes_t *workshop_notes(workshop_t *self, const char *uid);
/* Runs `work` on a thread, unless one of this name is running or the workshop has stopped.
 * `release` frees the data in any case. Returns whether it started. */
bool workshop_background(workshop_t *self, const char *name, void (*work)(void *data), void *data,
                         GDestroyNotify release);

/* How long a call that must answer soon lets an encoder work. What it has embedded by then is kept,
 * so the same call gets further the next time. */
typedef struct {
    int64_t until; /* on the monotonic clock */
    bool has_worked;
    bool ran_out; /* and the work failed for that reason */
    double done;  /* then the share of the texts in hand that have their vectors */
} patience_t;

static inline patience_t patience_of(int seconds)
{
    return (patience_t){.until = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC};
}

/* Work for one project, on behalf of a round or a call. All of it is borrowed. */
typedef struct {
    workshop_t *workshop;
    const char *project;
    const progress_t *progress; /* or NULL */
    const int *canceled;        /* an atomic flag, or NULL */
    patience_t *patience;       /* or NULL, to wait for as long as it takes */
} errand_t;

errand_t errand_of(const call_t *call);
/* A request with no inputs yet. Takes the reference to `params`. */
job_request_t errand_request(const errand_t *self, const char *kind, json_t *params);
void job_request_clear(job_request_t *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job_request_t, job_request_clear)

/* Drops what this server remembers of pools. They are not known by project, so all of them go. */
void workshop_forget(workshop_t *self);
