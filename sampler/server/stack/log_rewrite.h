/* Has the local stack's Redis write its log anew, so that no file holds what is no longer in a key.
 */
#pragma once

#include "cartography/base/err.h"

/* Returns once the old files are gone, with the ledger's parity of them. Blocks, and gives up when
 * the atomic flag `stopping` is set: not for the loop's thread. */
int log_rewrite(const char *home, const char *socket, const int *stopping, err_t *err);
