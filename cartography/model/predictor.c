#include "cartography/model/predictor.h"

#include "cartography/learn/outputs.h"
#include "cartography/model/predictor_parts.h"

#include <math.h>

void predictor_destroy(predictor_t **self_p)
{
    predictor_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    linear_destroy(&self->linear);
    rbf_destroy(&self->rbf);
    g_bytes_unref(self->network);
    g_free(self);
}

float *predictor_apply(const predictor_t *self, const learner_t *learner,
                       const examples_t *examples, err_t *err)
{
    size_t size = examples->rows->n * self->width;
    float *outputs = g_new(float, MAX(size, 1));
    if (self->linear) {
        linear_apply(self->linear, examples->rows, outputs);
    } else if (self->rbf) {
        rbf_apply(self->rbf, examples->rows, outputs);
    } else {
        g_assert(learner);
        if (learner->apply(learner, self->network, examples, self->width, outputs, err) < 0) {
            g_free(outputs);
            return NULL;
        }
    }
    for (size_t i = 0; i < size; i++) {
        if (self->form == FORM_SQUASHED)
            outputs_squash(&outputs[i], self->lowest, self->highest);
        outputs[i] = fminf(fmaxf(outputs[i], self->lowest), self->highest);
    }
    return outputs;
}

const linear_t *predictor_linear(const predictor_t *self)
{
    return self->form == FORM_LINEAR ? self->linear : NULL;
}

calibration_t *predictor_calibration(predictor_t *self)
{
    return &self->calibration;
}

bool predictor_is_network(const predictor_t *self)
{
    return self->form == FORM_NETWORK;
}

bool predictor_is_probabilistic(const predictor_t *self)
{
    return self->form != FORM_RBF;
}

void predictor_pack(const predictor_t *self, GByteArray *out)
{
    pack_u32(out, self->form);
    pack_array(out, (float[]){self->lowest, self->highest}, 2, sizeof(float));
    if (self->linear) {
        linear_pack(self->linear, out);
    } else if (self->rbf) {
        rbf_pack(self->rbf, out);
    } else {
        size_t size;
        const void *bytes = g_bytes_get_data(self->network, &size);
        pack_u64(out, size);
        pack_array(out, bytes, size, 1);
    }
}

predictor_t *predictor_unpack(unpack_t *in, task_t task, uint32_t width, uint32_t dense_dim,
                              uint32_t sparse_dim)
{
    uint32_t form = unpack_u32(in);
    g_autofree float *range = unpack_array(in, 2, sizeof(float));
    if (!range ||
        !unpack_require(in, form <= FORM_SQUASHED && isfinite(range[0]) && isfinite(range[1])))
        return NULL;
    OWNED(predictor) *self = g_new(predictor_t, 1);
    *self = (predictor_t){(form_t)form, width, range[0], range[1]};
    if (form == FORM_LINEAR || form == FORM_SQUASHED) {
        const linear_t *linear = self->linear = linear_unpack(in);
        unpack_require(in, linear && linear->width == width && linear->dense_dim == dense_dim &&
                               linear->sparse_dim == sparse_dim);
    } else if (form == FORM_RBF) {
        self->rbf = rbf_unpack(in, task, width, dense_dim, sparse_dim);
    } else {
        size_t size = unpack_u64(in);
        void *bytes = unpack_array(in, size, 1);
        self->network = bytes ? g_bytes_new_take(bytes, size) : NULL;
    }
    return in->failed ? NULL : g_steal_pointer(&self);
}
