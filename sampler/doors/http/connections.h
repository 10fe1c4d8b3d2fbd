/* Keeps room for one more caller. Past the limit, the connections that have been idle longest are
 * closed. A few spare ones are accepted meanwhile, so that a caller is served, or told why not. */
#pragma once

#include "sampler/service/faults.h"

#include <microhttpd.h>

enum {
    MAX_CONNECTIONS = 512,
    SPARE_CONNECTIONS = 128,
};

typedef struct connections connections_t;

connections_t *connections_new(faults_t *faults);
/* After the last one has closed. */
void connections_destroy(connections_t **self_p);

/* For MHD_OPTION_NOTIFY_CONNECTION. */
void connections_notify(void *connections, struct MHD_Connection *connection, void **slot,
                        enum MHD_ConnectionNotificationCode code);
/* A connection is idle until a request's whole head has come, and again after the reply. */
void connections_begin_request(connections_t *self, struct MHD_Connection *connection);
void connections_end_request(connections_t *self, struct MHD_Connection *connection);
size_t connections_busy(const connections_t *self);
