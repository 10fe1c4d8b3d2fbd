/* One HTTP download into a file. */
#pragma once

#include "cartography/base/progress.h"

typedef struct {
    const char *url;
    const char *token; /* sent to the first host only; may be NULL */
    long stall_seconds;
    const char *stage; /* for `progress`, which counts kilobytes */
    const progress_t *progress;
} download_request_t;

/* What the server answered. The headers are the hub's own, from before it redirected to a store. */
typedef struct {
    long status;
    bool no_such_entry; /* the hub itself says that the model lacks this file */
    long retry_after;   /* seconds, or 0 */
    char commit[48];    /* "" where absent or too long */
    char etag[72];      /* without quotes */
} download_reply_t;

/* Follows redirects, and replaces the file at `path` with the body. An HTTP error is no failure
 * here: see reply->status. */
int download(const download_request_t *request, const char *path, download_reply_t *reply,
             err_t *err);
