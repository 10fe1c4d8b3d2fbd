/* The operations on projects, items and labels. */
#pragma once

#include "sampler/service/operation.h"

extern const operation_t *const project_operations[];
extern const operation_t *const item_operations[];
extern const operation_t *const annotation_operations[];
extern const operation_t *const mirror_operations[];
extern const operation_t *const report_operations[];
extern const operation_t *const backup_operations[];

#define PROJECT_TASKS "classify|multilabel|regress|scaling"

/* What can be set on a project. */
extern const param_t setting_params[];
/* "upload": a random name that ties the steps of an import, a backup or a restore together. */
extern const param_t upload_param[];

enum {
    LABELS_PER_CALL = 1000 /* and ids, and items of `next` */
};
