#include "sampler/scheduler/training/round_model.h"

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

round_model_t *round_model_new(int64_t round, const fitting_t *fitting, fit_t *fit)
{
    const pool_view_t *view = fitting->view;
    round_model_t *self = g_atomic_rc_box_new(round_model_t);
    *self = (round_model_t){.round = round,
                            .options = json_deep_copy(fitting->options),
                            .classes = strings_copy(fitting->classes),
                            .space = space_copy(view->space),
                            .vectors = g_strdup(view->vectors),
                            .fit = fit};
    params_bind(round_params, self->options, &self->spec);
    self->spec.classes = self->classes;
    pool_notes_keep(view->notes, "round model", "", self, clear);
    return self;
}

round_model_t *round_model_recall(pool_notes_t *notes, int64_t round)
{
    OWNED(round_model) *self = pool_notes_recall(notes, "round model", NULL);
    return self && self->round == round ? g_steal_pointer(&self) : NULL;
}
