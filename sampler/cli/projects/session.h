/* A command's transfer. While one is open, SIGINT and SIGTERM cancel it, so that it can drop what
 * it has staged or half written; the process then ends by that signal in session_destroy. */
#pragma once

#include "sampler/console/command.h"
#include "sampler/transfer/transfer.h"

typedef struct session session_t;

/* `project` may be NULL. A dry run needs no service. */
session_t *session_open(const args_t *args, const char *project, err_t *err);
/* Prints the transfer's notes. */
void session_destroy(session_t **self_p);

transfer_t *session_transfer(session_t *self);
