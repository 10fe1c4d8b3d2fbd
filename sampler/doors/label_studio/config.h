/* A Label Studio project's labeling configuration, as far as classifying texts goes. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef struct {
    char *from_name, *to_name; /* of the first Choices or Taxonomy tag about a whole text */
    const char *type;          /* "choices" or "taxonomy" */
    char *text_value;          /* what that text shows of a task's data, such as "$doc.body" */
    GPtrArray *choices;        /* of class names; a nested choice is "outer/inner" */
    json_t *paths;             /* by class name, where results name a choice by its path */
    bool multiple;
    unsigned n_controls; /* that could have been taken */
} ls_config_t;

ls_config_t *ls_config_parse(const char *xml, err_t *err);
void ls_config_destroy(ls_config_t **self_p);

/* A configuration that offers `classes`, an array of strings, for data.text. Caller frees. */
char *ls_config_write(const json_t *classes, bool multiple);

/* The text that a task's data shows, as a new string, or NULL. */
json_t *ls_config_text(const ls_config_t *self, const json_t *data);
/* New data that shows `text`. NULL where the configuration puts the text together from parts. */
json_t *ls_config_data(const ls_config_t *self, const char *text);
/* The classes chosen in an annotation's `result`, as a new array. It is NULL where there are none,
 * unless several may be chosen: then none is an answer too. */
json_t *ls_config_chosen(const ls_config_t *self, const json_t *result);
/* A new `result` that chooses `label`, a class or an array of classes. Classes that the
 * configuration does not offer are left out. */
json_t *ls_config_result(const ls_config_t *self, const json_t *label);
