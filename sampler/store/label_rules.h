/* What a label must be before the store gets it, whichever way it comes in: the form that training
 * takes (label_check), and a size that Redis deals with at once. Labels that were stored earlier
 * are not held to the sizes. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

enum {
    LABEL_MAX_CLASSES = 1000,
    LABEL_MAX_BYTES = 64 << 10,
};

/* `task` is the project's. */
int label_admit(const char *label, const char *task, err_t *err);

/* For a call that does not know the project's task. Fails for what no task takes. Otherwise it
 * notes in `args` why some tasks refuse the label, and the Lua function fails if its project has
 * one of them. `place` starts the message, and may be NULL. */
int label_admit_any(json_t *args, const char *label, const char *place, err_t *err);

/* For the classes that a project declares, which annotators must be able to see and type. */
int class_name_admit(const char *name, err_t *err);
