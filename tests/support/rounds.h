/* For tests of rounds: a small project, and a worker that the test moves step by step. */
#pragma once

#include "tests/support/stack.h"
#include "workers/jobs/workbench.h"

#define SAMPLE "cartal sample --labeled seed.jsonl --pool pool.jsonl --json "
#define ROUND "cartal round p --json "

/* Writes seed.jsonl, with 90 labels of 3 classes, and pool.jsonl, and imports them as "p". */
void import_corpus(size_t n_pool);
/* Fails the test unless `round` and `sample` print the same batch, which it returns. */
json_t *assert_round_is_sample(const char *options);
/* A field of a round of "p", as round_show has it now. */
json_t *round_field(int round, const char *key);
bool round_is(int round, const char *state);
size_t count_workers(void);

/* It sends no heartbeats by itself. */
typedef struct {
    client_t *client;
    const char *name;
    workbench_t *bench;
    message_t *order; /* the job that it holds, or NULL */
    message_t *done;  /* what its next poll hands in, or NULL */
} puppet_t;

puppet_t *puppet_new(const char *name);
void puppet_destroy(puppet_t **self_p);

/* One poll. Gives the kind of its new job, or NULL. */
const char *puppet_poll(puppet_t *self);
/* Does its job as a real worker would, without handing it in. */
void puppet_work(puppet_t *self);
/* Works until it holds a job of this kind. */
void puppet_work_until(puppet_t *self, const char *kind);
/* Gives the server's answer, which lives until the test ends. */
json_t *puppet_beat(puppet_t *self);
