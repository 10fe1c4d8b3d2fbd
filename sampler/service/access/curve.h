/* CURVE for ZeroMQ: key files, and the allow-list that a server holds its peers to. */
#pragma once

#include "cartography/base/base.h"

/* Writes a new secret key to `path`, for its owner alone, and the public key to `path`.pub.
 * Replaces neither. Returns the public key, which the caller frees. */
char *curve_generate(const char *path, err_t *err);

/* The key, in Z85, in a file that curve_generate wrote. Caller frees. */
char *curve_read_secret(const char *path, err_t *err);
char *curve_read_public(const char *path, err_t *err);

/* Answers ZAP requests on a thread of its own. */
typedef struct curve_gate curve_gate_t;

/* Makes the endpoints that `socket` binds from now on speak CURVE, and admit only the public keys
 * in `allow_file`. That file is read again for each new connection. */
curve_gate_t *curve_gate_new(void *zmq_context, void *socket, const char *key_file,
                             const char *allow_file, err_t *err);
/* Call it after closing the socket, since libzmq admits every key once the gate is gone, and before
 * ending the context, which it shuts down. */
void curve_gate_destroy(curve_gate_t **self_p);
