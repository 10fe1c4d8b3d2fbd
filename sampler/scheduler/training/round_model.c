#include "sampler/scheduler/training/round_model.h"

#include "proto/params.h"

round_model_t *round_model_new(int64_t round, json_t *options, const strings_t *classes,
                               const space_t *space, const char *vectors, fit_t *fit)
{
    round_model_t *self = g_atomic_rc_box_new(round_model_t);
    *self = (round_model_t){.round = round,
                            .options = json_deep_copy(options),
                            .classes = strings_copy(classes),
                            .space = space_copy(space),
                            .vectors = g_strdup(vectors),
                            .fit = fit};
    params_bind(round_params, self->options, &self->spec);
    self->spec.classes = self->classes;
    return self;
}

round_model_t *round_model_ref(round_model_t *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    round_model_t *self = data;
    json_decref(self->options);
    strings_destroy(&self->classes);
    space_destroy(&self->space);
    g_free(self->vectors);
    fit_destroy(&self->fit);
}

void round_model_destroy(round_model_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}
