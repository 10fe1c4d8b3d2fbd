#include "cartography/round/spec.h"

#include "cartography/strategies/cal.h"
#include "cartography/strategies/keywords.h"
#include "cartography/strategies/relevance.h"
#include "cartography/strategies/table.h"

const param_t round_params[] = {
    {"count", PARAM_INT, "N", "How many items to pick", "20", .min = 1, .max = ROUND_MAX_BATCH,
     .letter = 'n', OPTION_FIELD(count)},
    {"strategy", PARAM_STRING, "NAME", "How to pick; `cartal strategies` lists them", "cal",
     OPTION_FIELD(strategy)},
    {"seed", PARAM_INT, "K", "Seed of all random choices", "0", .max = 9007199254740991.,
     OPTION_FIELD(seed)},
    {"top_up", PARAM_INT, "M", "Fill the batch to M with random items, and mark those", .min = 1,
     .max = ROUND_MAX_BATCH, OPTION_FIELD(top_up)},
    {"depth", PARAM_INT, "N", "How much of the ranking to keep beyond the batch", "1000",
     .max = ROUND_MAX_BATCH, OPTION_FIELD(depth)},
    {"epochs", PARAM_INT, "N", "Epochs of the seed classifier", "10", .min = 1, .max = 200,
     OPTION_FIELD(epochs)},
    CAL_OPTIONS,
    RELEVANCE_OPTIONS,
    KEYWORDS_OPTIONS,
    {"balanced", PARAM_FLAG, NULL, "Give rare classes as much weight as common ones",
     OPTION_FIELD(balanced)},
    REGION_PARAMS(offsetof(round_spec_t, regions)),
    {0},
};

round_spec_t round_spec_defaults(void)
{
    round_spec_t spec = {0};
    params_set_defaults(round_params, &spec);
    return spec;
}

int round_spec_check(const round_spec_t *self, err_t *err)
{
    if (!strategy_find(self->strategy)) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*strategy)->name);
        return err_set(err, ERR_USAGE, "unknown strategy \"%s\"; there are %s", self->strategy,
                       names->str);
    }
    if (self->top_up && self->top_up < self->count)
        return err_set(err, ERR_USAGE,
                       "the top-up is the size of the whole batch, so it must be at least the "
                       "count, %" G_GINT64_FORMAT,
                       self->count);
    return keywords_check(self, err);
}

static bool declares(const param_t *table, const param_t *option)
{
    for (; table && table->name; table++)
        if (g_str_equal(table->name, option->name))
            return true;
    return false;
}

static bool has_effect(const round_spec_t *self, const param_t *option)
{
    const strategy_t *chosen = strategy_find(self->strategy);
    if (declares(region_params, option))
        return !self->picks_only || chosen->reads_map;
    if (g_str_equal(option->name, "epochs") || g_str_equal(option->name, "balanced"))
        return !self->picks_only || chosen->needs_model;
    for (const strategy_t *const *other = strategies; *other; other++)
        if (declares((*other)->options, option))
            return declares(chosen->options, option);
    return true;
}

static bool is_set(const round_spec_t *self, const param_t *option)
{
    round_spec_t defaults = round_spec_defaults();
    const void *given = (const char *)self + option->offset;
    const void *usual = (const char *)&defaults + option->offset;
    if (option->kind == PARAM_FLAG)
        return *(const bool *)given;
    if (option->kind == PARAM_INT)
        return *(const int64_t *)given != *(const int64_t *)usual;
    if (option->kind == PARAM_REAL)
        return *(const double *)given != *(const double *)usual;
    return g_strcmp0(*(const char *const *)given, *(const char *const *)usual) != 0;
}

strings_t *round_spec_notes(const round_spec_t *self)
{
    strings_t *notes = strings_new();
    for (const param_t *option = round_params; option->name; option++) {
        if (!is_set(self, option) || has_effect(self, option))
            continue;
        g_autofree char *flag = g_strdelimit(g_strdup(option->name), "_", '-');
        g_autofree char *note =
            g_strdup_printf("--%s has no effect on the strategy %s", flag, self->strategy);
        strings_add(notes, note);
    }
    return notes;
}
