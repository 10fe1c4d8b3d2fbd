/* Reads the files of a best-worst study, in the layouts of docs/best-worst-scaling.md. Each
 * function adds to `study`, and appends what the user should be told to `notes`. */
#pragma once

#include "sampler/formats/read/reader.h"
#include "sampler/studies/scaling/study.h"

/* Items to scale, from any item file. They are named by their ids if the file has any, and else by
 * their texts. */
int study_read_items(study_t *study, const char *path, const read_options_t *options,
                     strings_t *notes, err_t *err);

/* Tuples: tab-separated lines if the name ends in .tuples or .txt, and else a table. */
bws_tuples_t *study_read_tuples(study_t *study, const char *path, const read_options_t *options,
                                err_t *err);

typedef struct {
    read_options_t read;
    const char *picks;     /* "items", "positions", or NULL for whichever fits every row */
    const char *annotator; /* of the rows that name none */
    bool by_tuple_id;      /* rows must name their tuples, and then need not list the items */
    const char *items, *best, *worst; /* the file's own names of those columns, or NULL */
} judgment_options_t;

/* From values checked against judgment_params. Borrows their strings. */
judgment_options_t judgment_options(const json_t *values);

int study_read_judgments(study_t *study, const char *path, const judgment_options_t *options,
                         strings_t *notes, err_t *err);
