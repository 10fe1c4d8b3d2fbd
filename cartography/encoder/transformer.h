/* The forward pass of a BERT-family encoder. The texts of a batch lie end to end, unpadded. */
#pragma once

#include "cartography/encoder/projection.h"

typedef struct {
    affine_t query_key_value[3], attention_out, attention_norm;
    affine_t expand, contract, output_norm;
} transformer_layer_weights_t;

/* The caller has checked that the shapes agree. */
typedef struct {
    tensor_t words;     /* vocabulary x width */
    tensor_t positions; /* the longest text x width, from the first token's row on */
    /* One row or none. A padding token in a text gets it, and takes up no position. */
    tensor_t padding_position;
    uint32_t padding_id;
    tensor_t segments; /* its first row is added to every token; may be empty */
    affine_t embedding_norm;
    tensor_t distance_buckets; /* MPNet's attention bias, 32 x heads; may be empty */
    const transformer_layer_weights_t *layers;
    size_t n_layers, n_heads;
    float norm_epsilon;
} transformer_weights_t;

enum {
    TRANSFORMER_DISTANCE_BUCKETS = 32
};

/* Threads may share one. */
typedef struct transformer transformer_t;

/* Borrows the bytes of the words and positions, of which a text touches little. Copies the rest. */
transformer_t *transformer_new(const transformer_weights_t *weights, precision_t precision,
                               err_t *err);
void transformer_destroy(transformer_t **self_p);
size_t transformer_width(const transformer_t *self);

/* One thread's memory for batches of up to `capacity` tokens, a multiple of TILE_ROWS. */
typedef struct transformer_scratch transformer_scratch_t;
transformer_scratch_t *transformer_scratch_new(const transformer_t *self, size_t capacity);
void transformer_scratch_destroy(transformer_scratch_t **self_p);

typedef struct {
    uint32_t *ids;
    size_t n;
} token_ids_t;

/* The last layer's state of every token, text after text. It lies in `scratch`. */
const float *transformer_run(const transformer_t *self, const token_ids_t *texts, size_t n_texts,
                             transformer_scratch_t *scratch);
