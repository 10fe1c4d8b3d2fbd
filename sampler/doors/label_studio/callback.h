/* What a backend must ask Label Studio, or remember of it, since its calls leave that out: the
 * annotations of imported tasks, and the version under which it shows a prediction's score.
 *
 * We call only the address in $LABEL_STUDIO_URL, or a loopback address that a caller on this
 * machine names. The token that Label Studio sends is kept in memory alone. Safe from any thread.
 */
#pragma once

#include "sampler/doors/label_studio/api.h"

/* From the body of a setup call about cartal's `project`. */
void callback_note_setup(const char *project, const json_t *body, bool local);
/* From Label Studio's description of its project, in a webhook. */
void callback_note_project(const char *project, const json_t *ls_project);

/* A client for the Label Studio that last called about this project; NULL where we may call none.
 */
ls_api_t *callback_api(const char *project, int64_t ls_project);
/* A new description of Label Studio's project, as far as mirror_new needs it, for a call that has
 * only its configuration; or NULL where nothing has told us the rest. */
json_t *callback_project(const char *project, int64_t ls_project, const char *label_config);
/* The title that the backend has there, if the Data Manager shows the scores of that version; or
 * NULL. `api` may be NULL. Caller frees. */
char *callback_title(const char *project, int64_t ls_project, ls_api_t *api);
