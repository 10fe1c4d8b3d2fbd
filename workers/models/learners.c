#include "workers/models/learners.h"

#include "cartography/learn/sgd.h"
#include "workers/models/encoders/encoder.h"

learner_t *learner_open(const char *name, const learner_options_t *options, err_t *err)
{
    const learner_options_t defaults = {0};
    options = options ? options : &defaults;
    if (!name || g_str_equal(name, "sgd"))
        return (learner_t *)&sgd_learner; /* nothing writes to it, or frees it */
    if (g_str_equal(name, "linear") || g_str_equal(name, "rbf")) {
        err_set(err, ERR_USAGE, "the learner %s has no epochs to watch: use sgd here", name);
        return NULL;
    }
    if (!*name || g_str_equal(name, "bilstm")) {
        err_set(err, ERR_USAGE,
                "a learner is sgd, a Hugging Face encoder, or bilstm:FILE with word vectors");
        return NULL;
    }
    return remote_learner_new(name, options, err);
}

char *learner_absolute_name(const char *name)
{
    if (g_str_equal(name, "sgd"))
        return g_strdup(name);
    if (!g_str_has_prefix(name, BILSTM_PREFIX))
        return encoder_absolute_spec(name);
    g_autofree char *vectors = encoder_absolute_spec(name + strlen(BILSTM_PREFIX));
    return g_strconcat(BILSTM_PREFIX, vectors, NULL);
}
