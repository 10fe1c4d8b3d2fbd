/* Sends a file of suggestions to a project. Nothing here prints. */
#pragma once

#include "sampler/transfer/transfer.h"

/* Checks the whole file, and stores it unless this is a dry run. Without `source`, each model that
 * the file names is one, or else the file itself. Returns an array of {source, rows, changed,
 * items}. */
json_t *suggest_from_file(const transfer_t *transfer, const char *path,
                          const read_options_t *options, const char *source, bool dry_run,
                          err_t *err);
