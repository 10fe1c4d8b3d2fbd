/* Who labeled what, and where they differ. */
#include "sampler/service/operations/agreement.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/opinions.h"
#include "sampler/store/pages.h"

const param_t cursor_param[] = {
    {"cursor", PARAM_INT, "N", "Where to go on, from the page before", "0", .max = 1e13},
    {0},
};

const param_t whose_param[] = {
    {"annotator", PARAM_STRING, "NAME", "Only this annotator's"},
    {0},
};

const param_t history_filters[] = {
    {"annotator", PARAM_STRING, "NAME", "Only this annotator's"},
    {"id", PARAM_STRING, "ID", "Only those on this item and its duplicates"},
    {0},
};

static const param_t history_result[] = {
    {"events", PARAM_ARRAY, .required = true,
     .help = "Of {event, time, id, annotator, source, kind, label, late, final, was, undoes, key}"},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static void start_history(call_t *call)
{
    if (call->caller.role != ROLE_ADMIN)
        json_object_set_new(call->params, "only_persons", json_true());
    call_forward(call, "history");
}

static const operation_t history = {
    .name = "history",
    .summary = "Give a page of the labels, skips and retractions, oldest first",
    .params = {project_param, history_filters, cursor_param},
    .result = history_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .start = start_history,
};

static const param_t votes_result[] = {
    {"votes", PARAM_ARRAY, .help = "Of {id, annotator, source, label, final}", .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static const operation_t votes = {
    .name = "votes",
    .summary = "Give a page of the votes that stand, in no order",
    .params = {project_param, whose_param, cursor_param},
    .result = votes_result,
    .read_only = true,
    .function = "votes",
};

static json_t *list_conflicts(call_t *call, err_t *err)
{
    json_auto_t *updated = params_int(call->params, "cursor") == 0
                               ? store_update_consensus(call->store, call->project, err)
                               : json_null();
    return updated
               ? pages_ask(call->store, "conflicts", call->project, json_incref(call->params), err)
               : NULL;
}

static const param_t conflicts_result[] = {
    {"conflicts", PARAM_ARRAY, .help = "Of {id, text, label, tie, votes}", .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static const operation_t conflicts = {
    .name = "conflicts",
    .summary = "Give a page of the texts whose votes differ, ties included",
    .params = {project_param, cursor_param},
    .result = conflicts_result,
    .read_only = true,
    .work = list_conflicts,
};

const operation_t *const report_operations[] = {&history, &votes, &conflicts, &agreement_operation,
                                                NULL};
