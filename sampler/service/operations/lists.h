/* The operations on projects, items and labels. */
#pragma once

#include "cartography/learn/task.h"
#include "sampler/service/operation.h"
#include "sampler/store/batch.h"

extern const operation_t *const project_operations[];
extern const operation_t *const import_operations[];
extern const operation_t *const annotation_operations[];
extern const operation_t *const mirror_operations[];
extern const operation_t *const report_operations[];
extern const operation_t *const backup_operations[];

/* Part of project_operations. */
extern const operation_t project_create_operation, project_show_operation, project_set_operation;
/* Part of annotation_operations. */
extern const operation_t label_operation, label_check_operation, label_part_operation,
    label_commit_operation;

/* What can be set on a project. */
extern const param_t setting_params[];
extern const param_t unset_param[];
/* "upload": a random name that ties the steps of an import, a backup or a restore together. */
extern const param_t upload_param[];
extern const param_t ids_param[];
extern const param_t cursor_param[];
extern const param_t task_param[];
extern const param_t ttl_param[];
extern const param_t next_params[];
extern const param_t label_result[];
extern const param_t final_param[];
extern const param_t labeler_param[];
extern const param_t whose_param[];
extern const param_t history_filters[];
extern const param_t project_size_result[];
extern const param_t import_result[];

/* Refuses "guidelines" that are too long. */
int check_guidelines(const json_t *params, err_t *err);

/* Records the votes of a call that has more than FEW_LABELS. Blocks. */
json_t *record_batch(const call_t *call, batch_t batch, err_t *err);
/* Refuses "final" unless the caller is an admin. */
int check_final(const call_t *call, err_t *err);
/* Adds the operator's caps to the parameters of a Lua function that grants leases. */
void add_lease_caps(call_t *call);

#define IMPORT_NAME "import"  /* under which imported labels are shown */
#define ANONYMOUS "anonymous" /* the annotator of labels that name none */

#define NOTICE_RESULT                                                        \
    {                                                                        \
        "notice", PARAM_STRING, .help = "What the change means for the goal" \
    }

#define MAX_LEASES_RESULT                                                                     \
    {                                                                                         \
        "max_leases", PARAM_INT, .help = "The server's cap, if the annotator holds that many" \
    }
#define VOTE_COUNTS_RESULT                                                                   \
    {"added", PARAM_INT, .help = "New votes", .required = true},                             \
        {"changed", PARAM_INT, .help = "Votes that replace the annotator's own",             \
         .required = true},                                                                  \
        {"unchanged", PARAM_INT, .help = "Votes that were there already", .required = true}, \
        {"late", PARAM_INT, .help = "Votes that came after their lease", .required = true},  \
        NOTICE_RESULT

#define CURSOR_HELP "For the next page; absent after the last"

enum {
    LABELS_PER_CALL = 1000, /* and ids, and items of `next` */
    FEW_LABELS = 32,        /* that Redis records in one call */
};
