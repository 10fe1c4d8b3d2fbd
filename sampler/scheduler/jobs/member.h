/* A worker as the dispatcher knows it. Guarded by the dispatcher's lock. */
#pragma once

#include "sampler/scheduler/jobs/batch.h"
#include "sampler/service/operation.h"

typedef struct {
    char *name;
    char *tag;          /* that no other worker has, for a request that `needs` this one */
    json_t *can;        /* the kinds of job and the tags that it announced */
    char *project;      /* the only one that its token lets it see, or NULL */
    GHashTable *cached; /* names of units; see batch.h */
    call_t *poll;       /* held while it waits for work */
    int64_t heard_at;
    size_t n_done;

    /* Its job, while `batch` is set. */
    batch_t *batch;
    GArray *units;
    char *job;        /* unique to this try, so that a late result matches nothing */
    json_t *progress; /* as last reported */
    int64_t advanced_at;
    bool hung;         /* its last job was taken away for lack of progress */
    GPtrArray *frames; /* inputs, then outputs, of its last job, where it keeps them */
} member_t;

/* From its first poll. */
member_t *member_new(const call_t *poll);
void member_free(void *member);

bool member_announced(const member_t *self, const char *ability);
bool member_can_do(const member_t *self, const job_request_t *request);

/* Answers its poll with a job. Takes `units`. */
void member_assign(member_t *self, batch_t *batch, GArray *units, double beat_seconds);
/* Hands the outcome in a poll's "done" to the batch. */
void member_finish(member_t *self, json_t *done, GPtrArray *outputs);
/* Takes its job away, if it has one. `fault`, or NULL, completes "worker NAME ...". */
void member_revoke(member_t *self, const char *fault);
void member_note_progress(member_t *self, const json_t *beat);
/* Answers its poll, if one is held, with no job. */
void member_dismiss(member_t *self);

json_t *member_describe(const member_t *self);
