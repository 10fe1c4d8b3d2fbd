/* An option belongs to the files that it fits. One command line reads a user's files and the
 * batches that we wrote from them, and the options that describe the former must not garble the
 * latter. */
#pragma once

#include "sampler/formats/read/records.h"

/* The file's records, under those of the options that fit it. Borrows their strings. */
records_t *records_open(const char *path, const read_options_t *options, err_t *err);
