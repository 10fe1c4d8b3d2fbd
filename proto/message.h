/* One message of the protocol: a JSON object, the head, then any number of binary frames.
 * docs/protocol.md is the specification.
 *
 *   request  {"v": 1, "id": "7", "op": "next", "params": {...}, "key": "...", "token": "..."}
 *   reply    {"v": 1, "id": "7", "result": {...}}
 *   failure  {"v": 1, "id": "7", "error": {"code": "not_found", "message": "..."}} */
#pragma once

#include "cartography/base/pack.h"

#include <jansson.h>

enum {
    PROTOCOL_VERSION = 1,
    MESSAGE_MAX_HEAD = 8 << 20,
    MESSAGE_MAX_FRAME = 128 << 20,
    MESSAGE_MAX_BYTES = 256 << 20, /* of all frames together */
    MESSAGE_MAX_FRAMES = 1024,     /* after the head */
    MESSAGE_MAX_DEPTH = 32,        /* of the head's nesting */
    MESSAGE_MAX_NAME = 256,        /* bytes of an id, operation, key or token */
    /* In a request's head. */
    MESSAGE_MAX_VALUES = 1000 * 1000,
    MESSAGE_MAX_CONTAINERS = 200 * 1000, /* objects and arrays */
};

typedef struct {
    json_t *head;
    GPtrArray *frames; /* of GBytes; never NULL */
} message_t;

/* An empty array that owns the GBytes added to it. */
GPtrArray *frames_new(void);
/* Adds the frames of `more`, which may be NULL, and returns `frames`. */
GPtrArray *frames_append(GPtrArray *frames, const GPtrArray *more);
/* Fails with ERR_LIMIT where one message cannot carry them. */
int frames_check(const GPtrArray *frames, err_t *err);
/* Starts to read a frame. One that is missing reads as empty. */
unpack_t frames_unpack(const GPtrArray *frames, size_t index);

/* `PACKED(space_pack, space)` is a new GBytes of what that function writes. */
#define PACKED(pack, object)                      \
    __extension__({                               \
        GByteArray *packed_ = g_byte_array_new(); \
        pack(object, packed_);                    \
        g_byte_array_free_to_bytes(packed_);      \
    })

/* `UNPACKED(space, frames, 0, err)` is a new space_t from the whole of a frame, or NULL. */
#define UNPACKED(type, frames, index, err)                \
    __extension__({                                       \
        unpack_t in_ = frames_unpack(frames, index);      \
        type##_t *object_ = type##_unpack(&in_);          \
        unpack_require(&in_, object_ != NULL);            \
        if (unpack_finish(&in_, #type " frame", err) < 0) \
            type##_destroy(&object_);                     \
        object_;                                          \
    })

/* These take the reference to their JSON, and add one to `frames`, which may be NULL. */
message_t *message_new(json_t *head, GPtrArray *frames);
/* `id` is NULL in the answer to a request that had none. */
message_t *message_reply(const char *id, json_t *result, GPtrArray *frames);
message_t *message_failure(const char *id, const err_t *failure);
void message_destroy(message_t **self_p);

/* {"code": ..., "message": ...}, and back. message_error_parse returns -1. */
json_t *message_error_json(const err_t *failure);
int message_error_parse(const json_t *error, err_t *err);

/* Views into a request's head. */
typedef struct {
    const char *id, *op;
    const char *key;   /* the idempotency key, or NULL */
    const char *token; /* or NULL */
    json_t *params;    /* an object, never NULL */
} request_head_t;

/* Checks the version and the shape. Sets out->id where it can, even on failure. */
int message_parse_request(message_t *self, request_head_t *out, err_t *err);
/* A reply's result, borrowed. */
json_t *message_result(const message_t *self);

/* Parses a JSON object within the limits on a head's size and nesting. */
json_t *message_parse_json(const void *text, size_t size, err_t *err);
/* The same within those on a request's values too. */
json_t *message_parse_request_json(const void *text, size_t size, err_t *err);

/* Neither call blocks. `route` is the peer's routing id on a ROUTER socket, and otherwise NULL. */

/* Fails with ERR_LIMIT for a message past the limits, and ERR_UNAVAILABLE where the peer is gone
 * or its queue is full. */
int message_send(const message_t *self, void *socket, GBytes *route, err_t *err);
/* Returns 1 and a message, 0 where none waits, or -1 for a malformed one, which is consumed.
 * The caller owns *route after 1 and after -1. */
int message_receive(void *socket, GBytes **route, message_t **message, err_t *err);
