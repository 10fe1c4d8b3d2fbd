#include "sampler/studies/reviews/tasks/assistant.h"

#include "sampler/formats/file.h"
#include "sampler/studies/reviews/tasks/pragmatic_classes.h"

#include <math.h>

static const char magic[8] = "CARTALRV";

const char *assistance_name(assistance_t task)
{
    return (const char *[]){"score", "pragmatics", "skim"}[task];
}

GBytes *assistant_pack(assistance_t task, const model_t *model, rating_scale_t scale)
{
    g_autoptr(GBytes) plain = model_pack(model);
    if (task == ASSIST_PRAGMATICS)
        return g_steal_pointer(&plain);
    GByteArray *out = g_byte_array_new();
    pack_array(out, magic, sizeof magic, 1);
    pack_u32(out, ASSISTANT_VERSION);
    pack_u32(out, task);
    pack_array(out, &scale, 1, sizeof scale);
    pack_array(out, g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), 1);
    return g_byte_array_free_to_bytes(out);
}

static int refuse(assistance_t task, err_t *err)
{
    return err_set(err, ERR_INPUT,
                   "not a model of this task: `cartal reviews %s -o MODEL` makes one",
                   assistance_name(task));
}

/* Returns the ordinary model's bytes. */
static GBytes *read_header(assistant_t *self, assistance_t task, GBytes *file, err_t *err)
{
    size_t size;
    const void *bytes = g_bytes_get_data(file, &size);
    bool has_header = size >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
    if (!has_header && task == ASSIST_PRAGMATICS)
        return g_bytes_ref(file);
    unpack_t in = unpack_start(bytes, size);
    unpack_u64(&in);
    uint32_t version = unpack_u32(&in), stored = unpack_u32(&in);
    self->format = version;
    unpack_into(&in, &self->scale, sizeof self->scale);
    if (has_header && !in.failed && version > ASSISTANT_VERSION)
        err_set(err, ERR_INPUT, "the model has format %u and needs a newer cartal", version);
    else if (!has_header || in.failed || stored != task)
        refuse(task, err);
    else if (!(self->scale.low <= self->scale.high && isfinite(self->scale.high - self->scale.low)))
        err_set(err, ERR_INPUT, "damaged model");
    else
        return g_bytes_new_from_bytes(file, size - in.left, in.left);
    return NULL;
}

static bool suits(const model_t *model, assistance_t task)
{
    if (!model->encoder != !model->space->dense_dim || model->space->sparse == SPARSE_PAIRS)
        return false;
    if (task == ASSIST_SCORE || model->task != TASK_CLASSIFY)
        return task == ASSIST_SCORE && model->task == TASK_REGRESS;
    for (size_t c = 0; task == ASSIST_PRAGMATICS && c < model->classes->n; c++)
        if (pragmatics_of_label(strings_get(model->classes, c)) == PRAGMATICS_NONE)
            return false;
    return task == ASSIST_PRAGMATICS || model->classes->n == 2;
}

assistant_t *assistant_open(assistance_t task, const char *path, const char *encoder,
                            const progress_t *progress, err_t *err)
{
    g_autoptr(GBytes) file = file_read(path, MODEL_MAX_BYTES, err);
    if (!file)
        return NULL;
    OWNED(assistant) *self = g_new0(assistant_t, 1);
    g_autoptr(GBytes) plain = read_header(self, task, file, err);
    if (plain && (self->trained = trained_open(plain, encoder, progress, err)) &&
        (suits(self->trained->model, task) || refuse(task, err) == 0))
        return g_steal_pointer(&self);
    err_prefix(err, "%s", path);
    return NULL;
}

void assistant_destroy(assistant_t **self_p)
{
    if (*self_p)
        trained_destroy(&(*self_p)->trained);
    g_clear_pointer(self_p, g_free);
}

float *assistant_apply(const assistant_t *self, const cases_t *cases, err_t *err)
{
    const trained_t *trained = self->trained;
    if (!cases->n)
        return g_new(float, 1);
    OWNED(examples) *examples =
        cases_examples(cases, trained->featurizer->encoder, trained->learner, trained->progress,
                       &trained->model->space, err);
    return examples ? predictor_apply(trained->model->predictor, trained->learner, examples, err)
                    : NULL;
}
