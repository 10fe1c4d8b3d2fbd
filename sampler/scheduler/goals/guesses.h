/* A model's answers for the rows of one shard. A certificate is about stored ones, so that they
 * stay what was audited on any machine and in any later release. */
#pragma once

#include "sampler/scheduler/goals/understudy.h"
#include "sampler/scheduler/training/project_model.h"

typedef struct {
    size_t n;
    strings_t *answers; /* each once, as in answers.h; "" where there is no model */
    uint32_t *which;    /* each row's place among them */
    float *confidence;  /* NaN for scores */
} guesses_t;

/* Blocks. `texts` are the shard's. `understudy` may be NULL. */
guesses_t *guesses_make(const project_model_t *model, const understudy_t *understudy,
                        const pool_view_t *view, size_t shard, const strings_t *texts, err_t *err);
void guesses_destroy(guesses_t **self_p);

static inline const char *guesses_get(const guesses_t *self, size_t i)
{
    return strings_get(self->answers, self->which[i]);
}

/* Gives row i the guess for row j of `other`, which may be the same. */
void guesses_copy_row(guesses_t *self, size_t i, const guesses_t *other, size_t j);

/* The answers as strings, a u32 count, a u32 place for each row, then a f32 for each. */
void guesses_pack(const guesses_t *self, GByteArray *out);
guesses_t *guesses_unpack(unpack_t *in);
