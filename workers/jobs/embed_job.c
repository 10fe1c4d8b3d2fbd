#include "proto/params.h"
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/workbench.h"

static const encoder_t *open_encoder(job_t *job, err_t *err)
{
    workbench_t *bench = job->bench;
    const char *spec = params_string(job->params, "encoder");
    if (!spec) {
        err_set(err, ERR_USAGE, "the job names no encoder");
        return NULL;
    }
    if (!bench->encoder || strcmp(spec, bench->encoder_spec) != 0) {
        encoder_destroy(&bench->encoder);
        g_free(bench->encoder_spec);
        bench->encoder_spec = g_strdup(spec);
        bench->encoder = encoder_open(spec, job->progress, err);
    }
    return bench->encoder;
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
    const encoder_t *encoder = texts ? open_encoder(job, err) : NULL;
    if (!encoder)
        return -1;
    OWNED(strings) *piece = piece_of(job, texts);
    g_autofree float *values = encoder_embed(encoder, piece, job->progress, err);
    if (!values)
        return -1;
    OWNED(vectors) *vectors = vectors_new(values, piece->n, (uint32_t)encoder_dimension(encoder));
    g_ptr_array_add(job->outputs, PACKED(vectors_pack, vectors));
    json_object_set_new(job->result, "identity", json_string(encoder_identity(encoder)));
    json_object_set_new(job->result, "dimension", json_integer(vectors->dim));
    return 0;
}
