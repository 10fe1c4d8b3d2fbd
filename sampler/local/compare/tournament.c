#include "sampler/local/compare/tournament.h"

#include "cartography/base/rng.h"

static const param_t *const round_tables[] = {round_params, NULL};

static void clear_entrant(void *element)
{
    entrant_t *entrant = element;
    g_free(entrant->name);
    json_decref(entrant->options);
    if (entrant->replayed)
        g_ptr_array_unref(entrant->replayed);
}

/* The round options that the command sets for every strategy. */
static json_t *shared_options(const tournament_t *self, const char *strategy)
{
    json_t *options = params_pick(round_params, self->options);
    json_object_set_new(options, "strategy", json_string(strategy));
    json_object_set_new(options, "count", json_integer(1));
    return options;
}

/* Sets "key=value", or a flag by its name. */
static int add_setting(json_t *options, const char *setting, err_t *err)
{
    static const char *const per_tournament[] = {"strategy", "count",  "seed",     "top_up",
                                                 "depth",    "target", "balanced", NULL};
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    g_autofree char *key = g_strdelimit(g_strdup(parts[0] ? parts[0] : ""), "-", '_');
    const param_t *param = params_find(round_tables, key);
    if (!param || g_strv_contains(per_tournament, key))
        return err_set(err, ERR_USAGE, "'%s' is not a setting of one strategy", setting);
    if (!parts[1] && param->kind != PARAM_FLAG)
        return err_set(err, ERR_USAGE, "%s needs a value, as in %s=VALUE", setting, setting);
    json_object_del(options, key);
    return params_add_text(options, param, parts[1] ? parts[1] : "true", parts[0], err);
}

static entrant_t *add_entrant(tournament_t *self, const char *name, json_t *options)
{
    entrant_t entrant = {g_strdup(name), options};
    for (size_t i = 0; i < self->entrants->len; i++) {
        if (g_str_equal(tournament_entrant(self, i)->name, entrant.name)) {
            g_free(entrant.name);
            entrant.name = g_strdup_printf("%s#%u", name, (unsigned)++entrant.stream + 1);
        }
    }
    g_array_append_val(self->entrants, entrant);
    return tournament_entrant(self, self->entrants->len - 1);
}

/* From "cal" or "cal:g=rbf:without-easy". */
static int add_strategy(tournament_t *self, const char *name, err_t *err)
{
    g_auto(GStrv) parts = g_strsplit(name, ":", -1);
    json_t *options = add_entrant(self, name, shared_options(self, parts[0]))->options;
    for (char **setting = parts + 1; *setting; setting++)
        if (add_setting(options, *setting, err) < 0)
            return err_prefix(err, "%s", name);
    if (params_check(round_tables, options, err) < 0)
        return err_prefix(err, "%s", name);
    round_spec_t spec = round_spec_defaults();
    params_bind(round_params, options, &spec);
    if (round_spec_check(&spec, err) < 0)
        return -1;
    /* The judge and the figures read these two, whatever the strategy does. */
    spec.target = NULL;
    spec.balanced = false;
    spec.picks_only = true;
    OWNED(strings) *notes = round_spec_notes(&spec);
    progress_notes(self->progress, notes);
    return 0;
}

void tournament_add_replay(tournament_t *self, const char *name, GPtrArray *replayed)
{
    add_entrant(self, name, shared_options(self, "random"))->replayed = replayed;
}

tournament_t *tournament_new(const tournament_request_t *request, err_t *err)
{
    OWNED(tournament) *self = g_new0(tournament_t, 1);
    self->options = request->options;
    self->progress = request->progress;
    self->n_seeds = (size_t)params_int(self->options, "seeds");
    params_bind(protocol_params, self->options, &self->protocol);
    self->entrants = g_array_new(FALSE, FALSE, sizeof(entrant_t));
    g_array_set_clear_func(self->entrants, clear_entrant);

    g_auto(GStrv) names = g_strsplit_set(params_string(self->options, "strategies"), ", ", -1);
    for (char **name = names; *name && self->entrants->len <= TOURNAMENT_MAX_ENTRANTS; name++)
        if (**name && add_strategy(self, *name, err) < 0)
            return NULL;
    if (self->entrants->len == 0 || self->entrants->len > TOURNAMENT_MAX_ENTRANTS) {
        err_set(err, ERR_USAGE, "--strategies takes 1 to %d names", TOURNAMENT_MAX_ENTRANTS);
        return NULL;
    }
    return g_steal_pointer(&self);
}

void tournament_destroy(tournament_t **self_p)
{
    g_autofree tournament_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (size_t i = 0; self->trials && i < tournament_size(self); i++)
        trial_destroy(&self->trials[i]);
    g_free(self->trials);
    comparison_destroy(&self->comparison);
    g_array_unref(self->entrants);
    strings_destroy(&self->ids);
    testbed_destroy(&self->testbed);
}

trial_plan_t tournament_plan(const tournament_t *self, size_t trial)
{
    const entrant_t *entrant = tournament_entrant(self, trial / self->n_seeds);
    trial_plan_t plan = {
        .testbed = self->testbed,
        .protocol = self->protocol,
        .seed = (uint64_t)params_int(self->options, "seed") + trial % self->n_seeds,
        .spec = round_spec_defaults(),
    };
    params_bind(round_params, entrant->options, &plan.spec);
    plan.spec.seed = (int64_t)(rng_mix(plan.seed, entrant->stream) >> 33);
    return plan;
}
