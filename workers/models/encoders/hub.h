/* A model on the Hugging Face hub, by way of the cache that Python's huggingface_hub keeps too.
 * What is cached is used without asking the hub, so a name keeps its meaning on one machine. */
#pragma once

#include "cartography/base/progress.h"

typedef struct hub_model hub_model_t;

/* Whether `name` has the form [OWNER/]NAME[@REVISION]. */
bool hub_is_name(const char *name);

/* Touches nothing yet. `name` has that form. `progress` is borrowed and may be NULL. */
hub_model_t *hub_model_new(const char *name, const progress_t *progress);
void hub_model_destroy(hub_model_t **self_p);

/* Gives the cached file's path, which the caller frees, or NULL where the model has no such file.
 * Ask first for a file that every model has: its absence is reported as that of the model. */
int hub_model_fetch(hub_model_t *self, const char *file, char **path, err_t *err);
