/* Copies what is left of a home's log into new homes, which Redis can load. Reads the old home
 * only. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/server/data/manifest.h"

typedef struct {
    uint64_t n_mended;        /* bytes, restored exactly from the ledger's parity */
    uint64_t n_lost;          /* bytes */
    unsigned n_gaps;          /* places where some are lost */
    log_position_t first_gap; /* where there is one; zeros if all is lost */
    bool has_later;           /* sound transactions follow the first gap */
    bool is_vouched_for;      /* the ledger said how long the log was */
    int64_t last_write;       /* by the ledger, in seconds since 1970; or 0 */
} salvage_t;

/* `sound` gets the log up to the first gap: the store as it once was. With `has_later`, `later`
 * gets all sound transactions. That store is fit only to be read, since its counts and indexes
 * include changes that it lacks.
 *
 * A transaction with one of the `unknown` commands counts as a gap. */
int salvage_log(const char *home, const char *sound, const char *later, const strings_t *unknown,
                salvage_t *out, err_t *err);
