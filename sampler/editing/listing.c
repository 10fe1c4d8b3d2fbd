/* Listing and searching a project's items. */
#include "proto/params.h"
#include "sampler/editing/likeness.h"
#include "sampler/editing/lists.h"
#include "sampler/formats/json_figure.h"
#include "sampler/formats/label.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/labels.h"
#include "sampler/store/opinions.h"

enum {
    PAGE_BYTES = 2 << 20,
    MOST_IDS = 10000,
};

typedef struct {
    json_t *items;
    size_t limit, bytes;
    uint32_t first_row;
    json_t *cursor; /* the first row that did not fit, or NULL */
} listing_t;

static int add_page(void *listing, const sieve_page_t *page, err_t *err G_GNUC_UNUSED)
{
    listing_t *self = listing;
    for (size_t k = 0; k < page->n; k++) {
        if (page->rows[k] < self->first_row)
            continue;
        if (json_array_size(self->items) == self->limit || self->bytes > PAGE_BYTES) {
            self->cursor = json_integer(page->rows[k]);
            return 0;
        }
        item_t item = items_get(page->items, k);
        json_t *row = item_json(&item);
        size_t i = page->rows[k] % SHARD_ROWS;
        if (page->guesses) {
            json_object_set_new(row, "prediction", label_to_json(guesses_get(page->guesses, i)));
            json_object_set_new(row, "confidence", json_figure(page->guesses->confidence[i]));
        }
        json_array_append_new(self->items, row);
        self->bytes += strlen(item.text) + strlen(item.metadata);
    }
    return 1;
}

typedef struct {
    uint32_t first_row;
    json_int_t total;
} tally_t;

static int count_page(void *tally, const sieve_page_t *page, err_t *err G_GNUC_UNUSED)
{
    tally_t *self = tally;
    for (size_t k = 0; k < page->n; k++)
        self->total += page->rows[k] >= self->first_row;
    return 1;
}

static json_t *list_in_order(const call_t *call, const sieve_t *sieve, err_t *err)
{
    json_auto_t *items = json_array();
    uint32_t first = (uint32_t)MIN(params_int(call->params, "cursor"), ROW_REMOVED);
    listing_t listing = {items, (size_t)params_int(call->params, "limit"), .first_row = first};
    if (sieve_walk(sieve, first / SHARD_ROWS, true, add_page, &listing, err) < 0)
        return NULL;
    json_auto_t *result = json_pack("{s:O, s:o*}", "items", items, "cursor", listing.cursor);
    if (!params_flag(call->params, "count"))
        return json_incref(result);
    tally_t rest = {(uint32_t)json_integer_value(listing.cursor),
                    (json_int_t)json_array_size(items)};
    if (listing.cursor &&
        sieve_walk(sieve, rest.first_row / SHARD_ROWS, false, count_page, &rest, err) < 0)
        return NULL;
    json_object_set_new(result, "total", json_integer(rest.total));
    return json_incref(result);
}

static json_t *list_by_likeness(const call_t *call, const sieve_t *sieve, err_t *err)
{
    errand_t errand = errand_of(call);
    g_autoptr(GArray) nearest =
        likeness_find(&errand, sieve, call->params, (size_t)params_int(call->params, "limit"), err);
    json_auto_t *rows = json_array();
    for (size_t k = 0, bytes = 0; nearest && k < nearest->len && bytes <= PAGE_BYTES; k++) {
        const neighbor_t *near = &g_array_index(nearest, neighbor_t, k);
        OWNED(shard) *read = store_read_rows(call->store, call->project, &near->row, 1, false, err);
        OWNED(items) *one = items_new();
        if (!read || store_label_rows(call->store, call->project, read, &near->row, &near->group,
                                      one, err) < 0)
            return NULL;
        item_t item = items_get(one, 0);
        json_t *row = item_json(&item);
        json_object_set_new(row, "similarity", json_figure(MIN(near->cosine, 1)));
        json_array_append_new(rows, row);
        bytes += strlen(item.text) + strlen(item.metadata);
    }
    return nearest ? json_pack("{s:O}", "items", rows) : NULL;
}

static json_t *list_items(call_t *call, err_t *err)
{
    const json_t *params = call->params;
    int n_models = !!params_string(params, "like") + !!params_string(params, "like_text");
    if (n_models + (n_models && (params_int(params, "cursor") || params_flag(params, "count"))) >
        1) {
        err_set(err, ERR_USAGE,
                "give --like or --like-text, and with either no cursor and no count");
        return NULL;
    }
    errand_t errand = errand_of(call);
    json_auto_t *updated = store_update_consensus(call->store, call->project, err);
    OWNED(sieve) *sieve = updated ? sieve_new(&errand, params, false, err) : NULL;
    if (!sieve)
        return NULL;
    return n_models ? list_by_likeness(call, sieve, err) : list_in_order(call, sieve, err);
}

const param_t selected_ids_param[] = {
    {"ids", PARAM_STRINGS, "ID", "Only these items", .max = MOST_IDS},
    {0},
};

const param_t likeness_params[] = {
    {"like", PARAM_STRING, "ID", "The texts that are most like this item's, best first"},
    {"like_text", PARAM_STRING, "TEXT", "Or most like this text"},
    {0},
};

static const param_t page_params[] = {
    {"limit", PARAM_INT, "N", "How many, at most", "50", .min = 1, .max = LISTING_MOST_ITEMS},
    {"count", PARAM_FLAG, NULL, "Also count all from the cursor on, which reads the whole pool"},
    {0},
};

static const param_t listing_result[] = {
    {"items", PARAM_ARRAY,
     .help = "Of {id, text, label, inherited, metadata}; with predicted also prediction and "
             "confidence, and with like also similarity",
     .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {"total", PARAM_INT, .help = "What count asks for"},
    {0},
};

static const operation_t items_list = {
    .name = "items_list",
    .summary = "Give a page of the items that pass some filters, or of those most like a text",
    .params = {project_param, filter_params, selected_ids_param, likeness_params, page_params,
               cursor_param},
    .result = listing_result,
    .read_only = true,
    .work = list_items,
};

const operation_t *const listing_operations[] = {&items_list, NULL};
