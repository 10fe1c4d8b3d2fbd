/* From labels as files have them to the numbers that learners take. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/learn/task.h"

/* Multilabel if some item has several labels; regress if all are numbers and, with more than two
 * different ones, some are not whole; otherwise classify. Ignores "". */
task_t labels_task(const strings_t *labels);

/* The class names in byte order, each once. Ignores "". */
strings_t *labels_classes(const strings_t *labels);
/* Where `name` is among such classes, or -1. */
ptrdiff_t classes_find(const strings_t *classes, const char *name);

/* Whether the task takes a label of this form. Every way in asks this. */
int label_check(const char *label, task_t task, err_t *err);
/* One target for each label. Fails on an empty label, unless the task is multilabel; on a class
 * that `classes` lacks; and on a label that does not suit the task. `classes` is not used for
 * scores. `lines` may be NULL; with it, the message starts "line N: ". */
targets_t *labels_to_targets(const strings_t *labels, const size_t *lines, task_t task,
                             const strings_t *classes, err_t *err);
