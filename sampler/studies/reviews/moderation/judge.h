/* The model of tone that the options ask for: a file, or the default with a chair's verdicts. */
#pragma once

#include "workers/models/harshness/moderate.h"

/* --verdicts. A command lists moderate_params beside it. */
extern const param_t judge_params[];

typedef struct {
    moderator_t moderator;
    trained_t *trained;
    graded_t *verdicts; /* or NULL */
    char *path;         /* the model's file; NULL for the default */
} judge_t;

/* `path` may be NULL. `options` hold those params, and perhaps "encoder". */
judge_t *judge_open(const char *path, const json_t *options, const progress_t *progress,
                    err_t *err);
void judge_destroy(judge_t **self_p);

/* Whether it is the default model, and had to do without its encoder. */
bool judge_is_makeshift(const judge_t *self);
/* Where its scores come from, in a few sentences for a page. Caller frees. */
char *judge_describe(const judge_t *self);

#define JUDGE_CAVEAT                                                                              \
    "A flag is a prompt to read, not a verdict. The model sees one sentence at a time. It flags " \
    "some that are blunt but fair, it misses some that wound, sarcasm most of all, and it knows " \
    "only English."
