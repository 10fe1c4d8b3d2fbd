/* Which delimiter and which quotes a table has, by the options or by its first rows, the `head`. */
#pragma once

#include "sampler/formats/parse/csv_scan.h"
#include "sampler/formats/parse/header.h"

/* Excel reads and writes a first line such as "sep=;". Takes it off `head`; NUL for none. */
char dialect_take_declared(span_t *head);
bool dialect_is_table(span_t head, const parser_t *parser);
/* `tabs` prefers them. Takes a declared delimiter off `head`. */
int dialect_choose(const parser_t *parser, span_t *head, bool tabs, dialect_t *dialect, err_t *err);

/* `whole` says that nothing follows `head`. */
sample_t *dialect_sample(const dialect_t *dialect, span_t head, bool whole);
/* Whether some cells are quoted, and all of them as we and spreadsheets do it. */
bool dialect_shows_quoting(const dialect_t *dialect, span_t head, bool whole);
