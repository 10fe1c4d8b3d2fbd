#include "cartography/model/model.h"

#include <math.h>
#include <xxhash.h>

static const char magic[8] = "CARTALM";

enum {
    HEADER_SIZE = sizeof magic + sizeof(uint32_t) + sizeof(uint64_t)
};

model_t *model_new(const targets_t *targets, const strings_t *classes)
{
    model_t *self = g_new0(model_t, 1);
    self->task = targets->task;
    self->classes = strings_new();
    for (size_t i = 0; targets->task != TASK_REGRESS && i < classes->n; i++)
        strings_add(self->classes, strings_get(classes, i));
    if (targets->task == TASK_REGRESS)
        targets_range(targets, &self->lowest, &self->highest);
    return self;
}

void model_destroy(model_t **self_p)
{
    model_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->classes);
    g_free(self->encoder);
    g_free(self->encoder_identity);
    g_free(self->learner);
    space_destroy(&self->space);
    predictor_destroy(&self->predictor);
    g_free(self);
}

uint32_t model_width(const model_t *self)
{
    return self->task == TASK_REGRESS ? 1 : (uint32_t)self->classes->n;
}

static void pack_name(GByteArray *out, const char *name)
{
    pack_string(out, name ? name : "");
}

GBytes *model_pack(const model_t *self)
{
    GByteArray *out = g_byte_array_new();
    pack_array(out, magic, sizeof magic, 1);
    pack_u32(out, MODEL_VERSION);
    pack_u64(out, 0);
    pack_u32(out, self->task);
    strings_pack(self->classes, out);
    pack_array(out, (float[]){self->lowest, self->highest}, 2, sizeof(float));
    pack_name(out, self->encoder);
    pack_name(out, self->encoder_identity);
    pack_name(out, self->learner);
    space_pack(self->space, out);
    predictor_pack(self->predictor, out);
    calibration_pack(predictor_calibration(self->predictor), out);
    uint64_t checksum = XXH3_64bits(out->data + HEADER_SIZE, out->len - HEADER_SIZE);
    memcpy(out->data + HEADER_SIZE - sizeof checksum, &checksum, sizeof checksum);
    return g_byte_array_free_to_bytes(out);
}

/* NULL for "". */
static char *unpack_name(unpack_t *in)
{
    g_autofree char *name = unpack_string(in);
    if (!name || !unpack_require(in, g_utf8_validate(name, -1, NULL)) || !*name)
        return NULL;
    return g_steal_pointer(&name);
}

static bool unpack_task(model_t *self, unpack_t *in)
{
    uint32_t task = unpack_u32(in);
    self->classes = strings_unpack(in);
    g_autofree float *range = unpack_array(in, 2, sizeof(float));
    if (!unpack_require(in, task <= TASK_REGRESS))
        return false;
    self->task = (task_t)task;
    self->lowest = range[0];
    self->highest = range[1];
    for (size_t i = 0; i < self->classes->n; i++)
        unpack_require(in, g_utf8_validate(strings_get(self->classes, i), -1, NULL));
    return unpack_require(in, model_width(self) >= 1 && model_width(self) <= TARGETS_MAX_WIDTH &&
                                  isfinite(range[0]) && isfinite(range[1]));
}

static model_t *unpack_body(uint32_t version, const void *bytes, size_t size, err_t *err)
{
    unpack_t in = unpack_start(bytes, size);
    OWNED(model) *self = g_new0(model_t, 1);
    if (unpack_task(self, &in)) {
        self->encoder = unpack_name(&in);
        self->encoder_identity = unpack_name(&in);
        self->learner = unpack_name(&in);
        self->space = space_unpack(&in);
    }
    if (self->space)
        self->predictor = predictor_unpack(&in, self->task, model_width(self),
                                           self->space->dense_dim, space_sparse_dim(self->space));
    if (self->predictor && version >= 2)
        *predictor_calibration(self->predictor) = calibration_unpack(&in);
    if (self->space && self->predictor)
        unpack_require(&in, (!self->encoder || self->space->dense_dim) &&
                                !self->encoder == !self->encoder_identity &&
                                !self->learner == !predictor_is_network(self->predictor));
    return unpack_finish(&in, "model", err) < 0 ? NULL : g_steal_pointer(&self);
}

model_t *model_unpack_body(const void *bytes, size_t size, err_t *err)
{
    return unpack_body(MODEL_VERSION, bytes, size, err);
}

model_t *model_unpack(const void *bytes, size_t size, err_t *err)
{
    if (size < HEADER_SIZE || memcmp(bytes, magic, sizeof magic) != 0) {
        err_set(err, ERR_INPUT, "not a model: `cartal train` makes one");
        return NULL;
    }
    unpack_t in = unpack_start((const char *)bytes + sizeof magic, size - sizeof magic);
    uint32_t version = unpack_u32(&in);
    uint64_t checksum = unpack_u64(&in);
    if (version < 1 || version > MODEL_VERSION)
        err_set(err, ERR_INPUT,
                "the model has format %u and needs a newer cartal: this one reads %d", version,
                MODEL_VERSION);
    else if (checksum != XXH3_64bits(in.next, in.left))
        err_set(err, ERR_INPUT, "damaged model: it was cut short or changed since it was saved");
    else
        return unpack_body(version, in.next, in.left, err);
    return NULL;
}
