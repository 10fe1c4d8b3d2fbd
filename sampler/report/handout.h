/* A document that is built once, from the top down, and comes out as HTML or as Markdown. Only
 * tables and quotes may hold users' text. */
#pragma once

#include "sampler/report/page.h"

typedef struct handout handout_t;

handout_t *handout_new(const char *title, bool as_markdown);
void handout_destroy(handout_t **self_p);

void handout_heading(handout_t *self, const char *text);
void handout_paragraph(handout_t *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* As page_table. */
void handout_table(handout_t *self, const char *columns, const json_t *rows);
/* Shown as it was typed. */
void handout_quote(handout_t *self, const char *text);
/* Markdown leaves it out. */
void handout_plot(handout_t *self, const plot_t *plot, const char *caption);

/* Caller frees. */
char *handout_text(const handout_t *self);
