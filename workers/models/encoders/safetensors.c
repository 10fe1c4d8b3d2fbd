#include "workers/models/encoders/safetensors.h"

#include "cartography/base/pack.h"

#include <jansson.h>

enum {
    MAX_HEADER_BYTES = 16 << 20
};

struct safetensors {
    json_t *header;
    const uint8_t *data;
    size_t data_size;
};

safetensors_t *safetensors_parse(const void *bytes, size_t size, err_t *err)
{
    unpack_t in = unpack_start(bytes, size);
    uint64_t header_size = unpack_u64(&in);
    bool fits = !in.failed && header_size <= MIN(in.left, MAX_HEADER_BYTES);
    json_auto_t *header = fits ? json_loadb((const char *)in.next, header_size, 0, NULL) : NULL;
    if (!json_is_object(header)) {
        err_set(err, ERR_INPUT, "its header is damaged, or it is not in the safetensors format");
        return NULL;
    }
    safetensors_t *self = g_new(safetensors_t, 1);
    *self = (safetensors_t){json_incref(header), in.next + header_size, in.left - header_size};
    return self;
}

void safetensors_destroy(safetensors_t **self_p)
{
    safetensors_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->header);
    g_free(self);
}

bool safetensors_has(const safetensors_t *self, const char *name)
{
    return json_object_get(self->header, name);
}

static bool parse_type(const char *name, tensor_type_t *type)
{
    static const char *const names[] = {
        [TENSOR_F32] = "F32", [TENSOR_F16] = "F16", [TENSOR_BF16] = "BF16"};
    for (*type = 0; *type < G_N_ELEMENTS(names); ++*type)
        if (g_str_equal(name, names[*type]))
            return true;
    return false;
}

static bool parse_shape(json_t *shape, tensor_t *tensor)
{
    json_int_t rows = 1, columns = 0;
    if (json_unpack(shape, "[I!]", &columns) && json_unpack(shape, "[II!]", &rows, &columns))
        return false;
    tensor->rows = (size_t)rows;
    tensor->columns = (size_t)columns;
    return rows > 0 && columns > 0 && rows <= INT32_MAX && columns <= INT32_MAX;
}

int safetensors_get(const safetensors_t *self, const char *name, tensor_t *tensor, err_t *err)
{
    json_t *entry = json_object_get(self->header, name), *shape;
    const char *type;
    json_int_t start, end;
    if (!entry)
        return err_set(err, ERR_INPUT, "it has no tensor %s", name);
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &start, &end) ||
        !parse_shape(shape, tensor) || start < 0 || end < start)
        return err_set(err, ERR_INPUT, "the entry of %s is damaged", name);
    if (!parse_type(type, &tensor->type))
        return err_set(err, ERR_INPUT, "%s holds %s numbers; F32, F16 and BF16 are supported", name,
                       type);
    if ((size_t)(end - start) != tensor->rows * tensor->columns * tensor_type_size(tensor->type))
        return err_set(err, ERR_INPUT, "the size of %s does not match its shape", name);
    if ((size_t)end > self->data_size)
        return err_set(err, ERR_INPUT, "it is cut short, before the end of %s", name);
    tensor->bytes = self->data + start;
    return 0;
}
