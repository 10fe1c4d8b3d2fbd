#include "sampler/doors/zeromq/door.h"

#include "sampler/service/access/address.h"

#include <errno.h>
#include <zmq.h>

enum {
    /* ZeroMQ holds this many messages of one peer, each of which may be large. */
    QUEUED_REQUESTS = 8,
    QUEUED_REPLIES = 1024,
    REQUESTS_PER_TURN = 256,
};

struct door {
    GSource source; /* each unanswered request holds a reference */
    service_t *service;
    void *socket; /* NULL once the door is closed */
    /* The socket's descriptor only signals changes, and a send may swallow the signal. */
    bool unread;
    strangers_t strangers;
};

typedef struct {
    door_t *door;
    GBytes *route;
    char *id;
} sender_t;

static void send_reply(void *context, json_t *result, GPtrArray *frames, const err_t *failure)
{
    g_autofree sender_t *sender = context;
    door_t *self = sender->door;
    if (self->socket) {
        OWNED(message) *reply = failure ? message_failure(sender->id, failure)
                                        : message_reply(sender->id, json_incref(result), frames);
        err_t err;
        /* A peer that is gone, or reads nothing, asks again if it still cares. */
        if (message_send(reply, self->socket, sender->route, &err) < 0 && err.code == ERR_LIMIT) {
            err_prefix(&err, "ask for less at a time");
            OWNED(message) *refusal = message_failure(sender->id, &err);
            message_send(refusal, self->socket, sender->route, &err);
        }
        self->unread = true;
    }
    g_bytes_unref(sender->route);
    g_free(sender->id);
    g_source_unref(&self->source);
}

/* Returns whether there was a request. */
static bool take_request(door_t *self)
{
    GBytes *route = NULL;
    OWNED(message) *message = NULL;
    request_head_t head = {0};
    err_t err;
    int status = message_receive(self->socket, &route, &message, &err);
    if (status == 0 || !route)
        return false;
    if (status > 0)
        status = message_parse_request(message, &head, &err);

    sender_t *sender = g_new(sender_t, 1);
    *sender = (sender_t){(door_t *)g_source_ref(&self->source), route, g_strdup(head.id)};
    if (status < 0) {
        send_reply(sender, NULL, NULL, &err);
    } else {
        const char *token = !head.token && self->strangers == STRANGERS_REFUSED ? "" : head.token;
        service_request_t request = {head.op, head.params, message->frames, head.key, token};
        caller_t worker = {.role = ROLE_WORKER};
        if (!token && self->strangers == STRANGERS_WORK)
            request.caller = &worker;
        service_call(self->service, &request, send_reply, sender);
    }
    return true;
}

static gboolean prepare(GSource *source, int *timeout)
{
    *timeout = -1;
    return ((door_t *)source)->unread;
}

static gboolean dispatch(GSource *source, GSourceFunc callback G_GNUC_UNUSED,
                         void *data G_GNUC_UNUSED)
{
    door_t *self = (door_t *)source;
    bool more = true;
    for (int i = 0; more && i < REQUESTS_PER_TURN; i++)
        more = take_request(self);
    self->unread = more;
    return G_SOURCE_CONTINUE;
}

static const GSourceFuncs source_functions = {.prepare = prepare, .dispatch = dispatch};

static void set_option(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

door_t *door_new(service_t *service, void *zmq_context)
{
    door_t *self = (door_t *)g_source_new((GSourceFuncs *)&source_functions, sizeof(door_t));
    self->service = service;
    self->socket = zmq_socket(zmq_context, ZMQ_ROUTER);
    self->unread = true;
    set_option(self->socket, ZMQ_ROUTER_MANDATORY, 1);
    set_option(self->socket, ZMQ_LINGER, 200);
    set_option(self->socket, ZMQ_RCVHWM, QUEUED_REQUESTS);
    set_option(self->socket, ZMQ_SNDHWM, QUEUED_REPLIES);
    set_option(self->socket, ZMQ_BACKLOG, 1024);
    set_option(self->socket, ZMQ_TCP_KEEPALIVE, 1);
    zmq_setsockopt(self->socket, ZMQ_MAXMSGSIZE, &(int64_t){MESSAGE_MAX_FRAME}, sizeof(int64_t));

    int fd = -1;
    zmq_getsockopt(self->socket, ZMQ_FD, &fd, &(size_t){sizeof fd});
    g_source_add_unix_fd(&self->source, fd, G_IO_IN);
    g_source_attach(&self->source, NULL);
    return self;
}

void door_treat_strangers(door_t *self, strangers_t strangers)
{
    self->strangers = strangers;
}

void *door_socket(const door_t *self)
{
    return self->socket;
}

int door_bind(door_t *self, const char *endpoint, err_t *err)
{
    set_option(self->socket, ZMQ_IPV6, strchr(endpoint, '[') != NULL);
    self->unread = true;
    if (!endpoint_is_local(endpoint))
        self->strangers = STRANGERS_REFUSED;
    if (zmq_bind(self->socket, endpoint) == 0)
        return 0;
    if (errno == EINVAL || errno == EPROTONOSUPPORT)
        return err_set(err, ERR_USAGE, "\"%s\" is not like tcp://127.0.0.1:7733 or ipc://PATH",
                       endpoint);
    return err_set(err, ERR_SYSTEM, "cannot listen on %s: %s", endpoint, zmq_strerror(errno));
}

void door_destroy(door_t **self_p)
{
    door_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_source_destroy(&self->source);
    zmq_close(g_steal_pointer(&self->socket));
    g_source_unref(&self->source);
}
