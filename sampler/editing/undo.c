/* The list of a project's edits, and taking one back. */
#include "proto/params.h"
#include "sampler/editing/edit_call.h"
#include "sampler/editing/lists.h"
#include "sampler/store/revision.h"

static const param_t edits_result[] = {
    {"edits", PARAM_ARRAY, .help = "Of {edit, kind, summary, changed, time, undone}, newest first",
     .required = true},
    {0},
};

static const operation_t edits = {
    .name = "edits",
    .summary = "List the last edits of a project's classes and items",
    .params = {project_param},
    .result = edits_result,
    .read_only = true,
    .function = "edits",
};

static int plan_undo(void *context, edit_t *edit, err_t *err)
{
    const call_t *call = context;
    const json_t *latest = json_object_get(edit->status, "latest");
    const char *kind = params_string(latest, "kind");
    json_int_t number = params_int(latest, "edit"), wanted = params_int(call->params, "edit");
    if (!kind)
        return err_set(err, ERR_CONFLICT, "project '%s' has no edit to undo", call->project);
    if (g_str_equal(kind, "erase"))
        return err_set(err, ERR_CONFLICT,
                       "an erasure cannot be undone, nor can any edit before it");
    if (wanted && wanted != number)
        return err_set(err, ERR_CONFLICT,
                       "only the latest edit can be undone, and that is %lld: %s", number,
                       params_string(latest, "summary"));
    edit_describe(edit, kind, "took back: %s", params_string(latest, "summary"));
    json_object_set_new(edit->plan, "undoes", json_integer(number));
    if (g_str_equal(kind, "requeue"))
        json_object_set(edit->plan, "changed", json_object_get(latest, "changed"));
    bool has_rows = g_str_equal(kind, "correct") || g_str_equal(kind, "remove");
    return has_rows ? revision_plan_undo(edit, number, err) : 0;
}

static json_t *undo(call_t *call, err_t *err)
{
    return edit_call(call, plan_undo, err);
}

const param_t undo_param[] = {
    {"edit", PARAM_INT, "N", "Refuse unless this is the latest", .min = 1, .max = G_MAXINT32},
    {0},
};

static const operation_t edit_undo = {
    .name = "edit_undo",
    .summary = "Take back the latest edit that stands",
    .params = {project_param, undo_param},
    .result = edit_result,
    .work = undo,
};

const operation_t *const undo_operations[] = {&edits, &edit_undo, NULL};
