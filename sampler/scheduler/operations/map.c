/* The data map that a round has kept. */
#include "cartography/learn/data_map.h"
#include "sampler/formats/label.h"
#include "sampler/scheduler/operations/lists.h"
#include "sampler/scheduler/training/fitting.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/rounds.h"
#include "workers/jobs/round_jobs.h"

enum {
    PAGE_ITEMS = 2000,
    PAGE_BYTES = 1000000,
};

static const char ESTIMATED[] =
    "the pool has changed since this round, so its labels were mapped with today's features";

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

typedef struct {
    labels_t *labels;
    data_map_t *map;   /* NULL where the round has none */
    bool is_estimated; /* the pool's features are no longer the round's */
} round_map_t;

static void clear_map(void *data)
{
    round_map_t *self = data;
    labels_destroy(&self->labels);
    data_map_destroy(&self->map);
}

static void round_map_destroy(round_map_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear_map);
}

static int fit_again(round_map_t *self, const errand_t *errand, stored_round_t *stored, err_t *err)
{
    self->is_estimated = g_bytes_get_size(stored->space) == 0;
    OWNED(fitting) *fitting = self->is_estimated
                                  ? fitting_new(errand, json_object_get(stored->record, "options"),
                                                g_steal_pointer(&stored->labels), false, err)
                                  : fitting_of_round(errand, stored, err);
    if (!fitting)
        return -1;
    g_auto(job_request_t) request = fitting_request(fitting, "fit");
    OWNED(message) *reply = fitting_run_here(&request, fit_job_with, NULL, err);
    self->map = reply ? UNPACKED(data_map, reply->frames, 1, err) : NULL;
    self->labels = g_steal_pointer(&fitting->labels);
    return self->map ? 0 : -1;
}

/* One that has to be made again is remembered for its next pages. */
static round_map_t *open_map(const call_t *call, stored_round_t *stored, err_t *err)
{
    OWNED(round_map) *self = g_atomic_rc_box_new0(round_map_t);
    if (!stored->map_is_left_out || !stored->labels) {
        unpack_t in =
            unpack_start(g_bytes_get_data(stored->map, NULL), g_bytes_get_size(stored->map));
        *self = (round_map_t){g_steal_pointer(&stored->labels), data_map_unpack(&in)};
        return g_steal_pointer(&self);
    }
    errand_t errand = errand_of(call);
    OWNED(pool_notes) *notes =
        workshop_notes(errand.workshop, params_string(stored->record, "uid"));
    g_autofree char *key =
        g_strdup_printf("%" G_GINT64_FORMAT, params_int(stored->record, "round"));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->predict_lock);
    round_map_t *known = pool_notes_recall(notes, "map", key);
    if (known || fit_again(self, &errand, stored, err) < 0)
        return known;
    pool_notes_keep(notes, "map", key, self, clear_map);
    return g_steal_pointer(&self);
}

static json_t *read_map(call_t *call, err_t *err)
{
    OWNED(stored_round) *stored =
        store_read_round(call->store, call->project, params_int(call->params, "round"), err);
    OWNED(round_map) *opened = stored ? open_map(call, stored, err) : NULL;
    if (!opened)
        return NULL;
    const labels_t *labels = opened->labels;
    const data_map_t *map = opened->map;
    json_int_t round = params_int(stored->record, "round");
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
        if (strings_length(items->ids, at - first) > 0) /* or it was erased since */
            json_array_append_new(
                rows,
                point_json(items, at - first, strings_get(labels->labels, at), &map->points[at]));
    return json_pack("{sI so so* ss*}", "round", round, "items", rows, "cursor",
                     at < map->n ? json_integer((json_int_t)at) : NULL, "notice",
                     opened->is_estimated && first == 0 ? ESTIMATED : NULL);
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
    {"notice", PARAM_STRING, .help = "Says where the map is not exactly the round's"},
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
