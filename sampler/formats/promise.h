/* A file's name is a promise: nothing is written under an extension that stands for another
 * format. Names that promise nothing, such as "out" and "out.dat", take any. */
#pragma once

#include "cartography/base/base.h"

/* The path's extension with its dot, within `path`, if it stands for some format; else NULL. */
const char *promise_of(const char *path);

/* Fails with ERR_USAGE unless `path` promises nothing, or the format that `extension` (".html")
 * stands for. "" is a format of our own. `option` is for the message. */
int promise_check(const char *option, const char *path, const char *extension, err_t *err);
