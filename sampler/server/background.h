/* A server that outlives the command which starts it. */
#pragma once

#include "proto/params.h"

/* Forks, so it must come before any thread. Returns server_run's description once the server is
 * ready, or the server's own error. The log goes to server.log in `home`. */
json_t *background_start(const char *home, const json_t *options, err_t *err);
/* Returns once the server of `home`, its workers and its Redis have ended. */
int background_stop(const char *home, err_t *err);
