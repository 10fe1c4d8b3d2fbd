/* How calls and replies travel: as Redis's FCALL. */
#pragma once

#include "sampler/store/call.h"
#include "sampler/store/dial.h"
#include "sampler/store/library.h"

/* Returns the size of `*command`, which the caller frees with redisFreeCommand. */
size_t fcall_format(const library_t *library, const store_call_t *call, char **command);
/* Steals the reply's blobs. Sets `*wrote` where the function may have written. */
store_reply_t *fcall_parse(redisReply *reply, bool *wrote, err_t *err);
