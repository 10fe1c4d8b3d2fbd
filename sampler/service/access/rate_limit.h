/* A bucket for each name, which holds a second's calls and fills at the allowed rate. */
#pragma once

#include "cartography/base/base.h"

typedef struct rate_limit rate_limit_t;

rate_limit_t *rate_limit_new(double calls_a_second);
void rate_limit_destroy(rate_limit_t **self_p);

/* Seconds until `name` may call; 0 if it may now. `now` is in seconds, and never goes back. */
double rate_limit_wait(const rate_limit_t *self, const char *name, double now);
/* The same, and counts the call if it may be made. */
double rate_limit_take(rate_limit_t *self, const char *name, double now);
