/* The supported kinds of transformer: how each names its settings and its tensors. */
#pragma once

#include "cartography/encoder/transformer.h"
#include "workers/models/encoders/safetensors.h"

#include <jansson.h>

typedef struct family family_t;

typedef struct {
    const family_t *family;
    size_t n_layers, n_heads;
    size_t first_position; /* the row of the first token's position vector */
    float norm_epsilon;
} architecture_t;

/* From config.json. */
int architecture_parse(architecture_t *self, const json_t *config, err_t *err);

/* Finds the tensors and checks their shapes. `layers` has room for self->n_layers. */
int architecture_find_weights(const architecture_t *self, const safetensors_t *file,
                              transformer_weights_t *weights, transformer_layer_weights_t *layers,
                              err_t *err);
