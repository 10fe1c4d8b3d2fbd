/* The data map that a round has kept. */
#include "cartography/learn/data_map.h"
#include "sampler/formats/label.h"
#include "sampler/scheduler/operations/lists.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/rounds.h"

enum {
    PAGE_ITEMS = 2000,
    PAGE_BYTES = 1000000,
};

static json_t *point_json(const shard_t *items, size_t i, const char *label,
                          const map_point_t *point)
{
    return json_pack("{ss ss so sf sf sf ss sI sf}", "id", strings_get(items->ids, i), "text",
                     strings_get(items->texts, i), "label", label_to_json(label), "confidence",
                     (double)point->confidence, "variability", (double)point->variability,
                     "correctness", (double)point->correctness, "region",
                     region_name(point->region), "forgetting", (json_int_t)point->forgetting, "aum",
                     (double)point->margin);
}

static json_t *read_map(call_t *call, err_t *err)
{
    OWNED(stored_round) *stored =
        store_read_round(call->store, call->project, params_int(call->params, "round"), err);
    if (!stored)
        return NULL;
    const labels_t *labels = stored->labels;
    json_int_t round = params_int(stored->record, "round");
    unpack_t in = unpack_start(g_bytes_get_data(stored->map, NULL), g_bytes_get_size(stored->map));
    OWNED(data_map) *map = data_map_unpack(&in);
    if (!map || !labels || map->n != labels->n) {
        err_set(err, ERR_NOT_FOUND,
                "round %lld has no data map: it is not done, lacked two different labels, or is "
                "an old automatic one",
                round);
        return NULL;
    }
    size_t first = MIN(map->n, (size_t)params_int(call->params, "cursor")), at = first;
    OWNED(shard) *items = store_read_rows(call->store, call->project, labels->groups + first,
                                          MIN(PAGE_ITEMS, map->n - first), false, err);
    if (!items)
        return NULL;
    json_t *rows = json_array();
    for (; at - first < items->n && items->texts->starts[at - first] < PAGE_BYTES; at++)
        json_array_append_new(
            rows, point_json(items, at - first, strings_get(labels->labels, at), &map->points[at]));
    return json_pack("{sI so so*}", "round", round, "items", rows, "cursor",
                     at < map->n ? json_integer((json_int_t)at) : NULL);
}

static const param_t round_param[] = {
    {"round", PARAM_INT, "N", "The round; by default the last that has a map", .min = 1,
     .max = G_MAXINT32},
    {0},
};

static const param_t map_result[] = {
    {"round", PARAM_INT, .help = "Whose map it is", .required = true},
    {"items", PARAM_ARRAY,
     .help = "Of {id, text, label, confidence, variability, correctness, region, forgetting, aum}",
     .required = true},
    {"cursor", PARAM_INT, .help = CURSOR_HELP},
    {0},
};

const operation_t round_map_operation = {
    .name = "round_map",
    .summary = "Give a page of the data map that a round kept",
    .params = {project_param, round_param, cursor_param},
    .result = map_result,
    .read_only = true,
    .work = read_map,
};
