/* The HTTP door, on the default main context. docs/http.md lists its routes. */
#pragma once

#include "sampler/service/service.h"

typedef struct http http_t;

/* --http, --tls-cert, --tls-key and --behind-proxy. */
extern const param_t http_params[];

/* Refuses options that would let anyone but this machine's users in without credentials, or would
 * send tokens across a network in the clear. */
int http_check_options(const json_t *options, err_t *err);
/* Whether, with these options, there is an HTTP door that asks every caller for a token. */
bool http_needs_token(const json_t *options);

/* `options` were checked against http_params, and have "http". Borrows the service. */
http_t *http_new(service_t *service, const json_t *options, err_t *err);
/* Before service_destroy. Requests that still wait are told to retry. */
void http_destroy(http_t **self_p);

/* Such as "http://127.0.0.1:8080", with the port that was chosen for port 0. */
const char *http_url(const http_t *self);
