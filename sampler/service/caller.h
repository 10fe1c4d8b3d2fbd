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
} caller_t;
