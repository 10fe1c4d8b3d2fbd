#include "sampler/scheduler/rounds/record.h"

#include "sampler/report/barren.h"

static int read_items(const void *context, const uint32_t *rows, size_t n, items_t *items,
                      err_t *err)
{
    const errand_t *errand = context;
    OWNED(shard) *read =
        store_read_rows(errand->workshop->store, errand->project, rows, n, false, err);
    for (size_t i = 0; read && i < n; i++)
        items_add(items,
                  &(item_t){.id = strings_get(read->ids, i), .text = strings_get(read->texts, i)});
    return read ? 0 : -1;
}

static json_t *join_notes(const char *first, const char *second)
{
    return first && second ? json_sprintf("%s; %s", first, second)
                           : json_string(first ? first : second);
}

json_t *record_describe(const picking_t *picking, err_t *err)
{
    const fitting_t *fitting = picking->fitting;
    const pool_view_t *view = fitting->view;
    const ranking_t *ranking = picking->ranking;
    json_auto_t *barren = barren_describe(&ranking->barren, read_items, &view->errand, err);
    if (!barren)
        return NULL;
    g_autofree char *options = json_dumps(fitting->options, JSON_COMPACT);
    const char *features = !view->vectors ? "ngrams" : view->space->sparse ? "both" : "vectors";
    json_int_t eligible = (json_int_t)picking->candidates->eligible;
    json_t *record = json_pack("{s:s, s:s, s:s, s:s, s:I}", "options", options, "strategy",
                               picking->fit->strategy->name, "features", features, "task",
                               task_name(fitting->task), "labeled", (json_int_t)fitting->labels->n);
    json_object_update_new(record,
                           json_pack("{s:I, s:I, s:I, s:b}", "picked", (json_int_t)ranking->batch,
                                     "ranked", (json_int_t)ranking->n, "eligible", eligible,
                                     "exhausted", eligible == 0));
    json_object_set_new(record, "fallback", json_string(ranking->fallback));
    json_object_set_new(record, "note", join_notes(view->note, ranking->note));
    if (json_array_size(barren) > 0)
        json_object_set(record, "barren", barren);
    return record;
}
