/* Shows what a reader or a writer has to say. */
#pragma once

#include "sampler/console/terminal.h"
#include "sampler/local/item_file.h"

static inline void notes_print(const strings_t *notes)
{
    progress_notes(&terminal_progress, notes);
}

/* items_read with a command's read_params options, and with the notes printed. */
static inline items_t *items_read_noting(const char *path, const json_t *values, read_mode_t mode,
                                         err_t *err)
{
    return item_file_read(path, values, mode, &terminal_progress, err);
}
