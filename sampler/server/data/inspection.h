/* Looks at a home's log before Redis does, since Redis takes some damage for a torn write and cuts
 * the file there, and loads other damage without a word. */
#pragma once

#include "sampler/server/data/ledger.h"

/* Within the home: the file as it was before the latest repair. */
#define BEFORE_REPAIR_FOLDER "before-repair"

/* Where the log is sound, has `ledger` follow it. Where it only ends in a write that was never
 * acknowledged, first keeps a copy and cuts that off. `*note` then gets what to tell the user, and
 * otherwise NULL; the caller frees it.
 *
 * For anything else it changes nothing, and fails with ERR_INPUT and what to run. */
int inspect_log(const char *home, ledger_t *ledger, char **note, err_t *err);

/* The log's files by its manifest, where that agrees with the folder and the ledger. An empty array
 * where there has never been a log. Fails with ERR_INPUT. */
GArray *inspect_manifest(const char *home, err_t *err);
/* "run `cartal recover ...`" for this home. Caller frees. */
char *recovery_advice(const char *home);
