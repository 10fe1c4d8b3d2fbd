/* Calls of round_wait, held without a thread until their round ends or their time is up. For the
 * loop's thread. */
#pragma once

#include "sampler/service/operation.h"

typedef struct waiters waiters_t;

waiters_t *waiters_new(void);
/* Tells present and future calls to retry. */
void waiters_close(waiters_t *self);
/* Once the store has answered or failed every call. */
void waiters_destroy(waiters_t **self_p);

void waiters_add(waiters_t *self, call_t *call);
bool waiters_any(const waiters_t *self);
/* Asks the store about each one's round, which may have run on any server. */
void waiters_check(waiters_t *self);
