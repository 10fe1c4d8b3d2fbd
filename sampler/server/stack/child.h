/* A process that the server keeps alive: it is started again when it ends, and it ends with the
 * server, however that dies. Use from the main thread, which must run the default main loop. */
#pragma once

#include "cartography/base/base.h"

typedef struct child child_t;

typedef struct {
    const char *name; /* for logs */
    const char *const *argv;
    const char *folder; /* to work in, or NULL */
    int orphan_signal;  /* what it gets when the server dies */
    int shared_fd;      /* a descriptor that it inherits, or 0 */
    /* Before each start; or NULL. It may change the folder's files. A failure is the first start's,
     * and puts a later one off. */
    int (*prepare)(void *context, err_t *err);
    void (*on_exit)(void *context, int wait_status); /* unless it was asked to stop; or NULL */
    void *context;
} child_options_t;

child_t *child_start(const child_options_t *options, err_t *err);
/* For the runs that follow. */
void child_set_argv(child_t *self, const char *const *argv);
/* Sends a signal to the present run, if there is one. Another follows as usual. */
void child_signal(const child_t *self, int signal);
/* Sends SIGTERM, so that several children can wind down at once. */
void child_ask_to_stop(child_t *self);
/* Asks, and waits for the end. Returns whether a run ended with the status 0. */
bool child_stop(child_t *self);
/* Stops it first. */
void child_destroy(child_t **self_p);
