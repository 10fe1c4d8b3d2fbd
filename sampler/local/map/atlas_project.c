#include "sampler/local/map/atlas_project.h"

#include "sampler/formats/label.h"

static int add_item(items_t *items, const json_t *row, err_t *err)
{
    g_autofree char *label = label_from_json(json_object_get(row, "label"), err);
    if (!label)
        return -1;
    const json_t *metadata = json_object_get(row, "metadata");
    g_autofree char *dumped =
        json_object_size(metadata) ? json_dumps(metadata, JSON_COMPACT) : NULL;
    items_add(items,
              &(item_t){params_string(row, "id"), params_string(row, "text"), label, dumped});
    return 0;
}

/* The "items" of all of an operation's pages. Takes the reference to `params`. */
static json_t *read_pages(const remote_t *remote, const char *op, json_t *params, err_t *err)
{
    json_auto_t *rows = json_array(), *owned = params;
    for (;;) {
        json_auto_t *page = remote_call(remote, op, json_copy(owned), err);
        if (!page)
            return NULL;
        json_array_extend(rows, json_object_get(page, "items"));
        if (json_object_set(owned, "cursor", json_object_get(page, "cursor")) < 0)
            return json_incref(rows);
    }
}

static atlas_t *map_labels(const remote_t *remote, const char *project, const json_t *options,
                           const progress_t *progress, err_t *err)
{
    json_auto_t *status =
        remote_call(remote, "status", json_pack("{s:s}", "project", project), err);
    if (!status)
        return NULL;
    const char *task = params_string(status, "task");
    if (g_strcmp0(task, "scaling") == 0) {
        err_set(err, ERR_CONFLICT, "a best-worst project has judgments, and no labels to map");
        return NULL;
    }
    json_t *params = json_pack("{s:s}", "project", project);
    json_object_set_new(params, "labeled", json_true());
    json_auto_t *rows = read_pages(remote, "export", params, err);
    OWNED(gold) *gold = g_new0(gold_t, 1);
    gold->items = items_new();
    gold->items->sparse_pairs = params_flag(status, "sparse_pairs");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!params_flag(json_array_get(rows, i), "inherited") &&
            add_item(gold->items, json_array_get(rows, i), err) < 0)
            return NULL;
    return rows ? atlas_learn(gold, NULL, task, options, progress, err) : NULL;
}

static atlas_t *map_of_round(const remote_t *remote, const char *project, const json_t *options,
                             err_t *err)
{
    json_t *params = json_pack("{s:s}", "project", project);
    json_object_set(params, "round", json_object_get(options, "round"));
    json_auto_t *rows = read_pages(remote, "round_map", params, err);
    if (!rows)
        return NULL;
    OWNED(atlas) *self = g_new0(atlas_t, 1);
    size_t n = json_array_size(rows);
    self->items = items_new();
    self->map = g_new(data_map_t, 1);
    *self->map = (data_map_t){n, .points = g_new(map_point_t, n)};
    for (size_t i = 0; i < n; i++) {
        const json_t *row = json_array_get(rows, i);
        if (add_item(self->items, row, err) < 0)
            return NULL;
        self->map->points[i] = (map_point_t){
            (float)params_real(row, "confidence"),   (float)params_real(row, "variability"),
            (float)params_real(row, "correctness"),  (float)params_real(row, "aum"),
            (uint32_t)params_int(row, "forgetting"),
        };
    }
    region_bounds_t bounds = atlas_bounds(options);
    data_map_assign_regions(self->map, &bounds);
    return g_steal_pointer(&self);
}

/* The round saw the pool too, so it knows the regions' sizes. */
static int add_barren(atlas_t *self, const remote_t *remote, const char *project, int64_t round,
                      err_t *err)
{
    json_auto_t *status =
        round ? NULL : remote_call(remote, "status", json_pack("{s:s}", "project", project), err);
    if (!round && !status)
        return -1;
    round = round ? round : params_int(status, "round");
    json_auto_t *shown =
        round ? remote_call(remote, "round_show",
                            json_pack("{s:s, s:I}", "project", project, "round", (json_int_t)round),
                            err)
              : json_object();
    self->barren = json_incref(json_object_get(shown, "barren"));
    return shown ? 0 : -1;
}

atlas_t *atlas_of_project(const remote_t *remote, const char *project, const json_t *options,
                          const progress_t *progress, err_t *err)
{
    int64_t round = params_int(options, "round");
    OWNED(atlas) *self = round ? map_of_round(remote, project, options, err)
                               : map_labels(remote, project, options, progress, err);
    return self && add_barren(self, remote, project, round, err) == 0 ? g_steal_pointer(&self)
                                                                      : NULL;
}
