/* The labeled items that `train` and `evaluate` read. */
#pragma once

#include "sampler/local/labeled_files.h"

#include "cartography/base/param.h"
#include "cartography/features/vectors.h"

/* --labeled, --task and --vectors. */
extern const param_t labeled_options[];

/* Fails where there is nothing to learn from them. */
labeled_files_t *labeled_read(const json_t *options, const progress_t *progress, err_t *err);
/* Reads the file of --test, and gives it and `train` the same classes. */
labeled_files_t *labeled_read_test(const json_t *options, labeled_files_t *train,
                                   const progress_t *progress, err_t *err);

/* Each one's rows of --vectors, or NULL without that option. `test` may be NULL. */
int labeled_vectors(const json_t *options, const labeled_files_t *train,
                    const labeled_files_t *test, vectors_t **of_train, vectors_t **of_test,
                    err_t *err);

/* The items' values in a column of metadata, as text. Fails where one has none. */
strings_t *labeled_column(const labeled_files_t *self, const char *name, err_t *err);
