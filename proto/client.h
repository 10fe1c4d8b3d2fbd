/* A blocking client. One thread at a time may use it.
 *
 * Every request carries an idempotency key, so the client sends it again when the connection
 * drops or the server answers "unavailable", and the change still happens once. */
#pragma once

#include "proto/message.h"

typedef struct client client_t;

typedef struct {
    const char *endpoint; /* "tcp://host:port" or "ipc://path" */
    const char *token;    /* or NULL */
    /* CURVE keys in Z85, or NULL. With a server key and no secret key, a fresh pair is made. */
    const char *server_key, *secret_key;
    double timeout; /* seconds to wait for a reply; 0 for 120 */
    double retry;   /* seconds to keep trying an absent or unavailable server; 0 for 5 */
} client_options_t;

/* Does not wait for the server. Copies what it needs of `options`. */
client_t *client_new(const client_options_t *options, err_t *err);
void client_destroy(client_t **self_p);

/* Returns the result, which the caller owns. Takes the reference to `params`, which may be NULL. */
json_t *client_call(client_t *self, const char *op, json_t *params, err_t *err);

/* The same with binary frames (borrowed, or NULL) both ways: see message_result and ->frames.
 * Pass `key` to make a call repeatable across processes, or NULL for a fresh one. */
message_t *client_request(client_t *self, const char *op, json_t *params, GPtrArray *frames,
                          const char *key, err_t *err);

/* client_request in two halves, to prepare the next request while the server works on this one.
 * A request that is started while another is unfinished replaces it. */
void client_start(client_t *self, const char *op, json_t *params, GPtrArray *frames,
                  const char *key);
message_t *client_finish(client_t *self, err_t *err);

/* Makes calls fail with ERR_CANCELED while `fd` is readable; -1 for never. */
void client_interrupt_on(client_t *self, int fd);
