/* The classes that a project's owner has named, from which an encoder makes a model before the
 * first label. Blocks. */
#pragma once

#include "sampler/scheduler/training/pool_view.h"

/* In byte order, with those that are only in use. Reference counted. */
typedef struct {
    strings_t *classes;
    GBytes *vectors; /* a frame with one for each */
} class_names_t;

/* For a view whose vectors are an encoder's. `used` has the classes of the labels. */
class_names_t *class_names_of(const pool_view_t *view, const strings_t *used, err_t *err);
void class_names_destroy(class_names_t **self_p);
