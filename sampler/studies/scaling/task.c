#include "sampler/studies/scaling/task.h"

#include "proto/params.h"

const param_t scaling_params[] = {
    {"from", PARAM_STRING, "PROJECT", "Take items from the batches of this project's rounds"},
    {"whole", PARAM_FLAG, NULL, "Take all of that project's items instead"},
    {"quality", PARAM_STRING, "WORD", "What best means, as in \"the most harsh\""},
    {"flip", PARAM_FLAG, NULL, "Put best at -1 and worst at +1"},
    {"guidelines", PARAM_STRING, "TEXT", "Instructions for annotators"},
    {"annotators", PARAM_INT, "N", "Different people who judge each tuple", "6", .min = 1,
     .max = 100},
    {"adaptive", PARAM_FLAG, NULL,
     "Make each tuple from the judgments so far, and have it judged once"},
    {"budget", PARAM_INT, "N",
     "Judgments that an adaptive task collects; by default as many as a fixed one", .min = 1,
     .max = 200000},
    {"pass", PARAM_REAL, "SHARE", "The share of right picks that the test and the checks ask for",
     "0.7", .min = 0, .max = 1},
    {"check_every", PARAM_INT, "N", "One tuple in this many is a hidden check", "20", .min = 2,
     .max = 10000},
    {0},
};

const param_t admit_param[] = {
    {"exclude", PARAM_FLAG, NULL, "Exclude them instead, and have their tuples judged again"},
    {0},
};

/* Gives the array `key` of the page at `cursor`, and moves that on, to 0 after the last. */
static json_t *read_page(const remote_t *remote, const char *project, const char *key,
                         int64_t *cursor, err_t *err)
{
    g_autofree char *op = g_strconcat("bws_", key, NULL);
    json_auto_t *page = remote_call(
        remote, op, json_pack("{s:s, s:I}", "project", project, "cursor", (json_int_t)*cursor),
        err);
    *cursor = params_int(page, "cursor");
    return json_incref(json_object_get(page, key));
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(params_string(*(json_t *const *)a, "id"),
                  params_string(*(json_t *const *)b, "id"));
}

static int read_items(study_t *study, const remote_t *remote, const char *project, err_t *err)
{
    json_auto_t *items = json_array();
    int64_t cursor = 0;
    do {
        json_auto_t *page = read_page(remote, project, "items", &cursor, err);
        if (json_array_extend(items, page) < 0)
            return -1;
    } while (cursor);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(items); i++)
        g_ptr_array_add(sorted, json_array_get(items, i));
    g_ptr_array_sort(sorted, compare_ids);
    for (size_t i = 0; i < sorted->len; i++)
        study_add_item(study, params_string(sorted->pdata[i], "id"),
                       params_string(sorted->pdata[i], "text"));
    return 0;
}

static void add_judgment(study_t *study, const json_t *row)
{
    const json_t *items = json_object_get(row, "items");
    bws_judgment_t judgment = {.annotator =
                                   study_add_annotator(study, params_string(row, "annotator")),
                               .size = (uint8_t)MIN(json_array_size(items), BWS_MAX_SIZE),
                               .best = (uint8_t)params_int(row, "best"),
                               .worst = (uint8_t)params_int(row, "worst")};
    for (size_t i = 0; i < judgment.size; i++)
        judgment.items[i] =
            study_add_item(study, json_string_value(json_array_get(items, i)), NULL);
    study_add_judgment(study, &judgment, params_string(row, "tuple"));
}

study_t *task_read_study(const remote_t *remote, const char *project, err_t *err)
{
    OWNED(study) *study = study_new();
    if (read_items(study, remote, project, err) < 0)
        return NULL;
    int64_t cursor = 0;
    do {
        json_auto_t *page = read_page(remote, project, "judgments", &cursor, err);
        if (!page)
            return NULL;
        for (size_t i = 0; i < json_array_size(page); i++)
            add_judgment(study, json_array_get(page, i));
    } while (cursor);
    return g_steal_pointer(&study);
}

void task_default_options(const json_t *status, json_t *options)
{
    json_object_update_missing_new(options,
                                   json_pack("{s:s, s:b}", "method",
                                             params_flag(status, "adaptive") ? "luce" : "counts",
                                             "flip", params_flag(status, "flip")));
}
