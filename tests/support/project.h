/* Short ways to work on the project "p" of a running stack. Strings live until the test ends. */
#pragma once

#include "proto/params.h"
#include "tests/support/stack.h"

/* Starts a stack without workers, and imports a CSV file's text. */
void project_start(const char *csv);
/* A number of its status. */
int64_t project_count(const char *key);
/* What `label` answers. */
json_t *project_label(const char *annotator, const char *id, const char *label);
/* The ids that `next` gives, sorted, with spaces between. */
const char *project_next(const char *annotator, int n);
/* Such as "a=x b=x* c=": each id with its label, and a star where that is inherited. */
const char *project_labels(void);

/* One key of each row, with spaces between. */
const char *rows_column(const json_t *rows, const char *key);
