#include "workers/jobs/model_jobs.h"

#include "proto/params.h"
#include "workers/jobs/workbench.h"
#include "workers/models/harshness/default_model.h"
#include "workers/models/harshness/moderate.h"

static const trained_t *model_of(const job_t *job, err_t *err)
{
    const char *name = params_string(job->params, "model");
    const trained_t *trained = name ? g_hash_table_lookup(job->bench->models, name) : NULL;
    if (!trained)
        err_set(err, ERR_NOT_FOUND, "this worker has no such model");
    return trained;
}

int model_predict_job(job_t *job, err_t *err)
{
    const trained_t *trained = model_of(job, err);
    if (!trained)
        return -1;
    OWNED(strings) *texts = strings_new();
    size_t i;
    const json_t *text;
    json_array_foreach (json_object_get(job->params, "texts"), i, text)
        strings_add(texts, json_is_string(text) ? json_string_value(text) : "");
    json_t *predictions = trained_predict(trained, texts, NULL, false, err);
    return predictions ? json_object_set_new(job->result, "predictions", predictions) : -1;
}

/* Kept from job to job, unless the encoder was missing: that may be there next time. */
static const trained_t *default_model(const job_t *job, err_t *err)
{
    workbench_t *bench = job->bench;
    if (bench->harshness && !bench->harshness->featurizer->encoder)
        trained_destroy(&bench->harshness);
    if (!bench->harshness &&
        (bench->harshness = harshness_default_model(NULL, NULL, job->progress, err)))
        bench->harshness->progress = NULL;
    if (bench->harshness && !bench->harshness->featurizer->encoder)
        json_object_set_new(job->result, "note", json_string(HARSHNESS_WITHOUT_ENCODER));
    return bench->harshness;
}

int moderate_job(job_t *job, err_t *err)
{
    const trained_t *trained =
        params_string(job->params, "model") ? model_of(job, err) : default_model(job, err);
    moderator_t moderator;
    if (!trained || moderator_init(&moderator, trained, job->params, err) < 0)
        return -1;
    json_t *sentences = moderate_review(&moderator, params_string(job->params, "text") ?: "", err);
    return sentences ? json_object_set_new(job->result, "sentences", sentences) : -1;
}

json_t *model_abilities(GHashTable *models)
{
    json_t *can = json_pack("[s, s]", "model_predict", "moderate");
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(models, NULL);
    for (char **name = names; *name; name++)
        json_array_append_new(can, json_sprintf(MODEL_TAG "%s", *name));
    return can;
}
