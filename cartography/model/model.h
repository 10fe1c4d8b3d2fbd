/* A trained model with all that is needed to apply it to new texts, and its file format. */
#pragma once

#include "cartography/model/predictor.h"

enum {
    MODEL_VERSION = 2,
    MODEL_MAX_BYTES = 2000 << 20,
};

/* Owns its parts. Immutable once filled. */
typedef struct {
    task_t task;
    strings_t *classes;     /* their names, in the order of the outputs; none for scores */
    float lowest, highest;  /* the range of the scores that it was trained on */
    char *encoder;          /* makes the rows' dense part; NULL if none or the user does */
    char *encoder_identity; /* tells whether that is still the same encoder */
    char *learner;          /* what applies a network, or NULL */
    space_t *space;
    predictor_t *predictor;
} model_t;

/* With a copy of `classes`, the targets' task and range, and the rest empty. */
model_t *model_new(const targets_t *targets, const strings_t *classes);
void model_destroy(model_t **self_p);

uint32_t model_width(const model_t *self);

/* The file's bytes: docs/models.md has the layout. */
GBytes *model_pack(const model_t *self);
/* From bytes that cannot be trusted. */
model_t *model_unpack(const void *bytes, size_t size, err_t *err);
/* The part after the checksum, which a fuzzer could not get past. */
model_t *model_unpack_body(const void *bytes, size_t size, err_t *err);
