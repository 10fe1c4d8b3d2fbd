/* Named stretches of a text: sentences, printed lines, citations. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef struct {
    char *id;          /* ITG's `ix` */
    size_t start, end; /* in bytes */
    char *type;        /* ITG's `ntype`; NULL for a sentence */
    json_t *meta;      /* or NULL */
} passage_t;

/* An empty array that owns the parts of its passage_t elements. */
GArray *passages_new(void);

static inline passage_t *passages_get(const GArray *self, size_t i)
{
    return &g_array_index(self, passage_t, i);
}

/* Adds the sentences of `text`, named PREFIX@0, PREFIX@1 and so on. */
int passages_split(GArray *self, const char *text, const char *prefix, err_t *err);
/* Files count in characters. This turns such offsets into bytes, within the text's bounds. */
void passages_from_characters(GArray *self, const char *text);
/* Each passage's start and end in characters: 2 x len numbers. Caller frees. */
size_t *passages_in_characters(const GArray *self, const char *text);
/* Puts sentences in order, cuts overlaps off, and drops those with nothing to read. */
void passages_tidy(GArray *self, const char *text);

/* On one line, without the space around it. Caller frees. */
char *passage_text(const passage_t *self, const char *text);
/* The same for a whole text. */
char *prose_line(const char *text);
