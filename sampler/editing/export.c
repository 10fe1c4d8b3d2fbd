/* Reading items back with their labels. */
#include "proto/message.h"
#include "sampler/editing/lists.h"
#include "sampler/editing/sieve.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/labels.h"
#include "sampler/store/opinions.h"
#include "sampler/store/pages.h"

enum {
    IDS_PER_CALL = 128
};

static void add_wanted(items_t *items, const call_t *call, const items_t *found)
{
    bool only_labeled = params_flag(call->params, "labeled");
    for (size_t i = 0; i < found->n; i++) {
        item_t item = items_get(found, i);
        if (*item.label || !only_labeled)
            items_add(items, &item);
    }
}

/* find_rows gives the rows and the groups of each page in turn. */
static GByteArray *join_pages(const GPtrArray *blobs, size_t first)
{
    GByteArray *all = g_byte_array_new();
    for (size_t i = first; i < blobs->len; i += 2) {
        size_t size;
        const uint8_t *page = g_bytes_get_data(blobs->pdata[i], &size);
        g_byte_array_append(all, page, (guint)size);
    }
    return all;
}

static json_t *read_by_id(const call_t *call, items_t *items, err_t *err)
{
    OWNED(store_reply) *found =
        pages_wait(call->store, &(store_call_t){"find_rows", call->project, call->params},
                   &(paging_t){.list = "ids", .window = IDS_PER_CALL}, err);
    if (!found)
        return NULL;
    g_autoptr(GByteArray) row_bytes = join_pages(found->blobs, 0);
    g_autoptr(GByteArray) group_bytes = join_pages(found->blobs, 1);
    const uint32_t *rows = (void *)row_bytes->data, *groups = (void *)group_bytes->data;
    size_t n = row_bytes->len / sizeof *rows;
    OWNED(shard) *shard = store_read_rows(call->store, call->project, rows, n, false, err);
    OWNED(items) *all = items_new();
    if (!shard || store_label_rows(call->store, call->project, shard, rows, groups, all, err) < 0)
        return NULL;
    add_wanted(items, call, all);
    return json_incref(found->result);
}

/* A page is a shard. */
static json_t *read_page(const call_t *call, items_t *items, err_t *err)
{
    size_t number = (size_t)params_int(call->params, "cursor");
    errand_t errand = errand_of(call);
    json_auto_t *updated =
        number == 0 ? store_update_consensus(call->store, call->project, err) : json_null();
    OWNED(sieve) *sieve = updated ? sieve_new(&errand, call->params, false, err) : NULL;
    if (!sieve)
        return NULL;
    size_t n_shards = sieve_pool(sieve)->n_shards;
    json_auto_t *result = json_pack("{s:I}", "pages", (json_int_t)n_shards);
    if (number >= n_shards)
        return json_incref(result);
    OWNED(sieve_page) *page = sieve_read(sieve, number, true, err);
    if (!page)
        return NULL;
    add_wanted(items, call, page->items);
    if (number + 1 < n_shards)
        json_object_set_new(result, "cursor", json_integer((json_int_t)number + 1));
    return json_incref(result);
}

/* Returns the result without its items. */
static json_t *read_items(const call_t *call, items_t *items, err_t *err)
{
    return json_object_get(call->params, "ids") ? read_by_id(call, items, err)
                                                : read_page(call, items, err);
}

static json_t *export_frame(call_t *call, err_t *err)
{
    OWNED(items) *items = items_new();
    json_t *result = read_items(call, items, err);
    g_ptr_array_add(call->output, item_frame_pack(items));
    return result;
}

static json_t *export_json(call_t *call, err_t *err)
{
    OWNED(items) *items = items_new();
    json_t *result = read_items(call, items, err);
    if (!result)
        return NULL;
    json_t *rows = json_array();
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);

        json_array_append_new(rows, item_json(&item));
    }
    json_object_set_new(result, "items", rows);
    return result;
}

static const param_t labeled_param[] = {
    {"labeled", PARAM_FLAG, NULL, "Only the items that have a label"},
    {0},
};

static const param_t export_result[] = {
    {"items", PARAM_ARRAY, .help = "Of {id, text, label, inherited, metadata}", .required = true},
    {"pages", PARAM_INT, .help = "How many pages there are", .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

static const operation_t export = {
    .name = "export",
    .summary = "Give a page of a project's items, in the order of their import",
    .params = {project_param, cursor_param, labeled_param, filter_params},
    .result = export_result,
    .read_only = true,
    .work = export_json,
};

static const param_t only_param[] = {
    {"ids", PARAM_STRINGS, "ID", "These items instead of a page, whatever the filters",
     .max = LABELS_PER_CALL},
    {0},
};

static const param_t part_result[] = {
    {"pages", PARAM_INT, .help = "How many pages there are"},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {"missing", PARAM_STRINGS, .help = "The ids that the project lacks"},
    {0},
};

static const operation_t export_part = {
    .name = "export_part",
    .summary = "Give a page of a project's items as a binary frame",
    .params = {project_param, cursor_param, labeled_param, filter_params, only_param},
    .result = part_result,
    .read_only = true,
    .binary = true,
    .work = export_frame,
};

static const param_t items_result[] = {
    {"items", PARAM_ARRAY, .help = "Of {id, text, label, inherited, metadata}", .required = true},
    {"missing", PARAM_STRINGS, .help = "The ids that the project lacks", .required = true},
    {0},
};

static const operation_t items = {
    .name = "items",
    .summary = "Give items by id",
    .params = {project_param, ids_param},
    .result = items_result,
    .read_only = true,
    .work = export_json,
};

const operation_t *const export_operations[] = {&export, &export_part, &items, NULL};
