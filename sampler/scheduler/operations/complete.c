/* The finished data set, page by page. */
#include "sampler/formats/json_figure.h"
#include "sampler/formats/label.h"
#include "sampler/scheduler/goals/completion.h"
#include "sampler/scheduler/goals/splits.h"
#include "sampler/scheduler/operations/lists.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/service/operations/lists.h"

static completion_page_t *read_page(const call_t *call, err_t *err)
{
    errand_t errand = errand_of(call);
    return completion_page_new(&errand, (size_t)params_int(call->params, "cursor"),
                               params_string(call->params, "split"), err);
}

/* Where an item may have several classes, one is a list too, so that the column has one type. */
static json_t *label_json(const char *label, bool several)
{
    json_t *value = label_to_json(label);
    return several && json_is_string(value) ? json_pack("[o]", value) : value;
}

static json_t *complete_json(call_t *call, err_t *err)
{
    OWNED(completion_page) *page = read_page(call, err);
    json_auto_t *project =
        page ? store_ask(call->store, "estimate_status", call->project, NULL, err) : NULL;
    if (!project)
        return NULL;
    bool several = g_strcmp0(params_string(project, "task"), "multilabel") == 0;
    json_t *rows = json_array();
    for (size_t i = 0; i < page->items->n; i++) {
        item_t item = items_get(page->items, i);
        const finish_t *finish = &page->finishes[i];
        json_array_append_new(
            rows,
            json_pack("{s:s, s:s, s:o, s:s, s:o, s:b, s:s*, s:o}", "id", item.id, "text", item.text,
                      "label", label_json(item.label, several), "label_source",
                      finish_source(finish), "confidence", json_figure(finish->confidence),
                      "out_of_scope", finish->out_of_scope, "split", split_part_name(finish->split),
                      "metadata", item_metadata_json(item.metadata)));
    }
    json_object_set_new(page->result, "items", rows);
    return json_incref(page->result);
}

static json_t *complete_frames(call_t *call, err_t *err)
{
    OWNED(completion_page) *page = read_page(call, err);
    if (!page)
        return NULL;
    g_ptr_array_add(call->output, item_frame_pack(page->items));
    g_ptr_array_add(call->output, g_bytes_new(page->finishes, page->items->n * sizeof(finish_t)));
    return json_incref(page->result);
}

const param_t split_param[] = {
    {"split", PARAM_STRING, "TRAIN,DEV,TEST",
     "Also divide the finished set by these percentages, such as 80,10,10"},
    {0},
};

static const param_t page_result[] = {
    {"items", PARAM_ARRAY,
     .help = "Of {id, text, label, label_source, confidence, out_of_scope, split, metadata}",
     .required = true},
    {"pages", PARAM_INT, .help = "How many pages there are", .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {"certificate", PARAM_INT,
     .help = "The audit that certified these labels, or 0. Pages belong together only where it is "
             "equal",
     .required = true},
    {"embedded", PARAM_INT,
     .help = "While the encoder works: how far it is, in pages. The cursor stays, and there are "
             "no items"},
    {"error", PARAM_REAL,
     .help = "The root mean square error of the model's scores, on held-out labels"},
    {"test", PARAM_INT, .help = "The rows of the test part"},
    {"test_wanted", PARAM_INT, .help = "How many its share would be"},
    {0},
};

static const operation_t export_complete = {
    .name = "export_complete",
    .summary = "Give a page of a project's items, each with a person's label or else the model's",
    .params = {project_param, cursor_param, split_param},
    .result = page_result,
    .read_only = true,
    .work = complete_json,
};

static const operation_t export_complete_part = {
    .name = "export_complete_part",
    .summary = "Give such a page as binary frames",
    .params = {project_param, cursor_param, split_param},
    .result = page_result + 1,
    .read_only = true,
    .binary = true,
    .work = complete_frames,
};

const operation_t *const completion_operations[] = {&export_complete, &export_complete_part, NULL};
