/* Holds every call to its token: known, not expired, and within the rate limit. */
#pragma once

#include "sampler/service/service.h"

typedef struct guard guard_t;

/* Makes itself the service's guard. Whose a token is is never cached, so a revocation holds at once
 * on every server. Each server counts a token's calls for itself. */
guard_t *guard_new(service_t *service);
/* After service_destroy. */
void guard_destroy(guard_t **self_p);
