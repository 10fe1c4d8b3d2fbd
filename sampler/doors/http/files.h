/* Whole files in and out: /v1/files/NAME, with the parameters in the URL's query. */
#pragma once

#include "sampler/doors/http/visit.h"

typedef struct {
    /* Its name, summary and parameters. One that is read_only is a download. */
    operation_t about;
    json_t *(*work)(visit_t *visit, err_t *err);
    const char *result_of; /* for an upload: the operation whose result it gives */
} file_route_t;

/* Ended by an entry without a name. */
extern const file_route_t file_routes[];

visit_fn files_serve;
