/* Writes the files of a best-worst study. The name decides the layout: .csv, .tsv, .xlsx, .jsonl
 * and .json are tables, and one that promises no format, or "-" for stdout, gets Kiritchenko and
 * Mohammad's. */
#pragma once

#include "sampler/studies/scaling/study.h"

#include <jansson.h>

/* {items, texts}, as a new object. There is no `texts` where the items are their own. */
json_t *study_tuple_row(const study_t *study, const uint32_t *items, size_t size);
/* One of those for each judgment, with best, worst, annotator and perhaps `tuple`, an id. */
json_t *study_judgment_rows(const study_t *study);

/* Fails where the name promises a format that has no place for tuples. */
int tuples_check_path(const char *path, err_t *err);
/* `rows` is an array of either of those. A spreadsheet of tuples has empty columns to fill in. */
int tuples_write(const char *path, const json_t *rows, err_t *err);
/* `rows` is from results_scores. A table has id, text and label, ready for training. */
int scores_write(const char *path, const json_t *rows, err_t *err);
