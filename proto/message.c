#include "proto/message.h"

#include <errno.h>
#include <zmq.h>

GPtrArray *frames_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

GPtrArray *frames_append(GPtrArray *frames, const GPtrArray *more)
{
    for (unsigned i = 0; more && i < more->len; i++)
        g_ptr_array_add(frames, g_bytes_ref(more->pdata[i]));
    return frames;
}

unpack_t frames_unpack(const GPtrArray *frames, size_t index)
{
    size_t size = 0;
    const void *bytes = index < frames->len ? g_bytes_get_data(frames->pdata[index], &size) : NULL;
    return unpack_start(bytes ? bytes : "", size);
}

message_t *message_new(json_t *head, GPtrArray *frames)
{
    message_t *self = g_new(message_t, 1);
    *self = (message_t){head, frames ? g_ptr_array_ref(frames) : frames_new()};
    return self;
}

message_t *message_reply(const char *id, json_t *result, GPtrArray *frames)
{
    return message_new(
        json_pack("{s:i, s:s?, s:o}", "v", PROTOCOL_VERSION, "id", id, "result", result), frames);
}

message_t *message_failure(const char *id, const err_t *failure)
{
    return message_new(json_pack("{s:i, s:s?, s:o}", "v", PROTOCOL_VERSION, "id", id, "error",
                                 message_error_json(failure)),
                       NULL);
}

void message_destroy(message_t **self_p)
{
    message_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->head);
    g_ptr_array_unref(self->frames);
    g_free(self);
}

json_t *message_error_json(const err_t *failure)
{
    return json_pack("{s:s, s:s}", "code", err_code_name(failure->code), "message",
                     failure->message);
}

int message_error_parse(const json_t *error, err_t *err)
{
    const char *message = json_string_value(json_object_get(error, "message"));
    return err_set(err, err_code_parse(json_string_value(json_object_get(error, "code"))), "%s",
                   message && *message ? message : "an error without a message");
}

static int read_name(const json_t *head, const char *field, bool required, const char **out,
                     err_t *err)
{
    const json_t *value = json_object_get(head, field);
    if (!required && (!value || json_is_null(value)))
        return 0;
    size_t length = json_string_length(value);
    if (length == 0 || length > MESSAGE_MAX_NAME)
        return err_set(err, ERR_USAGE, "a request's \"%s\" must be a string of 1 to %d bytes",
                       field, MESSAGE_MAX_NAME);
    *out = json_string_value(value);
    return 0;
}

int message_parse_request(message_t *self, request_head_t *out, err_t *err)
{
    *out = (request_head_t){0};
    if (read_name(self->head, "id", true, &out->id, err) < 0)
        return -1;
    if (json_integer_value(json_object_get(self->head, "v")) != PROTOCOL_VERSION)
        return err_set(err, ERR_USAGE, "this server speaks protocol version %d: set \"v\" to it",
                       PROTOCOL_VERSION);
    if (read_name(self->head, "op", true, &out->op, err) < 0 ||
        read_name(self->head, "key", false, &out->key, err) < 0 ||
        read_name(self->head, "token", false, &out->token, err) < 0)
        return -1;
    out->params = json_object_get(self->head, "params");
    if (!out->params || json_is_null(out->params))
        json_object_set_new(self->head, "params", out->params = json_object());
    if (!json_is_object(out->params))
        return err_set(err, ERR_USAGE, "a request's \"params\" must be an object");
    return 0;
}

json_t *message_result(const message_t *self)
{
    return json_object_get(self->head, "result");
}

static bool nests_within(json_t *value, int levels)
{
    if (!json_is_object(value) && !json_is_array(value))
        return true;
    if (levels == 0)
        return false;
    const char *key;
    size_t i;
    json_t *inner;
    json_object_foreach (value, key, inner)
        if (!nests_within(inner, levels - 1))
            return false;
    json_array_foreach (value, i, inner)
        if (!nests_within(inner, levels - 1))
            return false;
    return true;
}

static int check_head_size(size_t size, err_t *err)
{
    if (size > MESSAGE_MAX_HEAD)
        return err_set(err, ERR_LIMIT, "a message's JSON may take %d MiB at most",
                       MESSAGE_MAX_HEAD >> 20);
    return 0;
}

json_t *message_parse_json(const void *text, size_t size, err_t *err)
{
    if (check_head_size(size, err) < 0)
        return NULL;
    json_error_t error;
    json_auto_t *value = json_loadb(size ? text : "", size, JSON_DECODE_ANY, &error);
    if (!value)
        err_set(err, ERR_USAGE, "the message is not JSON: %s", error.text);
    else if (!json_is_object(value))
        err_set(err, ERR_USAGE, "the message must be a JSON object");
    else if (!nests_within(value, MESSAGE_MAX_DEPTH))
        err_set(err, ERR_LIMIT, "a message may nest %d levels at most", MESSAGE_MAX_DEPTH);
    else
        return g_steal_pointer(&value);
    return NULL;
}

/* Parsed, three bytes of `{},` take 240. Only the punctuation is read, so the refusal is quick. */
static int check_value_counts(const char *text, size_t size, err_t *err)
{
    size_t containers = 0, commas = 0;
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"') {
            in_string = !in_string;
        } else if (in_string) {
            i += text[i] == '\\';
        } else {
            containers += text[i] == '{' || text[i] == '[';
            commas += text[i] == ',';
        }
    }
    if (containers > MESSAGE_MAX_CONTAINERS || containers + commas > MESSAGE_MAX_VALUES)
        return err_set(err, ERR_LIMIT,
                       "a request may hold %d values at most, of which %d objects and lists",
                       MESSAGE_MAX_VALUES, MESSAGE_MAX_CONTAINERS);
    return 0;
}

json_t *message_parse_request_json(const void *text, size_t size, err_t *err)
{
    if (check_head_size(size, err) < 0 || check_value_counts(text, size, err) < 0)
        return NULL;
    return message_parse_json(text, size, err);
}

int frames_check(const GPtrArray *frames, err_t *err)
{
    size_t total = 0, largest = 0;
    for (unsigned i = 0; i < frames->len; i++) {
        size_t size = g_bytes_get_size(frames->pdata[i]);
        total += size;
        largest = MAX(largest, size);
    }
    if (frames->len > MESSAGE_MAX_FRAMES || largest > MESSAGE_MAX_FRAME ||
        total > MESSAGE_MAX_BYTES)
        return err_set(err, ERR_LIMIT,
                       "a message may have %d frames of up to %d MiB, and %d MiB in all",
                       MESSAGE_MAX_FRAMES, MESSAGE_MAX_FRAME >> 20, MESSAGE_MAX_BYTES >> 20);
    return 0;
}

static void release_sent(void *data G_GNUC_UNUSED, void *bytes)
{
    g_bytes_unref(bytes);
}

static int send_frame(void *socket, GBytes *bytes, bool more, err_t *err)
{
    size_t size;
    void *data = (void *)g_bytes_get_data(bytes, &size);
    zmq_msg_t frame;
    if (size)
        zmq_msg_init_data(&frame, data, size, release_sent, g_bytes_ref(bytes));
    else
        zmq_msg_init(&frame);
    while (zmq_msg_send(&frame, socket, ZMQ_DONTWAIT | (more ? ZMQ_SNDMORE : 0)) < 0)
        if (errno != EINTR) {
            err_set(err, ERR_UNAVAILABLE, "cannot send: %s", zmq_strerror(errno));
            zmq_msg_close(&frame);
            return -1;
        }
    return 0;
}

int message_send(const message_t *self, void *socket, GBytes *route, err_t *err)
{
    char *text = json_dumps(self->head, JSON_COMPACT);
    g_autoptr(GBytes) head = g_bytes_new_with_free_func(text, strlen(text), free, text);
    unsigned n = self->frames->len;
    if (check_head_size(g_bytes_get_size(head), err) < 0 || frames_check(self->frames, err) < 0 ||
        (route && send_frame(socket, route, true, err) < 0) ||
        send_frame(socket, head, n > 0, err) < 0)
        return -1;
    for (unsigned i = 0; i < n; i++)
        if (send_frame(socket, self->frames->pdata[i], i + 1 < n, err) < 0)
            return -1;
    return 0;
}

static void release_received(void *frame)
{
    zmq_msg_close(frame);
    g_free(frame);
}

/* NULL where nothing waits. */
static GBytes *receive_frame(void *socket, bool *more)
{
    zmq_msg_t *frame = g_new(zmq_msg_t, 1);
    zmq_msg_init(frame);
    while (zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) < 0)
        if (errno != EINTR) {
            release_received(frame);
            *more = false;
            return NULL;
        }
    *more = zmq_msg_more(frame);
    return g_bytes_new_with_free_func(zmq_msg_data(frame), zmq_msg_size(frame), release_received,
                                      frame);
}

int message_receive(void *socket, GBytes **route, message_t **message, err_t *err)
{
    bool more;
    if (route && !(*route = receive_frame(socket, &more)))
        return 0;
    g_autoptr(GBytes) text = receive_frame(socket, &more);
    if (!text)
        return route ? err_set(err, ERR_USAGE, "the message is empty") : 0;

    g_autoptr(GPtrArray) frames = frames_new();
    while (more) {
        g_autoptr(GBytes) frame = receive_frame(socket, &more);
        if (frame && frames->len <= MESSAGE_MAX_FRAMES)
            g_ptr_array_add(frames, g_steal_pointer(&frame));
    }
    if (frames_check(frames, err) < 0)
        return -1;
    size_t size;
    const void *json = g_bytes_get_data(text, &size);
    json_t *head = (route ? message_parse_request_json : message_parse_json)(json, size, err);
    if (!head)
        return -1;
    *message = message_new(head, frames);
    return 1;
}
