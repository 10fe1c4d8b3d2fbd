/* A scaling task of the service, as its clients see it. docs/best-worst-scaling.md describes it. */
#pragma once

#include "cartography/base/param.h"
#include "sampler/service/remote.h"
#include "sampler/studies/scaling/study.h"

enum {
    TASK_MAX_ITEMS = 50000,
    TASK_MAX_ADAPTIVE_ITEMS = 10000, /* each batch reads every judgment so far */
    TASK_MAX_TEXT = 16 << 10,        /* bytes */
    TASK_MAX_QUESTIONS = 200,        /* in the test, and among the hidden checks */
};

/* The settings of bws_create that are plain values, beside bws_design_params. */
extern const param_t scaling_params[];
/* "exclude", of bws_admit. */
extern const param_t admit_param[];

/* The task's items, in the order of their ids, and the judgments that count. */
study_t *task_read_study(const remote_t *remote, const char *project, err_t *err);
/* Fills in `method` and `flip`, where `options` lacks them, as the task's status says. */
void task_default_options(const json_t *status, json_t *options);
