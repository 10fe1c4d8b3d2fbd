/* Counts of a service's calls, in Prometheus's text format. For the loop's thread only. */
#pragma once

#include "sampler/service/operation.h"

typedef struct metrics metrics_t;

metrics_t *metrics_new(void);
void metrics_destroy(metrics_t **self_p);

/* `code` is ERR_NONE for a call that succeeded. */
void metrics_count_call(metrics_t *self, const operation_t *operation, err_code_t code,
                        double seconds);

void metrics_write(const metrics_t *self, GString *out);
void metrics_write_heading(GString *out, const char *name, const char *type, const char *help);
/* Adds a gauge of the caller's. */
void metrics_write_gauge(GString *out, const char *name, const char *help, double value);
