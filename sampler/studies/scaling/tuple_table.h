/* The tuples in a table's rows: columns Item1, Item2 and so on, or a column `items` of arrays.
 * Text1, Text2 or `texts` may give the texts behind them, or stand in for them. */
#pragma once

#include "sampler/formats/read/grid.h"
#include "sampler/studies/scaling/study.h"

bool grid_has_tuples(const grid_t *grid);
/* One tuple for each row. */
bws_tuples_t *tuples_from_grid(study_t *study, const grid_t *grid, const char *path, err_t *err);
