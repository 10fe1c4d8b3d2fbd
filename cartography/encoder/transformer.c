#include "cartography/encoder/transformer.h"

#include "cartography/base/parallel.h"
#include "cartography/encoder/kernels.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    float *gain, *bias;
} norm_t;

enum {
    QUERY_KEY_VALUE,
    ATTENTION_OUT,
    EXPAND,
    CONTRACT,
    PROJECTIONS
};

typedef struct {
    projection_t *projections[PROJECTIONS];
    norm_t attention_norm, output_norm;
} layer_t;

struct transformer {
    size_t width, inner_width, n_heads, n_layers;
    float norm_epsilon;
    tensor_t words, positions, padding_position;
    uint32_t padding_id;
    float *segment; /* or NULL */
    norm_t embedding_norm;
    float *distance_bias; /* heads x 2 positions.rows, with distance 0 in the middle; or NULL */
    layer_t *layers;
};

struct transformer_scratch {
    float *state, *attended; /* capacity x width */
    float *query_key_value;  /* capacity x 3 width */
    float *inner;            /* TILE_ROWS x inner_width */
    float *update;           /* TILE_ROWS x width */
    float *attention;
    void *projection;
};

static norm_t norm_copy(const affine_t *weights)
{
    return (norm_t){tensor_copy(&weights->weight), tensor_copy(&weights->bias)};
}

static void norm_clear(norm_t *self)
{
    g_free(self->gain);
    g_free(self->bias);
}

/* Half of the buckets look back and half ahead. Of each half, the first 8 hold one distance each,
 * and the others share the distances up to 128 on a logarithmic scale. */
static size_t distance_bucket(ptrdiff_t key_minus_query)
{
    const size_t half = TRANSFORMER_DISTANCE_BUCKETS / 2, exact = half / 2;
    size_t bucket = (size_t)labs(key_minus_query);
    if (bucket >= exact)
        bucket = exact + (size_t)(2 * log2((double)bucket / (double)exact));
    return MIN(bucket, half - 1) + (key_minus_query > 0 ? half : 0);
}

static float *tabulate_distance_bias(const tensor_t *buckets, size_t longest)
{
    size_t n_heads = buckets->columns;
    g_autofree float *by_bucket = tensor_copy(buckets);
    float *table = g_new(float, n_heads * 2 * longest);
    for (size_t i = 0; i < 2 * longest; i++) {
        size_t bucket = distance_bucket((ptrdiff_t)i - (ptrdiff_t)longest);
        for (size_t head = 0; head < n_heads; head++)
            table[head * 2 * longest + i] = by_bucket[bucket * n_heads + head];
    }
    return table;
}

typedef struct {
    const transformer_layer_weights_t *weights;
    precision_t precision;
    layer_t *layers;
    err_t *errors; /* of each layer */
} loading_t;

static void load_layer(void *context, size_t index, unsigned lane G_GNUC_UNUSED)
{
    const loading_t *loading = context;
    const transformer_layer_weights_t *weights = &loading->weights[index];
    const affine_t *parts[PROJECTIONS] = {weights->query_key_value, &weights->attention_out,
                                          &weights->expand, &weights->contract};
    layer_t *layer = &loading->layers[index];
    layer->attention_norm = norm_copy(&weights->attention_norm);
    layer->output_norm = norm_copy(&weights->output_norm);
    for (size_t i = 0; i < PROJECTIONS; i++)
        layer->projections[i] = projection_new(parts[i], i == QUERY_KEY_VALUE ? 3 : 1,
                                               loading->precision, &loading->errors[index]);
}

transformer_t *transformer_new(const transformer_weights_t *weights, precision_t precision,
                               err_t *err)
{
    OWNED(transformer) *self = g_new(transformer_t, 1);
    *self = (transformer_t){
        .width = weights->words.columns,
        .inner_width = weights->layers->expand.weight.rows,
        .n_heads = weights->n_heads,
        .n_layers = weights->n_layers,
        .norm_epsilon = weights->norm_epsilon,
        .words = weights->words,
        .positions = weights->positions,
        .padding_position = weights->padding_position,
        .padding_id = weights->padding_id,
        .segment = weights->segments.rows ? tensor_copy(&weights->segments) : NULL,
        .embedding_norm = norm_copy(&weights->embedding_norm),
        .layers = g_new0(layer_t, weights->n_layers),
    };
    if (weights->distance_buckets.rows)
        self->distance_bias =
            tabulate_distance_bias(&weights->distance_buckets, self->positions.rows);
    g_autofree err_t *errors = g_new0(err_t, self->n_layers);
    loading_t loading = {weights->layers, precision, self->layers, errors};
    parallel_for(self->n_layers, load_layer, &loading);
    for (size_t i = 0; i < self->n_layers; i++)
        if (errors[i].code) {
            *err = errors[i];
            return NULL;
        }
    return g_steal_pointer(&self);
}

void transformer_destroy(transformer_t **self_p)
{
    transformer_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (layer_t *layer = self->layers; layer < self->layers + self->n_layers; layer++) {
        for (size_t i = 0; i < PROJECTIONS; i++)
            projection_destroy(&layer->projections[i]);
        norm_clear(&layer->attention_norm);
        norm_clear(&layer->output_norm);
    }
    norm_clear(&self->embedding_norm);
    g_free(self->layers);
    g_free(self->segment);
    g_free(self->distance_bias);
    g_free(self);
}

size_t transformer_width(const transformer_t *self)
{
    return self->width;
}

static float *zeros(size_t n)
{
    return g_aligned_alloc0(n, sizeof(float), MATMUL_ALIGNMENT);
}

transformer_scratch_t *transformer_scratch_new(const transformer_t *self, size_t capacity)
{
    size_t projection_size = 0;
    for (size_t i = 0; i < PROJECTIONS; i++)
        projection_size =
            MAX(projection_size, projection_scratch_size(self->layers->projections[i]));
    transformer_scratch_t *scratch = g_new(transformer_scratch_t, 1);
    *scratch = (transformer_scratch_t){
        .state = zeros(capacity * self->width),
        .attended = zeros(capacity * self->width),
        .query_key_value = zeros((capacity + ATTENTION_ROWS) * 3 * self->width),
        .inner = zeros(TILE_ROWS * self->inner_width),
        .update = zeros(TILE_ROWS * self->width),
        .attention = zeros(kernel_attention_scratch(capacity, self->width / self->n_heads)),
        .projection = g_aligned_alloc(projection_size, 1, MATMUL_ALIGNMENT),
    };
    return scratch;
}

void transformer_scratch_destroy(transformer_scratch_t **self_p)
{
    transformer_scratch_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    void *blocks[] = {self->state,  self->attended,  self->query_key_value, self->inner,
                      self->update, self->attention, self->projection};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_aligned_free(blocks[i]);
    g_free(self);
}

static void normalize(const transformer_t *self, const norm_t *norm, float *row)
{
    kernel_layer_norm(row, norm->gain, norm->bias, self->norm_epsilon, self->width);
}

/* Returns the number of tokens. */
static size_t embed_tokens(const transformer_t *self, const token_ids_t *texts, size_t n_texts,
                           transformer_scratch_t *scratch)
{
    size_t n_tokens = 0;
    for (const token_ids_t *text = texts; text < texts + n_texts; text++)
        for (size_t i = 0, position = 0; i < text->n; i++) {
            float *row = scratch->state + n_tokens++ * self->width;
            tensor_read(&self->words, text->ids[i], 1, row);
            if (self->segment)
                kernel_add(row, self->segment, self->width);
            if (self->padding_position.rows && text->ids[i] == self->padding_id)
                tensor_read(&self->padding_position, 0, 1, scratch->update);
            else
                tensor_read(&self->positions, position++, 1, scratch->update);
            kernel_add(row, scratch->update, self->width);
            normalize(self, &self->embedding_norm, row);
        }
    return n_tokens;
}

static void attend(const transformer_t *self, size_t first_token, size_t length,
                   transformer_scratch_t *scratch)
{
    size_t width = self->width, size = width / self->n_heads;
    for (size_t i = 0; i < self->n_heads; i++) {
        const float *queries = scratch->query_key_value + first_token * 3 * width + i * size;
        attention_t head = {
            .queries = queries,
            .keys = queries + width,
            .values = queries + 2 * width,
            .length = length,
            .size = size,
            .stride = 3 * width,
            .out = scratch->attended + first_token * width + i * size,
            .out_stride = width,
        };
        if (self->distance_bias)
            head.distance_bias = self->distance_bias + (2 * i + 1) * self->positions.rows;
        kernel_attention(&head, scratch->attention);
    }
}

/* state = norm(state + projection(in)), for one tile. */
static void add_residual(const transformer_t *self, const projection_t *projection,
                         const norm_t *norm, const float *in, float *state,
                         transformer_scratch_t *scratch)
{
    projection_apply(projection, in, scratch->update, scratch->projection);
    for (size_t at = 0; at < TILE_ROWS * self->width; at += self->width) {
        kernel_add(state + at, scratch->update + at, self->width);
        normalize(self, norm, state + at);
    }
}

/* All of a layer that follows attention, a tile at a time so that it stays in the cache. */
static void feed_forward(const transformer_t *self, const layer_t *layer, size_t first_token,
                         transformer_scratch_t *scratch)
{
    float *state = scratch->state + first_token * self->width;
    add_residual(self, layer->projections[ATTENTION_OUT], &layer->attention_norm,
                 scratch->attended + first_token * self->width, state, scratch);
    projection_apply(layer->projections[EXPAND], state, scratch->inner, scratch->projection);
    for (size_t row = 0; row < TILE_ROWS; row++)
        kernel_gelu(scratch->inner + row * self->inner_width, self->inner_width);
    add_residual(self, layer->projections[CONTRACT], &layer->output_norm, scratch->inner, state,
                 scratch);
}

/* The last tile's spare rows hold whatever an earlier batch left. No real row reads them. */
const float *transformer_run(const transformer_t *self, const token_ids_t *texts, size_t n_texts,
                             transformer_scratch_t *scratch)
{
    size_t n_tokens = embed_tokens(self, texts, n_texts, scratch);
    for (const layer_t *layer = self->layers; layer < self->layers + self->n_layers; layer++) {
        for (size_t at = 0; at < n_tokens; at += TILE_ROWS)
            projection_apply(layer->projections[QUERY_KEY_VALUE], scratch->state + at * self->width,
                             scratch->query_key_value + at * 3 * self->width, scratch->projection);
        for (size_t text = 0, at = 0; text < n_texts; at += texts[text++].n)
            attend(self, at, texts[text].n, scratch);
        for (size_t at = 0; at < n_tokens; at += TILE_ROWS)
            feed_forward(self, layer, at, scratch);
    }
    return scratch->state;
}
