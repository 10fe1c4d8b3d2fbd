/* One self-contained HTML page: no scripts and nothing fetched. Build it from the top down.
 * Every string is plain text, escaped here, except in page_markup. */
#pragma once

#include "sampler/report/plot.h"

#include <jansson.h>

typedef struct page page_t;

/* `subtitle` may be NULL. */
page_t *page_new(const char *title, const char *subtitle);
void page_destroy(page_t **self_p);

void page_heading(page_t *self, const char *text);
void page_paragraph(page_t *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A paragraph set apart, for a verdict or a caveat. */
void page_callout(page_t *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A row of tiles, one for each key of the object: the headline figures. Borrows it. */
void page_facts(page_t *self, const json_t *record);
/* `rows` is an array of objects, and `columns` lists the keys to show, such as "id score text".
 * Headers show "_" as a space. Numbers align right, and reals get 3 decimals. Borrows `rows`. */
void page_table(page_t *self, const char *columns, const json_t *rows);
/* Plots that follow each other sit side by side where they fit. `caption` may be NULL. */
void page_plot(page_t *self, const plot_t *plot, const char *caption);
/* Trusted HTML or SVG of your own. Pass users' text through markup_append_text. */
void page_markup(page_t *self, const char *markup);

/* The whole document. Caller frees. */
char *page_html(const page_t *self);
