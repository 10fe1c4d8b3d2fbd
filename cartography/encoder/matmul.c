/* The product is set up as a 1x1 convolution: that is the only form for which oneDNN packs the
 * weights ahead of time on every instruction set and in both precisions. */
#include "cartography/encoder/matmul.h"

#include <dnnl.h>

/* oneDNN's threads are OpenMP's. Not every compiler ships omp.h. */
void omp_set_num_threads(int threads);

struct matmul {
    dnnl_engine_t engine;
    dnnl_primitive_desc_t plan;
    dnnl_primitive_t primitive;
    dnnl_memory_t weights;
};

/* oneDNN 3 made shapes opaque and dropped operation descriptors. */
#if DNNL_VERSION_MAJOR >= 3
typedef dnnl_memory_desc_t shape_t;
typedef const_dnnl_memory_desc_t shape_view_t;
#define VIEW(shape) (shape)
#define shape_init dnnl_memory_desc_create_with_tag
#define shape_clear dnnl_memory_desc_destroy
#else
typedef dnnl_memory_desc_t shape_t;
typedef const dnnl_memory_desc_t *shape_view_t;
#define VIEW(shape) (&(shape))
#define shape_init dnnl_memory_desc_init_by_tag
#define shape_clear(shape) (void)(shape)
#endif

/* For calls that can fail only when memory runs out. */
static void require(dnnl_status_t status)
{
    if (status != dnnl_success)
        g_error("oneDNN failed with status %d", (int)status);
}

static shape_t shape_new(size_t a, size_t b, size_t c, dnnl_data_type_t type, dnnl_format_tag_t tag)
{
    shape_t shape;
    dnnl_dims_t sizes = {(dnnl_dim_t)a, (dnnl_dim_t)b, (dnnl_dim_t)c};
    require(shape_init(&shape, 3, sizes, type, tag));
    return shape;
}

static dnnl_status_t plan_convolution(matmul_t *self, shape_view_t in, shape_view_t weights,
                                      shape_view_t out, const_dnnl_primitive_attr_t attributes)
{
    const dnnl_dims_t stride = {1}, none = {0};
#if DNNL_VERSION_MAJOR >= 3
    return dnnl_convolution_forward_primitive_desc_create(
        &self->plan, self->engine, dnnl_forward_inference, dnnl_convolution_direct, in, weights,
        NULL, out, stride, none, none, none, attributes);
#else
    dnnl_convolution_desc_t operation;
    require(dnnl_convolution_forward_desc_init(&operation, dnnl_forward_inference,
                                               dnnl_convolution_direct, in, weights, NULL, out,
                                               stride, none, none));
    return dnnl_primitive_desc_create(&self->plan, &operation, attributes, self->engine, NULL);
#endif
}

static dnnl_status_t plan(matmul_t *self, size_t n_in, size_t n_out, dnnl_data_type_t in_type,
                          dnnl_data_type_t weight_type)
{
    shape_t in = shape_new(1, n_in, TILE_ROWS, in_type, dnnl_nwc);
    shape_t weights = shape_new(n_out, n_in, 1, weight_type, dnnl_format_tag_any);
    shape_t out = shape_new(1, n_out, TILE_ROWS, dnnl_f32, dnnl_nwc);
    dnnl_primitive_attr_t attributes;
    require(dnnl_primitive_attr_create(&attributes));
    /* With scratch space from its caller, a primitive can run on many threads at once. */
    require(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
    dnnl_status_t status = plan_convolution(self, VIEW(in), VIEW(weights), VIEW(out), attributes);
    dnnl_primitive_attr_destroy(attributes);
    shape_clear(in);
    shape_clear(weights);
    shape_clear(out);
    return status == dnnl_success ? dnnl_primitive_create(&self->primitive, self->plan) : status;
}

static shape_view_t planned_shape(const matmul_t *self, dnnl_query_t what)
{
    return dnnl_primitive_desc_query_md(self->plan, what, 0);
}

static dnnl_memory_t wrap(const matmul_t *self, shape_view_t shape, const void *bytes)
{
    dnnl_memory_t memory;
    require(dnnl_memory_create(&memory, shape, self->engine, (void *)bytes));
    return memory;
}

static void execute(const matmul_t *self, dnnl_primitive_t primitive, const dnnl_exec_arg_t *args,
                    int n_args)
{
    dnnl_stream_t stream;
    require(dnnl_stream_create(&stream, self->engine, dnnl_stream_default_flags));
    require(dnnl_primitive_execute(primitive, stream, n_args, args));
    require(dnnl_stream_wait(stream));
    dnnl_stream_destroy(stream);
}

static void pack_weights(matmul_t *self, shape_view_t plain, const void *weights)
{
    shape_view_t packed = planned_shape(self, dnnl_query_weights_md);
    dnnl_primitive_desc_t reorder_plan;
    dnnl_primitive_t reorder;
    require(dnnl_reorder_primitive_desc_create(&reorder_plan, plain, self->engine, packed,
                                               self->engine, NULL));
    require(dnnl_primitive_create(&reorder, reorder_plan));
    self->weights = wrap(self, packed, DNNL_MEMORY_ALLOCATE);
    dnnl_exec_arg_t args[] = {{DNNL_ARG_FROM, wrap(self, plain, weights)},
                              {DNNL_ARG_TO, self->weights}};
    execute(self, reorder, args, G_N_ELEMENTS(args));
    dnnl_memory_destroy(args[0].memory);
    dnnl_primitive_destroy(reorder);
    dnnl_primitive_desc_destroy(reorder_plan);
}

matmul_t *matmul_new(const void *weights, size_t n_in, size_t n_out, precision_t precision,
                     err_t *err)
{
    omp_set_num_threads(1);
    bool bytes = precision == PRECISION_INT8;
    dnnl_data_type_t weight_type = bytes ? dnnl_s8 : dnnl_f32;
    OWNED(matmul) *self = g_new0(matmul_t, 1);
    require(dnnl_engine_create(&self->engine, dnnl_cpu, 0));
    dnnl_status_t status = plan(self, n_in, n_out, bytes ? dnnl_u8 : dnnl_f32, weight_type);
    if (status != dnnl_success) {
        err_set(err, ERR_SYSTEM, "oneDNN has no %s product of %zu by %zu on this CPU (status %d)",
                bytes ? "int8" : "float32", n_in, n_out, (int)status);
        return NULL;
    }
    shape_t plain = shape_new(n_out, n_in, 1, weight_type, dnnl_oiw);
    pack_weights(self, VIEW(plain), weights);
    shape_clear(plain);
    return g_steal_pointer(&self);
}

void matmul_destroy(matmul_t **self_p)
{
    matmul_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    dnnl_memory_destroy(self->weights);
    dnnl_primitive_destroy(self->primitive);
    dnnl_primitive_desc_destroy(self->plan);
    dnnl_engine_destroy(self->engine);
    g_free(self);
}

size_t matmul_scratch_size(const matmul_t *self)
{
    return dnnl_memory_desc_get_size(planned_shape(self, dnnl_query_scratchpad_md));
}

void matmul_run(const matmul_t *self, const void *in, float *out, void *scratch)
{
    omp_set_num_threads(1);
    dnnl_exec_arg_t args[] = {
        {DNNL_ARG_WEIGHTS, self->weights},
        {DNNL_ARG_SRC, wrap(self, planned_shape(self, dnnl_query_src_md), in)},
        {DNNL_ARG_DST, wrap(self, planned_shape(self, dnnl_query_dst_md), out)},
        {DNNL_ARG_SCRATCHPAD, wrap(self, planned_shape(self, dnnl_query_scratchpad_md), scratch)},
    };
    execute(self, self->primitive, args, G_N_ELEMENTS(args));
    for (size_t i = 1; i < G_N_ELEMENTS(args); i++)
        dnnl_memory_destroy(args[i].memory);
}
