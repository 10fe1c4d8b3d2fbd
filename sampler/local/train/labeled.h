/* The labeled items that `train` and `evaluate` read. */
#pragma once

#include "sampler/local/labeled_files.h"

#include "cartography/base/param.h"
#include "cartography/features/vectors.h"
#include "cartography/learn/task.h"

#define LABELED_TASK_OPTION                                                                        \
    {                                                                                              \
        "task", PARAM_STRING, "TASK",                                                              \
            "What the labels are; by default scores if some are fractions, and otherwise classes", \
            .choices = TASK_CHOICES                                                                \
    }
#define LABELED_VECTORS_OPTION                                                                  \
    {                                                                                           \
        "vectors", PARAM_STRINGS, "FILE",                                                       \
            "A .npy file with a row for each item that is read; or one for each file, in order" \
    }

/* --labeled, --task and --vectors. */
extern const param_t labeled_options[];

/* Both fail where there is nothing to learn from the labels. */
int labeled_check(const labeled_files_t *self, err_t *err);
labeled_files_t *labeled_read(const json_t *options, const progress_t *progress, err_t *err);
/* Reads the file of --test, and gives it and `train` the same classes. */
labeled_files_t *labeled_read_test(const json_t *options, labeled_files_t *train,
                                   const progress_t *progress, err_t *err);
/* Numbers the targets by these classes, which include its own. */
int labeled_use_classes(labeled_files_t *self, const strings_t *names, err_t *err);

/* Each one's rows of --vectors, or NULL without that option. `test` may be NULL. */
int labeled_vectors(const json_t *options, const labeled_files_t *train,
                    const labeled_files_t *test, vectors_t **of_train, vectors_t **of_test,
                    err_t *err);

/* The items' values in a column of metadata, as text. Fails where one has none. */
strings_t *labeled_column(const labeled_files_t *self, const char *name, err_t *err);
