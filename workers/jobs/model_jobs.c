#include "workers/jobs/model_jobs.h"

#include "proto/params.h"
#include "workers/jobs/workbench.h"
#include "workers/models/moderate.h"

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

int moderate_job(job_t *job, err_t *err)
{
    const trained_t *trained = model_of(job, err);
    const char *review = params_string(job->params, "text");
    json_t *sentences =
        trained ? moderate_review(trained, review ? review : "", job->params, err) : NULL;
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
