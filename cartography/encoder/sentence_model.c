#include "cartography/encoder/sentence_model.h"

#include "cartography/base/parallel.h"
#include "cartography/encoder/packing.h"

#include <math.h>
#include <stdatomic.h>

enum {
    CHUNK_TEXTS = 16384 /* bounds the memory for token ids */
};

typedef struct {
    const sentence_model_t *model;
    const strings_t *texts;
    float *out;
    const progress_t *progress;
    atomic_size_t done;
    /* Of the chunk in hand: */
    size_t first;
    token_ids_t *tokens;
    const packing_t *packing;
    transformer_scratch_t **scratch; /* of each lane, made on first use */
} job_t;

void sentence_model_destroy(sentence_model_t **self_p)
{
    sentence_model_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    model_tokenizer_destroy(&self->tokenizer);
    transformer_destroy(&self->transformer);
    g_bytes_unref(self->weights);
    g_free(self);
}

static void pool_states(const sentence_model_t *self, const float *states, size_t length,
                        float *out)
{
    size_t width = transformer_width(self->transformer);
    length = self->pooling == POOLING_FIRST ? 1 : length;
    memcpy(out, states, width * sizeof *out);
    for (const float *row = states + width; row < states + length * width; row += width)
        for (size_t i = 0; i < width; i++)
            out[i] = self->pooling == POOLING_MAX ? MAX(out[i], row[i]) : out[i] + row[i];

    double divisor = 1;
    if (self->unit_length) {
        double squares = 0;
        for (size_t i = 0; i < width; i++)
            squares += (double)out[i] * out[i];
        divisor = MAX(sqrt(squares), 1e-12);
    } else if (self->pooling == POOLING_MEAN) {
        divisor = (double)length;
    } else if (self->pooling == POOLING_SUM_OVER_ROOT) {
        divisor = sqrt((double)length);
    }
    for (size_t i = 0; i < width; i++)
        out[i] = (float)(out[i] / divisor);
}

static void tokenize_text(void *context, size_t index, unsigned lane G_GNUC_UNUSED)
{
    job_t *job = context;
    token_ids_t *tokens = &job->tokens[index];
    tokens->ids =
        model_tokenizer_encode(job->model->tokenizer, strings_get(job->texts, job->first + index),
                               job->model->max_tokens, &tokens->n);
}

static void embed_batch(void *context, size_t batch, unsigned lane)
{
    job_t *job = context;
    const transformer_t *transformer = job->model->transformer;
    const uint32_t *members = job->packing->order + job->packing->starts[batch];
    size_t n = job->packing->starts[batch + 1] - job->packing->starts[batch];
    g_autofree token_ids_t *texts = g_new(token_ids_t, n);
    for (size_t i = 0; i < n; i++)
        texts[i] = job->tokens[members[i]];

    if (!job->scratch[lane])
        job->scratch[lane] = transformer_scratch_new(transformer, job->packing->capacity);
    const float *states = transformer_run(transformer, texts, n, job->scratch[lane]);
    size_t width = transformer_width(transformer);
    for (size_t i = 0; i < n; states += texts[i++].n * width)
        pool_states(job->model, states, texts[i].n, job->out + (job->first + members[i]) * width);

    size_t done = atomic_fetch_add(&job->done, n) + n;
    if (lane == 0)
        progress_report(job->progress, "embedding", done, job->texts->n);
}

static void embed_chunk(job_t *job, size_t n)
{
    unsigned threads = parallel_threads();
    job->tokens = g_new(token_ids_t, n);
    job->scratch = g_new0(transformer_scratch_t *, threads);
    parallel_for(n, tokenize_text, job);
    OWNED(packing) *packing = packing_new(job->tokens, n, threads);
    job->packing = packing;
    parallel_for(packing->n_batches, embed_batch, job);
    for (unsigned lane = 0; lane < threads; lane++)
        transformer_scratch_destroy(&job->scratch[lane]);
    for (size_t i = 0; i < n; i++)
        g_free(job->tokens[i].ids);
    g_free(job->tokens);
    g_free(job->scratch);
}

void sentence_model_embed(const sentence_model_t *self, const strings_t *texts, float *out,
                          const progress_t *progress)
{
    job_t job = {.model = self, .texts = texts, .out = out, .progress = progress};
    for (; job.first < texts->n; job.first += CHUNK_TEXTS)
        embed_chunk(&job, MIN(CHUNK_TEXTS, texts->n - job.first));
}
