#include "proto/params.h"
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/workbench.h"

static const featurizer_t *open_embedder(job_t *job, err_t *err)
{
    workbench_t *bench = job->bench;
    const char *spec = params_string(job->params, "encoder");
    if (!spec) {
        err_set(err, ERR_USAGE, "the job names no encoder");
        return NULL;
    }
    if (!bench->embedder || strcmp(spec, bench->embedder->encoder_spec) != 0) {
        featurizer_destroy(&bench->embedder);
        feature_choice_t choice = {.sparse = SPARSE_NONE, .dense = true, .encoder = spec};
        bench->embedder = featurizer_new(choice, job->progress, err);
    }
    return bench->embedder;
}

/* A piece of the texts, so that a waiting round is never held up for long. */
static strings_t *piece_of(const job_t *job, const strings_t *texts)
{
    size_t size = (size_t)params_int(job->params, "piece");
    const json_t *unit = json_array_get(json_object_get(job->params, "units"), 0);
    size_t first = size * (size_t)json_integer_value(unit);
    strings_t *piece = strings_new();
    for (size_t i = first; i < texts->n && (!unit || i - first < size); i++)
        strings_add(piece, strings_get(texts, i));
    return piece;
}

int embed_job(job_t *job, err_t *err)
{
    OWNED(strings) *texts = UNPACKED(strings, job->inputs, 0, err);
    const featurizer_t *embedder = texts ? open_embedder(job, err) : NULL;
    if (!embedder)
        return -1;
    OWNED(strings) *piece = piece_of(job, texts);
    OWNED(vectors) *vectors = NULL;
    if (featurizer_vectors(embedder, piece, NULL, job->progress, &vectors, err) < 0)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(vectors_pack, vectors));
    json_object_set_new(job->result, "identity", json_string(encoder_identity(embedder->encoder)));
    json_object_set_new(job->result, "dimension", json_integer(vectors->dim));
    return 0;
}
