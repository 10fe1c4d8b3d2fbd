/* A random sample of the different texts in a pool's file. Memory does not grow with the file, and
 * the sample does not depend on its order. */
#pragma once

#include "cartography/base/progress.h"

#include <jansson.h>

typedef struct {
    strings_t *texts;
    uint32_t *positions; /* of each among the file's items */
    size_t n_read;
    double share; /* roughly, of the file's different texts */
    bool sparse_pairs;
} unlabeled_t;

/* Reads "pool" with the read_params in `options`, and leaves out copies of `known`. */
unlabeled_t *unlabeled_read(const json_t *options, const strings_t *known, size_t most,
                            const progress_t *progress, err_t *err);
void unlabeled_destroy(unlabeled_t **self_p);
