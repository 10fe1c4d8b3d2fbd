/* The safetensors format: a u64 length, a JSON header of that length, then the tensors' bytes. */
#pragma once

#include "cartography/encoder/tensor.h"

typedef struct safetensors safetensors_t;

/* Borrows bytes that need not be trusted. So do the tensors. */
safetensors_t *safetensors_parse(const void *bytes, size_t size, err_t *err);
void safetensors_destroy(safetensors_t **self_p);

bool safetensors_has(const safetensors_t *self, const char *name);
/* A vector or matrix of floats, not empty. */
int safetensors_get(const safetensors_t *self, const char *name, tensor_t *tensor, err_t *err);
