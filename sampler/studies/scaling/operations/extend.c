#include "cartography/bws/adaptive.h"
#include "sampler/service/service.h"
#include "sampler/store/import.h"
#include "sampler/store/shard.h"
#include "sampler/studies/scaling/operations/parts.h"
#include "sampler/studies/scaling/task.h"
#include "sampler/studies/scaling/write.h"

static message_t *request(void *service, const char *op, json_t *params, GPtrArray *frames,
                          err_t *err)
{
    json_auto_t *owned = params;
    return service_wait(service, &(service_request_t){op, owned, frames, .trusted = true}, err);
}

study_t *scaling_read_study(const call_t *call, err_t *err)
{
    return task_read_study(&(remote_t){request, call->service}, call->project, err);
}

static bws_tuples_t *next_tuples(const json_t *plan, const study_t *study, err_t *err)
{
    const json_t *scaling = json_object_get(plan, "scaling");
    json_auto_t *settings = json_loads(params_string(scaling, "design"), 0, NULL);
    bws_design_t design;
    params_bind(bws_design_params, settings, &design);
    if (!params_flag(scaling, "adaptive"))
        return bws_design(&design, study->items->n, err);

    size_t made = (size_t)MAX(0, params_int(plan, "rows") - params_int(plan, "questions"));
    bws_judgments_t judgments = study_judgments(study);
    bws_tuples_t *batch =
        bws_adaptive_batch(&judgments, (size_t)design.size, rng_mix((uint64_t)design.seed, made));
    batch->n = MIN(batch->n, (size_t)params_int(scaling, "planned") - made);
    return batch;
}

/* The id must not tell a hidden check from a tuple, nor look like a number to a spreadsheet. It is
 * in the text too, so that no two rows count as duplicates. */
static void add_row(items_t *part, const char *salt, size_t number, json_t *item_ids)
{
    g_autofree char *secret = g_strdup_printf("%s:%zu", salt, number);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    g_autofree char *id = g_strdup_printf("t%.15s", hash);
    json_auto_t *row = json_pack("{s:s, s:O*}", "id", id, "items", item_ids);
    g_autofree char *text = json_dumps(row, JSON_COMPACT);
    items_add(part, &(item_t){.id = id, .text = text});
}

static int import_rows(const call_t *call, const json_t *plan, const study_t *study,
                       const bws_tuples_t *tuples, err_t *err)
{
    const char *salt = params_string(json_object_get(plan, "scaling"), "salt");
    size_t first = (size_t)params_int(plan, "rows");
    size_t questions = first ? 0 : (size_t)params_int(plan, "questions"), n = questions + tuples->n;
    g_autofree char *name = g_uuid_string_random();
    g_autoptr(GBytes) no_vectors = g_bytes_new(NULL, 0);
    upload_t upload = {call->store, call->project, name};
    size_t n_parts = 0;
    for (size_t i = 0; i < n; n_parts++) {
        OWNED(items) *part = items_new();
        for (; i < n && part->n < SHARD_ROWS; i++) {
            json_auto_t *tuple =
                i < questions
                    ? NULL
                    : study_tuple_row(study, tuples->items + (i - questions) * tuples->size,
                                      tuples->size);
            add_row(part, salt, first + i, json_object_get(tuple, "items"));
        }
        if (import_stage(&upload, n_parts, &(import_part_t){"tuples", part, no_vectors}, err) < 0)
            return -1;
    }
    json_auto_t *summary = import_commit(&upload, n_parts, "scaling", err);
    return summary ? 0 : -1;
}

int scaling_extend(const call_t *call, err_t *err)
{
    json_auto_t *plan = store_ask(call->store, "bws_plan", call->project, NULL, err);
    if (!params_flag(plan, "due"))
        return plan ? 0 : -1;
    OWNED(study) *study = scaling_read_study(call, err);
    OWNED(bws_tuples) *tuples = study ? next_tuples(plan, study, err) : NULL;
    return tuples ? import_rows(call, plan, study, tuples, err) : -1;
}
