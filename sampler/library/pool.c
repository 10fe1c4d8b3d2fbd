/* libcartal's pools. */
#include "sampler/library/pool.h"

#include "sampler/formats/limits.h"
#include "sampler/library/boundary.h"
#include "workers/models/featurizer.h"

static int copy_texts(const char *const *texts, size_t n, strings_t *copy, err_t *err)
{
    if (n > UINT32_MAX)
        return err_set(err, ERR_LIMIT, "a pool holds at most %u texts", UINT32_MAX);
    for (size_t i = 0; i < n; i++) {
        if (!texts[i] || !g_utf8_validate(texts[i], -1, NULL))
            return err_set(err, ERR_INPUT, "text %zu is %s", i, texts[i] ? "not UTF-8" : "NULL");
        if (strlen(texts[i]) > FORMAT_MAX_TEXT)
            return err_set(err, ERR_LIMIT, "text %zu is longer than %d bytes", i, FORMAT_MAX_TEXT);
        strings_add(copy, texts[i]);
    }
    return 0;
}

static cartal_pool_t *featurize(const char *const *texts, size_t n, const char *options, err_t *err)
{
    json_auto_t *values = boundary_parse(options, feature_options, err);
    OWNED(strings) *copy = strings_new();
    if (!values || copy_texts(texts, n, copy, err) < 0)
        return NULL;
    OWNED(featurizer) *featurizer = featurizer_open(values, false, false, NULL, err);
    pool_t *features = featurizer ? featurizer_pool(featurizer, copy, NULL, NULL, err) : NULL;
    if (!features)
        return NULL;
    cartal_pool_t *self = g_new(cartal_pool_t, 1);
    self->features = features;
    return self;
}

cartal_pool_t *cartal_pool_new(const char *const *texts, size_t n, const char *options,
                               cartal_error_t *error)
{
    err_t err = {0};
    return boundary_return(featurize(texts, n, options, &err), &err, error);
}

void cartal_pool_free(cartal_pool_t *pool)
{
    if (pool)
        pool_destroy(&pool->features);
    g_free(pool);
}
