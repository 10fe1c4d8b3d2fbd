/* Makes a new home of all that is left of a damaged one, which it only reads.
 *
 * 1. The log is mended from the ledger's parity, and copied up to the first gap that remains.
 * 2. A project whose newest sound backup is from after that gap is restored from it.
 * 3. What the log holds after the gap is loaded into a second Redis, and replayed from there. */
#pragma once

#include "cartography/base/strings.h"

#include <jansson.h>

/* `target` must be new or empty, and no stack may run in `home`. Returns an array of {project,
 * source, items, labeled, last_event, complete}, and after a loss had_items and had_labeled.
 * `notes` gets what is missing. */
json_t *recover_home(const char *home, const char *target, strings_t *notes, err_t *err);
