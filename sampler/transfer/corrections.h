/* Reads a file of corrections: rows of an id with a new text, new metadata or both. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/read_options.h"

/* The frames for the operation items_edit_frames. Adds to `notes` what the user should be told. */
GPtrArray *corrections_read(const char *path, const read_options_t *options, strings_t *notes,
                            err_t *err);
