/* Labeled files and a pool file as a round needs them: what `import` makes of them, in memory. */
#pragma once

#include "cartography/round/round.h"
#include "sampler/local/sample/pool_file.h"
#include "workers/models/featurizer.h"

typedef struct {
    labeled_files_t *labeled;
    pool_file_t *file;
    pool_t *pool;         /* a shard for each of the file's chunks, then the labeled items */
    bool *eligible;       /* the first row of each unanswered text that passes --where */
    examples_t *examples; /* one for each labeled text, with its texts */
    examples_t *skipped;  /* or NULL */
    vectors_t *names;     /* of the classes, with --class-file and an encoder; or NULL */
    featurizer_t *featurizer;
    /* The space of the examples where only a part of the pool is to be embedded, and the pool has
     * n-grams alone. Otherwise NULL, and all are in the pool's space. */
    space_t *partial_space;
    bool *is_first; /* with an encoder: the first row of each text */
    size_t n_different;
} dataset_t;

/* From the options of `cartal sample`. */
dataset_t *dataset_load(const json_t *options, const progress_t *progress, err_t *err);
void dataset_destroy(dataset_t **self_p);

/* Of a row that came from the pool file. */
const char *dataset_id(const dataset_t *self, size_t row);
/* Of any row. */
const char *dataset_text(const dataset_t *self, size_t row);
