/* What all that touches a file needs: its extension, its errors, and room to work in. */
#pragma once

#include "cartography/base/base.h"

#include <stdio.h>

/* Whether the path ends, in any letter case, in one of `extensions`: ".a .b", or NULL for none. */
bool file_has_extension(const char *path, const char *extensions);

/* An empty file without a name in $TMPDIR, open for writing and reading. Close with fclose. */
FILE *file_temporary(err_t *err);
/* Fills `err` from errno, as "cannot <verb> <path>: <reason>". Returns -1. */
int file_error(err_t *err, const char *verb, const char *path);
