/* How calls and replies travel: as Redis's FCALL. */
#pragma once

#include "sampler/store/call.h"
#include "sampler/store/dial.h"
#include "sampler/store/library.h"

/* In place of a function: reads the string whose key is the call's `project`. That is the reply's
 * blob, which is absent where the key is. */
#define FCALL_GET "GET"

/* Returns the size of `*command`, which the caller frees with redisFreeCommand. */
size_t fcall_format(const library_t *library, const store_call_t *call, char **command);
/* Steals the reply's blobs. Sets `*wrote` where the function may have written. */
store_reply_t *fcall_parse(redisReply *reply, bool *wrote, err_t *err);
