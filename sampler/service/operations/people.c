#include "sampler/service/operations/people.h"

#include "sampler/service/operations/lists.h"
#include "sampler/store/pages.h"

enum {
    MAX_COMMENT = 2000 /* bytes */
};

static json_t *list_annotators(call_t *call, err_t *err)
{
    json_t *result = pages_ask(call->store, "annotators", call->project, NULL, err);
    if (result)
        pages_sort(json_object_get(result, "annotators"), "annotator");
    return result;
}

static const param_t annotators_result[] = {
    {"annotators", PARAM_ARRAY, .required = true,
     .help = "Of {annotator, standing, answers, skips, set_aside, test, checks}"},
    {0},
};

const operation_t annotators_operation = {
    .name = "annotators",
    .summary = "List the annotators, with their standing and their marks",
    .params = {project_param},
    .result = annotators_result,
    .read_only = true,
    .work = list_annotators,
};

static const param_t whom_param[] = {
    {"annotator", PARAM_STRING, "NAME", "Whom", .required = true},
    {0},
};

const param_t keep_labels_param[] = {
    {"keep_labels", PARAM_FLAG, NULL, "Only stop the annotator, and go on counting their work"},
    {0},
};

static const param_t standing_result[] = {
    {"annotator", PARAM_STRING, .help = "Their name", .required = true},
    {"standing", PARAM_STRING, .help = "Their standing now", .required = true},
    {"set_aside", PARAM_INT, .help = "Their labels and skips that do not count", .required = true},
    NOTICE_RESULT,
    {0},
};

const operation_t annotator_exclude_operation = {
    .name = "annotator_exclude",
    .summary =
        "Stop an annotator, set their labels and skips aside, and give those items to others",
    .params = {project_param, whom_param, keep_labels_param},
    .result = standing_result,
    .function = "annotator_exclude",
};

const operation_t annotator_admit_operation = {
    .name = "annotator_admit",
    .summary = "Let an annotator label whatever the test and the checks say, and count their work",
    .params = {project_param, whom_param},
    .result = standing_result,
    .function = "annotator_admit",
};

static const param_t question_params[] = {
    {"test", PARAM_STRINGS, "ID", "The qualification test: items that have a final label",
     .max = MAX_QUESTIONS_OF_A_KIND},
    {"checks", PARAM_STRINGS, "ID", "The hidden checks, likewise", .max = MAX_QUESTIONS_OF_A_KIND},
    {"dry_run", PARAM_FLAG, NULL, "Only check the ids, which need no final labels yet"},
    {0},
};

const param_t exam_params[] = {
    {"pass", PARAM_REAL, "SHARE",
     "The share of right answers that the test and the checks ask for; at first 0.7", .min = 0,
     .max = 1},
    {"check_every", PARAM_INT, "N", "One item in this many is a hidden check; at first 20",
     .min = 2, .max = 10000},
    {0},
};

static const param_t questions_result[] = {
    {"pass", PARAM_REAL, .help = "The share of answers that must be right", .required = true},
    {"check_every", PARAM_INT, .help = "One item in this many is a check", .required = true},
    {"questions", PARAM_ARRAY, .help = "Of {id, text, label, kind}; the kind is test or check",
     .required = true},
    {0},
};

const operation_t questions_operation = {
    .name = "questions",
    .summary = "Give the qualification test and the hidden checks",
    .params = {project_param},
    .result = questions_result,
    .read_only = true,
    .function = "questions",
};

const operation_t questions_set_operation = {
    .name = "questions_set",
    .summary = "Replace the qualification test or the hidden checks, or change their rule",
    .params = {project_param, question_params, exam_params},
    .result = questions_result,
    .function = "questions_set",
};

static const param_t flagged_param[] = {
    {"id", PARAM_STRING, "ID", "The item", .required = true},
    {0},
};

const param_t flag_params[] = {
    {"comment", PARAM_STRING, "TEXT", "What the owner should know"},
    {"withdraw", PARAM_FLAG, NULL, "Take the annotator's flag back"},
    {0},
};

static void start_flag(call_t *call)
{
    size_t length = json_string_length(json_object_get(call->params, "comment"));
    err_t err = {0};
    if (length > MAX_COMMENT)
        err_set(&err, ERR_LIMIT, "a comment may have at most %d bytes", MAX_COMMENT);
    else if (length > 0 && params_flag(call->params, "withdraw"))
        err_set(&err, ERR_USAGE, "a flag that is withdrawn takes no comment");
    if (err.code)
        call_fail(call, &err);
    else
        call_forward(call, "flag");
}

static const param_t flag_result[] = {
    {"id", PARAM_STRING, .help = "The item", .required = true},
    {"flagged", PARAM_FLAG, .help = "Whether the annotator's flag is on it", .required = true},
    {0},
};

const operation_t flag_operation = {
    .name = "flag",
    .summary = "Flag an item for the owner; a second flag replaces the annotator's first",
    .params = {project_param, annotator_param, flagged_param, flag_params},
    .result = flag_result,
    .roles = ROLE_ANNOTATOR,
    .start = start_flag,
};

static const param_t flags_result[] = {
    {"flags", PARAM_ARRAY, .help = "Of {id, text, annotator, comment, time}", .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

const operation_t flags_operation = {
    .name = "flags",
    .summary = "Give a page of the flags, in the order of their items",
    .params = {project_param, cursor_param},
    .result = flags_result,
    .read_only = true,
    .function = "flags",
};
