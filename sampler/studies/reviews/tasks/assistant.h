/* A trained model of one of the three tasks, and its file. */
#pragma once

#include "sampler/studies/reviews/tasks/cases.h"
#include "workers/models/trained.h"

enum {
    /* Covers the header and what the traits mean. In 1, skimming's traits were all of one size. */
    ASSISTANT_VERSION = 2
};

/* Stored in files. */
typedef enum {
    ASSIST_SCORE,
    ASSIST_PRAGMATICS,
    ASSIST_SKIM,
} assistance_t;

/* The command's: "score", "pragmatics" or "skim". */
const char *assistance_name(assistance_t task);

typedef struct {
    trained_t *trained;
    rating_scale_t scale; /* of the scores that it learned */
    uint32_t format;      /* its file's ASSISTANT_VERSION */
} assistant_t;

/* Pragmatics needs no traits, so its file is an ordinary model's and `cartal predict` reads it.
 * The other two put a header before one, which keeps commands that know no traits from it. */
GBytes *assistant_pack(assistance_t task, const model_t *model, rating_scale_t scale);
/* `encoder` and `progress` are as for trained_open. */
assistant_t *assistant_open(assistance_t task, const char *path, const char *encoder,
                            const progress_t *progress, err_t *err);
void assistant_destroy(assistant_t **self_p);

/* cases->n x model_width outputs. Caller frees. */
float *assistant_apply(const assistant_t *self, const cases_t *cases, err_t *err);
