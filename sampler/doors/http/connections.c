#include "sampler/doors/http/connections.h"

#include <sys/socket.h>

enum {
    GRACE_MS = 500, /* for a new connection's request to arrive */
    CHECK_MS = 100,
};

struct connections {
    faults_t *faults;
    GQueue idle, busy; /* the former by how long they have been */
    unsigned timer;    /* while there are too many */
};

typedef struct {
    GList link;
    GQueue *queue; /* NULL once it is being closed */
    int fd;
    int64_t since;
} entry_t;

static void move(entry_t *entry, GQueue *queue)
{
    if (entry->queue)
        g_queue_unlink(entry->queue, &entry->link);
    if (queue)
        g_queue_push_tail_link(queue, &entry->link);
    entry->queue = queue;
    entry->since = g_get_monotonic_time();
}

static bool has_too_many(const connections_t *self)
{
    return self->idle.length + self->busy.length > MAX_CONNECTIONS;
}

static gboolean make_room(void *connections)
{
    connections_t *self = connections;
    int64_t old_enough = g_get_monotonic_time() - GRACE_MS * G_TIME_SPAN_MILLISECOND;
    while (has_too_many(self) && self->idle.length > 0) {
        entry_t *oldest = g_queue_peek_head(&self->idle);
        if (oldest->since > old_enough)
            break;
        shutdown(oldest->fd, SHUT_RDWR); /* libmicrohttpd sees the end, and closes it */
        move(oldest, NULL);
    }
    if (!has_too_many(self)) {
        self->timer = 0;
        return G_SOURCE_REMOVE;
    }
    faults_note(self->faults, FAULT_CONNECTIONS, "HTTP has too many connections in use");
    return G_SOURCE_CONTINUE;
}

void connections_notify(void *connections, struct MHD_Connection *connection, void **slot,
                        enum MHD_ConnectionNotificationCode code)
{
    connections_t *self = connections;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        move(*slot, NULL);
        g_clear_pointer(slot, g_free);
        return;
    }
    entry_t *entry = *slot = g_new0(entry_t, 1);
    entry->link.data = entry;
    entry->fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    move(entry, &self->idle);
    if (has_too_many(self) && !self->timer) {
        faults_note(self->faults, FAULT_CONNECTIONS,
                    "HTTP has too many connections, so those idle longest are closed");
        self->timer = g_timeout_add(CHECK_MS, make_room, self);
    }
}

static void move_if_open(struct MHD_Connection *connection, GQueue *queue)
{
    entry_t *entry =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (entry && entry->queue)
        move(entry, queue);
}

void connections_begin_request(connections_t *self, struct MHD_Connection *connection)
{
    move_if_open(connection, &self->busy);
}

void connections_end_request(connections_t *self, struct MHD_Connection *connection)
{
    move_if_open(connection, &self->idle);
}

size_t connections_busy(const connections_t *self)
{
    return self->busy.length;
}

connections_t *connections_new(faults_t *faults)
{
    connections_t *self = g_new0(connections_t, 1);
    self->faults = faults;
    return self;
}

void connections_destroy(connections_t **self_p)
{
    g_autofree connections_t *self = g_steal_pointer(self_p);
    if (self)
        g_clear_handle_id(&self->timer, g_source_remove);
}
