/* A source as UTF-8 text without NULs, seen through a window that moves forward. */
#pragma once

#include "sampler/formats/source.h"
#include "sampler/formats/span.h"

#include <unicode/ucnv.h>

typedef struct {
    /* The window holds whole characters. Parsers move `next` and keep `line` in step with it. */
    const char *next, *end;
    size_t line;
    bool ended;           /* the window holds all that is left */
    const char *encoding; /* its name */

    source_t *source;
    GString *text;  /* the window, and after it bytes that are not checked yet */
    GString *coded; /* bytes on their way to the converter */
    UConverter *converter, *utf8;
    UChar pivot[1024], *pivot_next, *pivot_end;
    bool exhausted, undecodable;
    char line_end;
} input_t;

/* Starts from the top of `source`, which it borrows. A byte-order mark decides the encoding, then
 * `encoding`, which may be NULL for UTF-8. The window starts empty. */
input_t *input_open(source_t *source, const char *encoding, err_t *err);
void input_destroy(input_t **self_p);

/* Widens the window, which moves it in memory. Returns 1, or 0 if it had `ended` already, or -1
 * for bytes that do not decode and for a window past FORMAT_MAX_LINE. */
int input_more(input_t *self, err_t *err);
/* Takes the next line that is not blank, trimmed, and gives its number. Returns 1, 0 or -1. */
int input_line(input_t *self, span_t *line, size_t *number, err_t *err);

static inline span_t input_window(const input_t *self)
{
    return span_between(self->next, self->end);
}

/* Puts the file and the line before the message in `err`. Returns -1. */
int input_locate(const char *name, size_t line, err_t *err);
/* Fails with ERR_INPUT and a message that names the file and the line. */
#define input_error(self, line, err, ...) \
    (err_set(err, ERR_INPUT, __VA_ARGS__), input_locate((self)->source->name, line, err))
