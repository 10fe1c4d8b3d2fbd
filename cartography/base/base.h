/* What every file uses: GLib, errors and scoped ownership.
 *
 * Memory comes from GLib, which aborts when none is left, so allocation has no error path.
 * Check every size that comes from input against a limit before allocating. */
#pragma once

#include "cartography/base/err.h"

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* `OWNED(rows) *rows = rows_new(...)` calls rows_destroy(&rows) at the end of the scope.
 * Every destructor accepts a pointer to NULL and clears the pointer. Hand an owned object on
 * with g_steal_pointer. */
#define OWNED(type) __attribute__((cleanup(type##_destroy))) type##_t
