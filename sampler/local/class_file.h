/* --class-file: a table with a column `label` and perhaps `description`, or a .txt file with a
 * class on each line. */
#pragma once

#include "cartography/base/param.h"
#include "cartography/base/progress.h"

#include <jansson.h>

extern const param_t class_file_options[];

/* In the file's order. Each label is there once, and there is at least one. */
typedef struct {
    strings_t *labels;
    strings_t *descriptions; /* "" for none */
} class_file_t;

/* Reads the file that `options` name as "class_file", in their "encoding". */
class_file_t *class_file_read(const json_t *options, const progress_t *progress, err_t *err);
void class_file_destroy(class_file_t **self_p);

/* The file's classes together with `used`, which may be NULL, in byte order. Notes those of `used`
 * that the file lacks. */
strings_t *class_file_classes(const class_file_t *self, const strings_t *used,
                              const progress_t *progress);
/* The class_phrase of each of `classes`, for class_vectors. */
strings_t *class_file_phrases(const class_file_t *self, const strings_t *classes);
