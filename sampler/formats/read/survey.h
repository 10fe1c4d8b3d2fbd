/* Which column is the text, which the labels and which the annotator. */
#pragma once

#include "sampler/formats/read/columns.h"

/* Reads the first records and chooses. Adds what it had to guess to the records' notes. */
columns_t *columns_survey(records_t *records, err_t *err);
/* The column that names who gave a row's label, if ids or texts repeat; or NULL. */
column_t *columns_voter(const columns_t *self);
