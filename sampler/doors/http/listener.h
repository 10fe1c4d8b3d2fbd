/* libmicrohttpd on the default GMainContext. */
#pragma once

#include "sampler/doors/http/request.h"
#include "sampler/service/faults.h"

typedef struct listener listener_t;

/* `address` is "HOST:PORT", where port 0 means any free one, or "unix:PATH". The two PEM files
 * turn TLS on, and are both NULL without it. */
listener_t *listener_new(const char *address, const char *certificate_file, const char *key_file,
                         faults_t *faults, http_handler_fn *on_head, void *context, err_t *err);
/* No request may be waiting for its handler's answer. */
void listener_destroy(listener_t **self_p);

/* Whether the request that has just begun is one too many. `err` then says so. */
bool listener_is_overrun(const listener_t *self, err_t *err);
/* Such as "http://127.0.0.1:8080". */
const char *listener_url(const listener_t *self);
/* Whether only this machine can reach such an address. */
bool listener_address_is_local(const char *address);
