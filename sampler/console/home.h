/* The folder of a local stack: its data, sockets, lock and log. */
#pragma once

#include "cartography/base/base.h"

#define HOME_HELP "The local stack's folder (default ~/.local/share/cartal)"

/* The absolute path of the folder that --home names, or of the default where `option` is NULL.
 * The caller frees this and the other strings. */
char *home_path(const char *option);

/* A path by which this process can reach the socket `name` in the folder, however long the
 * folder's own path is. */
char *home_socket(const char *home, const char *name);
/* The server's ZeroMQ endpoint. */
char *home_endpoint(const char *home);

/* Creates the folder, for its owner alone, and makes this process its server until it ends. */
int home_claim(const char *home, err_t *err);
/* The process id of the folder's server: 0 where none runs, -1 where it runs in another
 * container. Not for the server itself. */
GPid home_server(const char *home);
