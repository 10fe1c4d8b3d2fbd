#include "proto/client.h"

#include <errno.h>
#include <zmq.h>

enum {
    DEFAULT_TIMEOUT_SECONDS = 120,
    DEFAULT_RETRY_SECONDS = 5,
    FIRST_PAUSE_MS = 20,
    LONGEST_PAUSE_MS = 500,
    HEARTBEAT_MS = 2000,
    HEARTBEAT_TIMEOUT_MS = 10000,
    Z85_KEY_SIZE = 41,
};

struct client {
    void *context, *socket;
    void *monitor; /* tells when the connection comes and goes */
    char *endpoint, *token;
    int64_t timeout, retry; /* microseconds */
    int interrupt_fd;
    bool connected, refused;
    uint64_t n_requests;
    message_t *request; /* the unfinished one */
    bool sent;          /* over the present connection */
};

static void set_int(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static int set_key(void *socket, int option, const char *key)
{
    if (strlen(key) != Z85_KEY_SIZE - 1)
        return -1;
    return zmq_setsockopt(socket, option, key, Z85_KEY_SIZE);
}

static int use_curve(void *socket, const client_options_t *options, err_t *err)
{
    char public_key[Z85_KEY_SIZE], fresh_secret[Z85_KEY_SIZE];
    zmq_curve_keypair(public_key, fresh_secret);
    const char *secret_key = options->secret_key ? options->secret_key : fresh_secret;
    if (set_key(socket, ZMQ_CURVE_SERVERKEY, options->server_key) < 0 ||
        set_key(socket, ZMQ_CURVE_SECRETKEY, secret_key) < 0 ||
        zmq_curve_public(public_key, secret_key) < 0)
        return err_set(err, ERR_USAGE, "a CURVE key must be 40 characters of Z85");
    return set_key(socket, ZMQ_CURVE_PUBLICKEY, public_key);
}

static int64_t microseconds(double seconds, double fallback)
{
    return (int64_t)((seconds > 0 ? seconds : fallback) * G_USEC_PER_SEC);
}

client_t *client_new(const client_options_t *options, err_t *err)
{
    OWNED(client) *self = g_new0(client_t, 1);
    self->endpoint = g_strdup(options->endpoint);
    self->token = g_strdup(options->token);
    self->timeout = microseconds(options->timeout, DEFAULT_TIMEOUT_SECONDS);
    self->retry = microseconds(options->retry, DEFAULT_RETRY_SECONDS);
    self->interrupt_fd = -1;
    self->context = zmq_ctx_new();
    zmq_ctx_set(self->context, ZMQ_BLOCKY, false);
    self->socket = zmq_socket(self->context, ZMQ_DEALER);
    self->monitor = zmq_socket(self->context, ZMQ_PAIR);
    if (!self->socket || !self->monitor) {
        err_set(err, ERR_SYSTEM, "cannot make a socket: %s", zmq_strerror(errno));
        return NULL;
    }
    /* A request queued for a lost connection must not come alive after its call has failed. */
    set_int(self->socket, ZMQ_IMMEDIATE, true);
    set_int(self->socket, ZMQ_IPV6, strchr(options->endpoint, '[') != NULL);
    set_int(self->socket, ZMQ_RECONNECT_IVL, FIRST_PAUSE_MS);
    set_int(self->socket, ZMQ_RECONNECT_IVL_MAX, LONGEST_PAUSE_MS);
    set_int(self->socket, ZMQ_CONNECT_TIMEOUT, HEARTBEAT_MS);
    set_int(self->socket, ZMQ_HEARTBEAT_IVL, HEARTBEAT_MS);
    set_int(self->socket, ZMQ_HEARTBEAT_TIMEOUT, HEARTBEAT_TIMEOUT_MS);
    if (options->server_key && use_curve(self->socket, options, err) < 0)
        return NULL;

    /* Unbounded, because libzmq's thread would block on an idle client's full queue of events. */
    set_int(self->monitor, ZMQ_RCVHWM, 0);
    zmq_socket_monitor(self->socket, "inproc://events",
                       ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED |
                           ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL);
    zmq_connect(self->monitor, "inproc://events");
    if (zmq_connect(self->socket, options->endpoint) < 0) {
        err_set(err, ERR_USAGE,
                "cannot use the endpoint \"%s\" (%s): write tcp://HOST:PORT or "
                "ipc://PATH",
                options->endpoint, zmq_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&self);
}

void client_destroy(client_t **self_p)
{
    client_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    message_destroy(&self->request);
    zmq_socket_monitor(self->socket, NULL, 0);
    zmq_close(self->socket);
    zmq_close(self->monitor);
    zmq_ctx_term(self->context);
    g_free(self->endpoint);
    g_free(self->token);
    g_free(self);
}

void client_interrupt_on(client_t *self, int fd)
{
    self->interrupt_fd = fd;
}

static void read_events(client_t *self)
{
    uint16_t event; /* the start of an event's first frame; its second is the address */
    while (zmq_recv(self->monitor, &event, sizeof event, ZMQ_DONTWAIT) >= 0) {
        zmq_recv(self->monitor, NULL, 0, 0);
        self->connected = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
        if (event != ZMQ_EVENT_DISCONNECTED)
            self->refused = !self->connected;
        self->sent = false;
    }
}

/* Fails only for a request that can never be sent. */
static int try_to_send(client_t *self, err_t *err)
{
    if (self->connected && !self->sent) {
        self->sent = message_send(self->request, self->socket, NULL, err) == 0;
        if (!self->sent && err->code == ERR_LIMIT)
            return -1;
    }
    return 0;
}

void client_start(client_t *self, const char *op, json_t *params, GPtrArray *frames,
                  const char *key)
{
    g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, ++self->n_requests);
    g_autofree char *fresh_key = key ? NULL : g_uuid_string_random();
    json_t *head = json_pack("{s:i, s:s, s:s, s:o*}", "v", PROTOCOL_VERSION, "id", id, "op", op,
                             "params", params);
    json_object_set_new(head, "key", json_string(key ? key : fresh_key));
    json_object_set_new(head, "token", json_string(self->token));
    message_destroy(&self->request);
    self->request = message_new(head, frames);
    read_events(self);
    self->sent = false;
    try_to_send(self, &(err_t){0}); /* client_finish tries again, and reports */
}

/* Replies to abandoned requests are dropped. One without an id says that ours did not parse. */
static message_t *take_reply(client_t *self)
{
    for (;;) {
        OWNED(message) *reply = NULL;
        if (message_receive(self->socket, NULL, &reply, &(err_t){0}) == 0)
            return NULL;
        const json_t *id = reply ? json_object_get(reply->head, "id") : NULL;
        if (json_is_null(id) || json_equal(id, json_object_get(self->request->head, "id")))
            return g_steal_pointer(&reply);
    }
}

static int wait_until(client_t *self, int64_t time, bool to_send, err_t *err)
{
    zmq_pollitem_t items[] = {
        {.socket = self->socket, .events = to_send ? ZMQ_POLLIN | ZMQ_POLLOUT : ZMQ_POLLIN},
        {.socket = self->monitor, .events = ZMQ_POLLIN},
        {.fd = self->interrupt_fd, .events = ZMQ_POLLIN},
    };
    zmq_poll(items, self->interrupt_fd < 0 ? 2 : 3,
             MAX(0, time - g_get_monotonic_time()) / 1000 + 1);
    return items[2].revents ? err_set(err, ERR_CANCELED, "interrupted") : 0;
}

/* Sends the request, again after each lost connection, until a reply of any kind arrives. */
static message_t *exchange(client_t *self, err_t *err)
{
    int64_t deadline = g_get_monotonic_time() + self->timeout;
    int64_t absent_since = 0;
    for (;;) {
        message_t *reply = take_reply(self);
        if (reply)
            return reply;
        read_events(self);
        if (try_to_send(self, err) < 0)
            return NULL;
        int64_t now = g_get_monotonic_time();
        absent_since = self->connected ? 0 : absent_since ? absent_since : now;
        int64_t limit = absent_since ? absent_since + self->retry : deadline;
        if (self->refused)
            err_set(err, ERR_DENIED, "%s refused the connection: check the CURVE keys",
                    self->endpoint);
        else if (now >= limit)
            err_set(err, ERR_UNAVAILABLE,
                    absent_since ? "no server answers at %s" : "%s did not reply in time",
                    self->endpoint);
        else if (wait_until(self, limit, self->connected && !self->sent, err) == 0)
            continue;
        return NULL;
    }
}

message_t *client_finish(client_t *self, err_t *err)
{
    int64_t give_up = 0;
    for (int pause_ms = FIRST_PAUSE_MS;; pause_ms = MIN(2 * pause_ms, LONGEST_PAUSE_MS)) {
        OWNED(message) *reply = exchange(self, err);
        if (!reply)
            return NULL;
        if (json_is_object(message_result(reply)))
            return g_steal_pointer(&reply);
        message_error_parse(json_object_get(reply->head, "error"), err);
        int64_t now = g_get_monotonic_time();
        give_up = give_up ? give_up : now + self->retry;
        /* Jitter, so that clients that failed together do not return together. */
        int64_t resume = now + g_random_int_range(pause_ms * 500, pause_ms * 1000);
        if (err->code != ERR_UNAVAILABLE || resume > give_up ||
            wait_until(self, resume, false, err) < 0)
            return NULL;
        self->sent = false;
    }
}

message_t *client_request(client_t *self, const char *op, json_t *params, GPtrArray *frames,
                          const char *key, err_t *err)
{
    client_start(self, op, params, frames, key);
    return client_finish(self, err);
}

json_t *client_call(client_t *self, const char *op, json_t *params, err_t *err)
{
    OWNED(message) *reply = client_request(self, op, params, NULL, NULL, err);
    return reply ? json_incref(message_result(reply)) : NULL;
}
