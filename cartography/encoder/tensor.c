#include "cartography/encoder/tensor.h"

#include <math.h>

size_t tensor_type_size(tensor_type_t type)
{
    return type == TENSOR_F32 ? sizeof(float) : sizeof(uint16_t);
}

static float from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float from_half(uint16_t half)
{
    uint32_t magnitude = half & 0x7fffu;
    /* The factor moves the exponent's bias from 15 to 127, and is right for subnormals too. */
    float value = magnitude < 0x7c00 ? from_bits(magnitude << 13) * 0x1p112f : NAN;
    return half & 0x8000 ? -value : value;
}

void tensor_read(const tensor_t *self, size_t first_row, size_t n_rows, float *out)
{
    const uint8_t *in = self->bytes + first_row * self->columns * tensor_type_size(self->type);
    size_t n = n_rows * self->columns;
    if (self->type == TENSOR_F32) {
        memcpy(out, in, n * sizeof *out);
        return;
    }
    for (size_t i = 0; i < n; i++) {
        uint16_t bits;
        memcpy(&bits, in + i * sizeof bits, sizeof bits);
        out[i] = self->type == TENSOR_F16 ? from_half(bits) : from_bits((uint32_t)bits << 16);
    }
}

float *tensor_copy(const tensor_t *self)
{
    float *values = g_new(float, self->rows * self->columns);
    tensor_read(self, 0, self->rows, values);
    return values;
}
