/* The model of harshness that needs no file: support vector regression on the examples that come
 * with cartal, trained on first use.
 *
 * The user's cache keeps two files for each encoder, named by a hash of all that they rest on: the
 * model, and the examples' vectors, from which a model with a chair's verdicts is trained in a few
 * seconds. Verdicts quote confidential reviews, so nothing made from them is kept. A file that is
 * missing or damaged is made again. */
#pragma once

#include "workers/models/harshness/graded.h"
#include "workers/models/trained.h"

/* Of the small encoders, the one whose vectors keep the most of a sentence's tone. */
#define HARSHNESS_ENCODER "intfloat/e5-small-v2:int8"

/* Said wherever a default model without an encoder is used. */
#define HARSHNESS_WITHOUT_ENCODER                                                                  \
    "the default model's encoder could not be had, so words alone were judged, which misses most " \
    "harsh sentences"

/* `verdicts` are added to the examples, and `encoder` replaces HARSHNESS_ENCODER. Both may be NULL.
 * Where the usual encoder cannot be opened, `progress` is told why, and n-grams stand in. */
trained_t *harshness_default_model(const graded_t *verdicts, const char *encoder,
                                   const progress_t *progress, err_t *err);
