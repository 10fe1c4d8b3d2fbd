/* A client of Label Studio's own API. Blocks. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef struct ls_api ls_api_t;

/* `key` is a personal access token or a legacy token. */
ls_api_t *ls_api_new(const char *url, const char *key);
void ls_api_destroy(ls_api_t **self_p);

/* A GET, or a POST where there is a `body`, whose reference it takes. `path` starts with "/api/".
 * The caller owns the result. */
json_t *ls_api_call(ls_api_t *self, const char *path, json_t *body, err_t *err);

/* A project's description, after `changes`, whose reference it takes and which may be NULL. */
json_t *ls_api_project(ls_api_t *self, int64_t ls_project, json_t *changes, err_t *err);
/* {tasks, total}: the first `n`, by id, that pass all `filters`, whose reference it takes. */
json_t *ls_api_tasks(ls_api_t *self, int64_t ls_project, json_t *filters, int n, err_t *err);
/* A new filter. Takes the reference to `value`. */
json_t *ls_api_filter(const char *column, const char *type, const char *test, json_t *value);

/* Label Studio's own clock at its last reply, in seconds since 1970, or 0 where it gave none. */
int64_t ls_api_time(const ls_api_t *self);
