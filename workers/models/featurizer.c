#include "workers/models/featurizer.h"

#include "sampler/console/terminal.h"
#include "sampler/formats/npy.h"

featurizer_t *featurizer_open(const json_t *options, bool has_vectors, bool has_pairs, err_t *err)
{
    OWNED(featurizer) *self = g_new0(featurizer_t, 1);
    if (feature_choose(options, has_vectors, has_pairs, &self->choice, err) < 0)
        return NULL;
    if (self->choice.encoder && has_vectors) {
        err_set(err, ERR_USAGE, "--encoder and --vectors both give vectors; choose one");
        return NULL;
    }
    if (self->choice.encoder &&
        !(self->encoder = encoder_open(self->choice.encoder, &terminal_progress, err)))
        return NULL;
    return g_steal_pointer(&self);
}

void featurizer_destroy(featurizer_t **self_p)
{
    if (*self_p)
        encoder_destroy(&(*self_p)->encoder);
    g_clear_pointer(self_p, g_free);
}

static void append_all(vectors_t *to, const vectors_t *from)
{
    for (size_t i = 0; i < from->n; i++)
        vectors_add(to, from, i);
}

int featurizer_vectors(const featurizer_t *self, const strings_t *texts, const vectors_t *given,
                       const progress_t *progress, vectors_t **vectors, err_t *err)
{
    *vectors = NULL;
    if (self->encoder) {
        g_autofree float *values = encoder_embed(self->encoder, texts, progress, err);
        if (!values)
            return -1;
        *vectors = vectors_new(values, texts->n, (uint32_t)encoder_dimension(self->encoder));
    } else if (self->choice.dense) {
        if (featurizer_check_count(given, texts->n, err) < 0)
            return -1;
        append_all(*vectors = vectors_new(NULL, 0, given->dim), given);
    }
    return 0;
}

static int append_file(vectors_t **all, const char *path, err_t *err)
{
    OWNED(npy) *file = npy_read(path, err);
    if (!file)
        return -1;
    if (file->n_columns == 0 || file->n_columns > VECTORS_MAX_DIM)
        return err_set(err, ERR_LIMIT, "%s: vectors need 1 to %d columns, not %zu", path,
                       VECTORS_MAX_DIM, file->n_columns);
    if (*all && (*all)->dim != file->n_columns)
        return err_set(err, ERR_INPUT, "%s has %zu columns, and the vectors before it have %u",
                       path, file->n_columns, (*all)->dim);
    OWNED(vectors) *vectors = vectors_new(file->values, file->n_rows, (uint32_t)file->n_columns);
    if (*all)
        append_all(*all, vectors);
    else
        *all = g_steal_pointer(&vectors);
    return 0;
}

vectors_t *featurizer_read_vectors(const json_t *paths, err_t *err)
{
    OWNED(vectors) *all = NULL;
    for (size_t i = 0; i < MAX(json_array_size(paths), 1); i++) {
        const json_t *path = json_is_array(paths) ? json_array_get(paths, i) : paths;
        if (append_file(&all, json_string_value(path), err) < 0)
            return NULL;
    }
    return g_steal_pointer(&all);
}

int featurizer_check_count(const vectors_t *vectors, size_t n, err_t *err)
{
    if (vectors->n == n)
        return 0;
    return err_set(err, ERR_INPUT,
                   "--vectors has %zu rows for %zu items; it needs one for each item that has a "
                   "text, in the same order",
                   vectors->n, n);
}
