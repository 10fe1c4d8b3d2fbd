/* A Label Studio project's labeling configuration, as far as classifying texts goes. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef struct {
    char *from_name, *to_name; /* of the first Choices tag that applies to a text */
    char *text_key;            /* where a task's data holds that text */
    GPtrArray *choices;        /* of strings, as they appear in results */
    bool multiple;
} ls_config_t;

ls_config_t *ls_config_parse(const char *xml, err_t *err);
void ls_config_destroy(ls_config_t **self_p);

/* A configuration that offers `classes`, an array of strings, for data.text. Caller frees. */
char *ls_config_write(const json_t *classes, bool multiple);

/* The text in a task's data, or NULL. Borrowed. */
const char *ls_config_text(const ls_config_t *self, const json_t *data);
/* The classes chosen in an annotation's `result`, as an array, or NULL. Borrowed. */
json_t *ls_config_chosen(const ls_config_t *self, const json_t *result);
/* A new `result` that chooses `label`, a class or an array of classes. Classes that the
 * configuration does not offer are left out. */
json_t *ls_config_result(const ls_config_t *self, const json_t *label);
