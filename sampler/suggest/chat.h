/* Requests to an OpenAI-compatible chat endpoint, side by side, on the caller's thread.
 *
 * A request is waiting, under way, or done. After 429, a server's error or a broken connection it
 * waits and goes again, and all others wait with it. Redirects are not followed, and a proxy only
 * carries HTTPS, so texts reach no other address. No message holds the key. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

#define CHAT_KEY_VARIABLE "CARTAL_LLM_KEY"

typedef struct chat chat_t;

/* `url` is the API's root, or the endpoint itself. `key` may be NULL. */
chat_t *chat_new(const char *url, const char *key, err_t *err);
/* Gives up what is not done. */
void chat_destroy(chat_t **self_p);

/* Takes the reference to `body`. */
void chat_start(chat_t *self, json_t *body, const void *tag);
/* How many have started and were not yet taken. */
size_t chat_pending(const chat_t *self);
/* Works for a moment. */
void chat_work(chat_t *self);

typedef struct {
    const void *tag;
    json_t *completion; /* the caller's to release; NULL after a failure */
    err_t failure;      /* ERR_INPUT where other requests may still succeed */
} chat_reply_t;

/* Takes a request that is done. False where there is none. */
bool chat_take(chat_t *self, chat_reply_t *reply);
/* Gives up those that wait, and lets those under way end without another try. */
void chat_wind_down(chat_t *self);
