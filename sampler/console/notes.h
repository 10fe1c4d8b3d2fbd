/* Shows what a reader or a writer has to say. */
#pragma once

#include "sampler/console/terminal.h"
#include "sampler/formats/reader.h"

static inline void notes_print(const strings_t *notes)
{
    for (size_t i = 0; i < notes->n; i++)
        terminal_note("%s", strings_get(notes, i));
}

/* items_read with a command's read_params options, and with the notes printed. */
static inline items_t *items_read_noting(const char *path, const json_t *values, read_mode_t mode,
                                         err_t *err)
{
    read_options_t options = read_options(values, mode);
    OWNED(strings) *notes = strings_new();
    items_t *items = items_read(path, &options, notes, err);
    notes_print(notes);
    return items;
}
