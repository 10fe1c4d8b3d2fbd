/* Finishes, every few seconds, what a server or client that died has left behind in the store. */
#pragma once

#include "sampler/store/store.h"

typedef struct chores chores_t;

chores_t *chores_new(store_t *store);
/* Once the store is closed and has answered its last call. */
void chores_destroy(chores_t **self_p);
