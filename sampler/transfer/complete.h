/* Writes the finished data set, and counts what it holds. */
#pragma once

#include "sampler/formats/write/writer.h"
#include "sampler/transfer/transfer.h"

typedef struct {
    size_t by_person, by_model;
} source_counts_t;

typedef struct {
    json_t *first_page; /* its result, which describes them all */
    source_counts_t all, out_of_scope;
    GHashTable *classes;   /* name to source_counts_t */
    size_t parts[4];       /* by split_part_t */
    double sum_confidence; /* of the model's rows */
} finished_set_t;

/* `status` is the project's. `writer` may be NULL. */
finished_set_t *finished_set_write(const transfer_t *transfer, const export_options_t *options,
                                   const json_t *status, writer_t *writer, err_t *err);
void finished_set_destroy(finished_set_t **self_p);
