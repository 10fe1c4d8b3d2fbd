/* Who is calling an operation. */
#pragma once

#include "cartography/base/base.h"

/* Bits, so that an operation can name several. An admin may call every operation. */
typedef enum {
    ROLE_ADMIN = 1 << 0,
    ROLE_ANNOTATOR = 1 << 1,
    ROLE_WORKER = 1 << 2,
} role_t;

static inline const char *role_name(role_t role)
{
    return role == ROLE_ADMIN ? "admin" : role == ROLE_ANNOTATOR ? "annotator" : "worker";
}

typedef struct {
    role_t role;
    const char *project;   /* the only project it may touch; NULL for all */
    const char *annotator; /* the name that an annotator's token fixes; else NULL */
    int64_t expires;       /* when its token ends, in seconds since 1970; 0 for never */
    char seal[65];         /* a secret that only its token gives, and Redis never sees; or "" */
} caller_t;

/* What became of a token. Either `caller` or `failure` is set. */
typedef struct {
    const caller_t *caller;
    const err_t *failure;
    double retry_after; /* seconds, where the failure is the rate limit's; else 0 */
} admission_t;

typedef void admission_fn(void *context, const admission_t *admission);
