/* Watches a file's labels for those that look like mistakes, and holds them to the limits. */
#pragma once

#include "cartography/base/strings.h"

typedef struct label_watch label_watch_t;

/* Borrows both, and adds to the notes. */
label_watch_t *label_watch_new(const char *file, strings_t *notes);
void label_watch_destroy(label_watch_t **self_p);

int label_watch_add(label_watch_t *self, const char *label, size_t line, err_t *err);
/* How many different class names there were. */
size_t label_watch_count(const label_watch_t *self);
/* After the last label: notes classes that seem to be lists of others. */
void label_watch_note_lists(const label_watch_t *self);
