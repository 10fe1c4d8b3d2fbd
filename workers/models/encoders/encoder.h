/* Turns texts into dense vectors with a pretrained model: what `--encoder` opens. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/base/strings.h"

/* The help of every `--encoder` option. */
#define ENCODER_HELP                                                                          \
    "A sentence encoder: a Hugging Face name such as all-MiniLM-L6-v2, or a model's folder; " \
    "add :int8 for speed. Or a word2vec, GloVe or fastText file"

/* Does not change once open, so threads may share one. */
typedef struct encoder encoder_t;

/* `spec` is a file of word vectors, a model's folder, or [OWNER/]NAME[@REVISION] on the Hugging
 * Face hub, which is downloaded unless it is in the cache. A model's spec may end in ":int8".
 * Takes a fraction of a second or more, so keep the result. `progress` may be NULL. */
encoder_t *encoder_open(const char *spec, const progress_t *progress, err_t *err);
void encoder_destroy(encoder_t **self_p);

/* `spec` with a path made absolute, so that it means the same in a process with another working
 * folder. Opens nothing. Caller frees. */
char *encoder_absolute_spec(const char *spec);

size_t encoder_dimension(const encoder_t *self);

/* Lower-case letters, digits and '-', such as "bert-f32-0123456789abcdef": a hash of the model's
 * content and settings, not of its name or place. Vectors of equal identity are comparable, so
 * store it with whatever is computed from them. */
const char *encoder_identity(const encoder_t *self);

/* texts->n rows of encoder_dimension() finite floats, computed on all cores. Caller frees.
 * Rows have unit length only where the model says so, and a text with no known word gives zeros.
 * On one kind of CPU a text's row is the same, bit for bit, whatever the other texts and the
 * number of threads. Over-long texts are cut at the model's limit. */
float *encoder_embed(const encoder_t *self, const strings_t *texts, const progress_t *progress,
                     err_t *err);

/* The ids of the tokens that a transformer reads for `text`, or NULL for word vectors. Caller
 * frees. */
uint32_t *encoder_tokenize(const encoder_t *self, const char *text, size_t *n);
