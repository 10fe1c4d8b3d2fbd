/* The tuples in a table's rows: columns Item1, Item2 and so on, or a column `items` of arrays.
 * Text1, Text2 or `texts` may give the texts behind them, or stand in for them. */
#pragma once

#include "sampler/formats/read/grid.h"
#include "sampler/studies/scaling/study.h"

bool grid_has_tuples(const grid_t *grid);
/* One tuple for each row. */
bws_tuples_t *tuples_from_grid(study_t *study, const grid_t *grid, const char *path, err_t *err);
/* Calls the columns in `list`, with commas between, Item1, Item2 and so on. If `list` is NULL and
 * the grid has no tuples, it takes the only series of numbered columns, such as Pair1, Pair2, and
 * says so. A grid that has tuples but not those columns is one of ours, and stays as it is. */
int grid_name_tuples(grid_t *grid, const char *list, const char *path, strings_t *notes,
                     err_t *err);
