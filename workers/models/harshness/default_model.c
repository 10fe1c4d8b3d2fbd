#include "workers/models/harshness/default_model.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    RECIPE = 1, /* covers how the model is trained, and how its thresholds are measured */
    MOST_VERDICTS = 10000
};

static char *cache_path(const graded_t *examples, const featurizer_t *featurizer,
                        const char *extension)
{
    g_autoptr(GByteArray) basis = g_byte_array_new();
    pack_u32(basis, RECIPE);
    pack_u32(basis, MODEL_VERSION);
    pack_string(basis, featurizer->encoder ? encoder_identity(featurizer->encoder) : "");
    strings_pack(examples->texts, basis);
    pack_array(basis, examples->scores->data, examples->scores->len, sizeof(float));
    g_autofree char *name = g_strdup_printf(
        "%016" PRIx64 ".%s", (uint64_t)XXH3_64bits(basis->data, basis->len), extension);
    return g_build_filename(g_get_user_cache_dir(), "cartal", "harshness", name, NULL);
}

/* Without a cache, the next run is only slower. */
static void cache_store(const char *path, const void *bytes, size_t size,
                        const progress_t *progress)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents(path, bytes, (gssize)size, &error))
        progress_note(progress, "the default model is not cached: %s", error->message);
}

static model_t *cached_model(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size;
    err_t damaged = {0};
    return g_file_get_contents(path, &bytes, &size, NULL) ? model_unpack(bytes, size, &damaged)
                                                          : NULL;
}

/* The file is vectors_pack's bytes and their u64 hash. */
static vectors_t *cached_vectors(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    unpack_t in = unpack_start(bytes, size);
    OWNED(vectors) *vectors = vectors_unpack(&in);
    uint64_t hash = XXH3_64bits(bytes, size - in.left);
    return unpack_u64(&in) == hash && !in.failed ? g_steal_pointer(&vectors) : NULL;
}

static vectors_t *embed_examples(const graded_t *examples, const featurizer_t *featurizer,
                                 const progress_t *progress, err_t *err)
{
    g_autofree char *path = cache_path(examples, featurizer, "vectors");
    vectors_t *vectors = cached_vectors(path);
    if (vectors)
        return vectors;
    progress_note(progress,
                  "training the default model on %zu model-written examples; this is done once",
                  examples->texts->n);
    if (featurizer_vectors(featurizer, examples->texts, NULL, progress, &vectors, err) < 0)
        return NULL;
    g_autoptr(GByteArray) file = g_byte_array_new();
    vectors_pack(vectors, file);
    pack_u64(file, XXH3_64bits(file->data, file->len));
    cache_store(path, file->data, file->len, progress);
    return vectors;
}

static vectors_t *embed_all(const graded_t *examples, const graded_t *verdicts,
                            const featurizer_t *featurizer, const progress_t *progress, err_t *err)
{
    OWNED(vectors) *vectors = embed_examples(examples, featurizer, progress, err);
    OWNED(vectors) *more = NULL;
    if (!vectors || (verdicts && featurizer_vectors(featurizer, verdicts->texts, NULL, progress,
                                                    &more, err) < 0))
        return NULL;
    for (size_t i = 0; more && i < more->n; i++)
        vectors_add(vectors, more, i);
    return g_steal_pointer(&vectors);
}

/* The examples, then the verdicts. Sets `*space`. */
static examples_t *featurize(const graded_t *examples, const graded_t *verdicts,
                             const featurizer_t *featurizer, space_t **space,
                             const progress_t *progress, err_t *err)
{
    OWNED(vectors) *vectors = NULL;
    if (featurizer->encoder &&
        !(vectors = embed_all(examples, verdicts, featurizer, progress, err)))
        return NULL;
    size_t n = examples->texts->n, more = verdicts ? verdicts->texts->n : 0;
    OWNED(strings) *texts = strings_copy(examples->texts);
    OWNED(targets) *targets = targets_new(TASK_REGRESS, n + more, 1);
    memcpy(targets->values, examples->scores->data, n * sizeof(float));
    for (size_t i = 0; i < more; i++) {
        strings_add(texts, strings_get(verdicts->texts, i));
        targets->values[n + i] = g_array_index(verdicts->scores, float, i);
    }
    featurizer_t given = {.sparse = featurizer->sparse, .dense = featurizer->dense};
    examples_t *all = featurizer_examples(&given, texts, vectors, space, progress, err);
    if (all)
        all->targets = g_steal_pointer(&targets);
    return all;
}

static model_t *train(const graded_t *examples, const graded_t *verdicts,
                      const featurizer_t *featurizer, const progress_t *progress, err_t *err)
{
    OWNED(space) *space = NULL;
    OWNED(examples) *all = featurize(examples, verdicts, featurizer, &space, progress, err);
    if (!all)
        return NULL;
    training_t training = featurizer->encoder ? (training_t){.method = METHOD_RBF, .cost = 2}
                                              : (training_t){.method = METHOD_LINEAR, .cost = 0.3};
    OWNED(model) *model = model_new(all->targets, NULL);
    model->space = g_steal_pointer(&space);
    if (!(model->predictor = predictor_train(&training, all, NULL, err)))
        return NULL;
    if (featurizer->encoder) {
        model->encoder = encoder_absolute_spec(featurizer->encoder_spec);
        model->encoder_identity = g_strdup(encoder_identity(featurizer->encoder));
    }
    return g_steal_pointer(&model);
}

static featurizer_t *open_featurizer(const char *encoder, const progress_t *progress, err_t *err)
{
    feature_choice_t vectors = {.dense = true, .encoder = encoder ?: HARSHNESS_ENCODER};
    err_t failure = {0};
    featurizer_t *featurizer = featurizer_new(vectors, progress, encoder ? err : &failure);
    if (featurizer || encoder)
        return featurizer;
    progress_note(progress, HARSHNESS_WITHOUT_ENCODER " (%s)", failure.message);
    return featurizer_new((feature_choice_t){.sparse = SPARSE_NGRAMS}, progress, err);
}

static model_t *plain_model(const graded_t *examples, const featurizer_t *featurizer,
                            const progress_t *progress, err_t *err)
{
    g_autofree char *path = cache_path(examples, featurizer, "model");
    model_t *model = cached_model(path);
    if (model && featurizer->encoder) {
        /* The same encoder may have been somewhere else when this was cached. */
        g_free(model->encoder);
        model->encoder = encoder_absolute_spec(featurizer->encoder_spec);
    }
    if (model || !(model = train(examples, NULL, featurizer, progress, err)))
        return model;
    g_autoptr(GBytes) file = model_pack(model);
    cache_store(path, g_bytes_get_data(file, NULL), g_bytes_get_size(file), progress);
    return model;
}

trained_t *harshness_default_model(const graded_t *verdicts, const char *encoder,
                                   const progress_t *progress, err_t *err)
{
    if (verdicts && verdicts->texts->n > MOST_VERDICTS) {
        err_set(err, ERR_LIMIT,
                "the default model takes at most %d verdicts: train one of your own with `cartal "
                "train --task regress`",
                MOST_VERDICTS);
        return NULL;
    }
    OWNED(trained) *self = g_new0(trained_t, 1);
    self->progress = progress;
    self->featurizer = open_featurizer(encoder, progress, err);
    if (!self->featurizer)
        return NULL;
    OWNED(graded) *examples = graded_examples();
    OWNED(model) *plain = plain_model(examples, self->featurizer, progress, err);
    if (!plain)
        return NULL;
    self->model = verdicts ? train(examples, verdicts, self->featurizer, progress, err)
                           : g_steal_pointer(&plain);
    /* Verdicts are on what was flagged or nearly so, and such a sample would misplace thresholds.
     */
    if (self->model && verdicts)
        predictor_calibration(self->model->predictor)->thresholds =
            predictor_calibration(plain->predictor)->thresholds;
    return self->model ? g_steal_pointer(&self) : NULL;
}
