/* The labeled items that `train` and `evaluate` read. */
#pragma once

#include "sampler/cli/sampling/labeled_files.h"

#include "cartography/base/param.h"

/* --labeled and --task. */
extern const param_t labeled_options[];

/* Fails where there is nothing to learn from them. */
labeled_files_t *labeled_read(const json_t *options, err_t *err);
/* Reads the file of --test, and gives it and `train` the same classes. */
labeled_files_t *labeled_read_test(const json_t *options, labeled_files_t *train, err_t *err);

/* The items' values in a column of metadata, as text. Fails where one has none. */
strings_t *labeled_column(const labeled_files_t *self, const char *name, err_t *err);
