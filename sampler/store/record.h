/* A project's record as a backup brings it. Lua loops and names keys by its numbers, so it is
 * checked like any other input. */
#pragma once

#include "cartography/base/base.h"

/* `text` is JSON. Fails with ERR_INPUT. */
int record_check(GBytes *text, err_t *err);
