/* Tables to paste into a paper or a README. Users' text stays text in both forms. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

/* `columns` and `rows` are as page_table takes them. The caller frees the result. */

/* A tabular that needs no package. */
char *typeset_latex(const char *columns, const json_t *rows);
/* A pipe table, as GitHub reads it. */
char *typeset_markdown(const char *columns, const json_t *rows);
