/* How far Redis's log has got, kept apart from it: HOME/progress has a record (checksums.h) for
 * each of its files, under the same name. Redis knows nothing of it.
 *
 * The records hold only bytes that Redis has synced, and are not synced themselves. So after a
 * power cut they may lag behind the log, and never run ahead of it. */
#pragma once

#include "sampler/server/data/manifest.h"

#define LEDGER_FOLDER "progress"

typedef struct ledger ledger_t;

ledger_t *ledger_new(const char *home);
void ledger_destroy(ledger_t **self_p);

/* Follows this file from `covered` bytes on, and not from its start. */
void ledger_resume(ledger_t *self, const log_file_t *file, uint64_t covered);
/* Follows no file any more. The records stay. */
void ledger_reset(ledger_t *self);

/* The two steps of a store_witness_t. */
void ledger_look(void *ledger);
void ledger_confirm(void *ledger);
/* Records up to `budget` bytes, a whole number of MiB, of a new base, which is too much for one
 * step. */
void ledger_catch_up(ledger_t *self, uint64_t budget);
/* Records everything. Only while Redis is writing nothing. */
void ledger_seal(ledger_t *self);

log_position_t ledger_position(const ledger_t *self);
