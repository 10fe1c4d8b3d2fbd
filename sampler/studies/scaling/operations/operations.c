/* The operations of scaling tasks. Skipping, undoing and leases are those of any project. */
#include "sampler/service/operations/lists.h"
#include "sampler/store/pages.h"
#include "sampler/studies/scaling/operations/parts.h"
#include "sampler/studies/scaling/results.h"
#include "sampler/studies/scaling/task.h"

static const param_t status_result[] = {
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"quality", PARAM_STRING, .help = "What best means"},
    {"adaptive", PARAM_FLAG, .help = "Whether tuples follow from judgments", .required = true},
    {"flip", PARAM_FLAG, .help = "Whether best is at -1", .required = true},
    {"size", PARAM_INT, .help = "Items in a tuple", .required = true},
    {"items", PARAM_INT, .help = "Items to scale", .required = true},
    {"tuples", PARAM_INT, .help = "Tuples made so far", .required = true},
    {"judgments", PARAM_INT, .help = "Judgments that count", .required = true},
    {"wanted", PARAM_INT, .help = "Judgments that complete the task", .required = true},
    {"annotators", PARAM_ARRAY, .help = "Of {annotator, standing, judgments, test, checks}",
     .required = true},
    {0},
};

static const param_t create_params[] = {
    {"items", PARAM_ARRAY, "JSON", "Of {id, text}", .max = TASK_MAX_ITEMS},
    {"rounds", PARAM_ARRAY, "JSON", "The numbers of the rounds; by default all that were asked for",
     .min = 1, .max = 1000},
    {"test", PARAM_ARRAY, "JSON", "The qualification test: of {texts, best, worst}",
     .max = TASK_MAX_QUESTIONS},
    {"checks", PARAM_ARRAY, "JSON", "The hidden checks, likewise", .max = TASK_MAX_QUESTIONS},
    {0},
};

static const operation_t create = {
    .name = "bws_create",
    .summary = "Create a project that collects best-worst judgments",
    .params = {project_param, create_params, scaling_params, bws_design_params},
    .result = status_result,
    .work = scaling_create,
};

static const operation_t status = {
    .name = "bws_status",
    .summary = "Count a scaling task's judgments, and list its annotators",
    .params = {project_param},
    .result = status_result,
    .read_only = true,
    .work = scaling_status,
};

/* Each try has a key of its own, so a repeated call replays the tries in order. */
static json_t *lease_tuples(call_t *call, err_t *err)
{
    add_lease_caps(call);
    for (unsigned try = 0;; try++) {
        g_autofree char *key = call->key ? g_strdup_printf("%s#%u", call->key, try) : NULL;
        OWNED(store_reply) *reply = pages_wait(
            call->store, &(store_call_t){"bws_next", call->project, call->params, NULL, key}, NULL,
            err);
        if (reply && !params_flag(reply->result, "needs_tuples"))
            return g_steal_pointer(&reply->result);
        if (!reply || scaling_extend(call, err) < 0)
            return NULL;
    }
}

static const param_t next_result[] = {
    {"items", PARAM_ARRAY, .help = "The tuples, as {id, texts}", .required = true},
    {"status", PARAM_STRING, .help = "With no tuples: why", .required = true,
     .choices = "ok|leased|exhausted|excluded"},
    {"quality", PARAM_STRING, .help = "What best means"},
    {"planned", PARAM_INT, .help = "Tuples in the whole task", .required = true},
    {"test_left", PARAM_INT, .help = "During the qualification test, its open questions"},
    {"ttl", PARAM_REAL, .help = "Seconds until the leases end"},
    {"retry_after", PARAM_REAL, .help = "If all is leased, seconds until a lease ends"},
    MAX_LEASES_RESULT,
    {0},
};

static const operation_t next = {
    .name = "bws_next",
    .summary = "Lease the next tuples to an annotator",
    .params = {project_param, annotator_param, next_params, ttl_param},
    .result = next_result,
    .roles = ROLE_ANNOTATOR,
    .work = lease_tuples,
};

static const param_t judgments_param[] = {
    {"judgments", PARAM_ARRAY, "JSON", "Of {id, best, worst}; the picks are positions from 0",
     .required = true, .max = LABELS_PER_CALL},
    {0},
};

static const operation_t judge = {
    .name = "bws_judge",
    .summary = "Record an annotator's judgments, all or none; a second one replaces their first",
    .params = {project_param, annotator_param, judgments_param},
    .result = label_result,
    .roles = ROLE_ANNOTATOR,
    .start = scaling_judge,
};

static const param_t admit_result[] = {
    {"annotator", PARAM_STRING, .help = "Their name", .required = true},
    {"standing", PARAM_STRING, .help = "Their standing now", .required = true},
    {0},
};

static const operation_t admit = {
    .name = "bws_admit",
    .summary = "Let an annotator judge whatever the test and the checks say, or exclude them",
    .params = {project_param, annotator_param, admit_param},
    .result = admit_result,
    .function = "bws_admit",
};

static const operation_t items = {
    .name = "bws_items",
    .summary = "Give a page of the items that a scaling task compares",
    .params = {project_param, cursor_param},
    .result = (const param_t[]){{"items", PARAM_ARRAY, .help = "Of {id, text}", .required = true},
                                {"cursor", PARAM_INT, .help = CURSOR_HELP},
                                {0}},
    .read_only = true,
    .function = "bws_items",
};

static const param_t judgments_result[] = {
    {"judgments", PARAM_ARRAY,
     .help = "Of {tuple, items, best, worst, annotator}; the picks are positions from 0",
     .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static const operation_t judgments = {
    .name = "bws_judgments",
    .summary = "Give a page of the judgments that count",
    .params = {project_param, cursor_param},
    .result = judgments_result,
    .read_only = true,
    .function = "bws_judgments",
};

static json_t *page_of(const json_t *rows, const json_t *params)
{
    json_t *page = json_array();
    size_t first = (size_t)params_int(params, "offset"), bytes = 0;
    size_t end = MIN(json_array_size(rows), first + (size_t)params_int(params, "limit"));
    for (size_t i = first; i < end && bytes < 1 << 20; i++) {
        json_array_append(page, json_array_get(rows, i));
        bytes += json_string_length(json_object_get(json_array_get(rows, i), "text"));
    }
    return page;
}

/* Fewer resamples and trials than the command line's, since a page may ask again and again. */
static json_t *report_scores(call_t *call, err_t *err)
{
    json_auto_t *task = scaling_status(call, err);
    OWNED(study) *study = task ? scaling_read_study(call, err) : NULL;
    if (!study)
        return NULL;
    json_auto_t *settings = json_pack("{s:i, s:i}", "resamples", 200, "trials", 10);
    task_default_options(task, settings);
    results_options_t options = results_options(settings);
    json_auto_t *rows = results_scores(study, &options);
    return json_pack("{s:o, s:I, s:o, s:o}", "scores", page_of(rows, call->params), "total",
                     (json_int_t)json_array_size(rows), "reliability",
                     results_reliability(study, &options), "annotators", results_annotators(study));
}

static const param_t page_params[] = {
    {"offset", PARAM_INT, "N", "Scores to pass over", "0", .max = TASK_MAX_ITEMS},
    {"limit", PARAM_INT, "N", "Scores at most; a page also ends at 1 MB of text", "1000", .min = 1,
     .max = 5000},
    {0},
};

static const param_t scores_result[] = {
    {"scores", PARAM_ARRAY,
     .help = "Of {item, text, score, low, high, shown, best, worst}, highest first",
     .required = true},
    {"total", PARAM_INT, .help = "Items that have a score", .required = true},
    {"reliability", PARAM_OBJECT, .help = "The split-half pearson and spearman, or nulls",
     .required = true},
    {"annotators", PARAM_ARRAY, .help = "Of {annotator, judgments, agreement}", .required = true},
    {0},
};

static const operation_t scores = {
    .name = "bws_scores",
    .summary = "Score a scaling task's items from its judgments so far",
    .params = {project_param, page_params},
    .result = scores_result,
    .read_only = true,
    .work = report_scores,
};

const operation_t *const scaling_operations[] = {
    &create, &status, &next, &judge, &admit, &items, &judgments, &scores, NULL,
};
