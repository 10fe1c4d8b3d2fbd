/* One HTTP request and its reply. For the main loop's thread only.
 *
 * A request goes to its handler twice: once with its head, which the handler answers with
 * http_read_body or a reply, and once with its body, which it answers with a reply. Either answer
 * may come later from a callback: the connection is suspended and the request lives until then.
 * After a reply the request must not be used. */
#pragma once

#include "proto/params.h"

#include <microhttpd.h>
#include <stdio.h>

typedef struct http_request http_request_t;
typedef void http_handler_fn(http_request_t *request, void *context);

const char *http_method(const http_request_t *self);
const char *http_path(const http_request_t *self);
/* NULL where absent. */
const char *http_header(const http_request_t *self, const char *name);
/* Whether a header says that it came through a proxy. */
bool http_is_forwarded(const http_request_t *self);
/* Whether it came from loopback, and through no proxy that says so. */
bool http_is_local(const http_request_t *self);
/* Adds the URL's query to `values`, each entry converted to the kind that `tables` give it. */
int http_query(const http_request_t *self, const param_t *const *tables, json_t *values,
               err_t *err);

/* Frees `data` when the request ends, however it ends. */
void http_keep(http_request_t *self, void *data, GDestroyNotify destroy);

/* Reads at most `limit` bytes, into `spool` (borrowed) or, where that is NULL, into memory. Then
 * calls `on_body`. A longer body is refused with 413. */
void http_read_body(http_request_t *self, size_t limit, FILE *spool, http_handler_fn *on_body,
                    void *context);
/* The body in memory as a JSON object, which is empty where the body is. Caller owns it. */
json_t *http_body_json(const http_request_t *self, err_t *err);

/* A header for the reply that follows. */
void http_add_header(http_request_t *self, const char *name, const char *value);
void http_reply_text(http_request_t *self, const char *content_type, const char *text);
void http_reply_json(http_request_t *self, const json_t *body);
void http_reply_status(http_request_t *self, unsigned status, const json_t *body);
/* All of `file`, which is flushed and may be closed as soon as this returns. */
void http_reply_file(http_request_t *self, const char *content_type, FILE *file);
/* {"error": {"code", "message"}}, with the status that goes with the code. */
void http_reply_error(http_request_t *self, const err_t *err);
/* The same with a status of the caller's. */
void http_reply_refusal(http_request_t *self, unsigned status, const err_t *err);

/* For the listener, whose `source` runs libmicrohttpd. */
http_request_t *http_request_new(struct MHD_Connection *connection, GSource *source,
                                 const char *method, const char *path, http_handler_fn *on_head,
                                 void *context);
/* Takes the request as far as it can go, each time that libmicrohttpd calls. */
enum MHD_Result http_request_advance(http_request_t *self, const char *data, size_t *size);
void http_request_free(http_request_t *self);
