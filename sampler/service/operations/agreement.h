/* How far annotators agree, for a project or for files. */
#pragma once

#include "sampler/service/operation.h"
#include "sampler/store/opinions.h"

/* Part of report_operations. */
extern const operation_t agreement_operation;
extern const param_t order_param[];

/* The operation's result, less what only a project has. `order` is an array of classes or NULL. */
json_t *agreement_measure(const opinions_t *opinions, bool are_scores, const json_t *order,
                          err_t *err);
