#include "sampler/scheduler/operations/lists.h"
#include "sampler/scheduler/operations/scoring.h"
#include "sampler/scheduler/training/parcels.h"
#include "sampler/store/shard.h"
#include "sampler/store/vectors.h"

enum {
    ITEMS_PER_PREDICTION = 1000,
};

static GBytes *read_texts(const call_t *call, size_t number, err_t *err)
{
    OWNED(shard) *shard = store_read_shard(call->store, call->project, number, false, err);
    return shard ? PACKED(strings_pack, shard->texts) : NULL;
}

static json_t *fetch_shard(call_t *call, err_t *err)
{
    vector_source_t source = {call->store, call->project, params_string(call->params, "uid"),
                              params_string(call->params, "vectors")};
    size_t number = (size_t)params_int(call->params, "shard");
    const char *parcel = params_string(call->params, "parcel");
    GBytes *frame =
        parcel        ? parcels_piece(errand_of(call).workshop, call->project, parcel, number, err)
        : source.name ? store_read_shard_vectors(&source, number, err)
                      : read_texts(call, number, err);
    if (!frame)
        return NULL;
    g_ptr_array_add(call->output, frame);
    /* Last, so that no worker caches another pool's shard under this uid. */
    pool_info_t pool;
    if (store_read_pool(call->store, call->project, &pool, err) < 0)
        return NULL;
    if (strcmp(pool.uid, source.uid) == 0)
        return json_object();
    err_set(err, ERR_NOT_FOUND, "project '%s' was replaced", call->project);
    return NULL;
}

static const operation_t worker_fetch = {
    .name = "worker_fetch",
    .summary =
        "Give a worker one shard's texts or vectors, or a piece of a large input, as a frame",
    .params = {project_param,
               (const param_t[]){
                   {"uid", PARAM_STRING, "UID", "The pool, as the job names it", .required = true},
                   {"shard", PARAM_INT, "N", "Its number", .required = true, .max = G_MAXINT32},
                   {"vectors", PARAM_STRING, "NAME", "Which vectors, as the job names them"},
                   {"parcel", PARAM_STRING, "NAME",
                    "An input of the job, of which `shard` then numbers a piece"},
                   {0},
               }},
    .result = (const param_t[]){{0}},
    .roles = ROLE_WORKER,
    .read_only = true,
    .binary = true,
    .work = fetch_shard,
};

static const operation_t predict = {
    .name = "predict",
    .summary = "Score texts, or a project's items, with the model of its latest round",
    .params = {project_param,
               (const param_t[]){
                   {"texts", PARAM_STRINGS, "TEXT", "Any texts", .max = ITEMS_PER_PREDICTION},
                   {"ids", PARAM_STRINGS, "ID", "Or items of the project",
                    .max = ITEMS_PER_PREDICTION},
                   {0},
               }},
    .result =
        (const param_t[]){
            {"round", PARAM_INT, .help = "The round, or 0 before the first", .required = true},
            {"predictions", PARAM_ARRAY,
             .help =
                 "For each: score, higher where a label is more wanted; and once there is a "
                 "model, label and confidence, or value; out_of_scope where people would skip it",
             .required = true},
            {0},
        },
    .read_only = true,
    .work = scoring_predict,
};

const operation_t *const pool_operations[] = {&worker_fetch, &predict, NULL};
