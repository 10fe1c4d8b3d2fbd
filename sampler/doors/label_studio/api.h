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

/* Label Studio's own clock at its last reply, in seconds since 1970, or 0 where it gave none. */
int64_t ls_api_time(const ls_api_t *self);
