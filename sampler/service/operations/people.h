/* The operations on annotators: their standing, the questions that test them, and their flags. */
#pragma once

#include "sampler/service/operation.h"

enum {
    MAX_QUESTIONS_OF_A_KIND = 200
};

/* Part of annotation_operations. */
extern const operation_t annotators_operation, annotator_exclude_operation,
    annotator_admit_operation, questions_operation, questions_set_operation, flag_operation,
    flags_operation;

extern const param_t keep_labels_param[];
/* "pass" and "check_every". */
extern const param_t exam_params[];
/* "comment" and "withdraw". */
extern const param_t flag_params[];
