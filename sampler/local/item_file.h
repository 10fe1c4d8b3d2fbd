/* The items and the vectors of files that a user names. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/features/vectors.h"
#include "sampler/formats/read/reader.h"

/* items_read with options that hold read_params. `progress` gets the reader's notes. */
items_t *item_file_read(const char *path, const json_t *options, read_mode_t mode,
                        const progress_t *progress, err_t *err);
/* The rows of .npy files, one file after the other. `paths` is a string or an array of them. */
vectors_t *item_file_vectors(const json_t *paths, err_t *err);
