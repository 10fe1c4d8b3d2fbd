#include "cartography/round/spec.h"

#include "cartography/strategies/keywords.h"

#define FIELD(name) .offset = offsetof(round_spec_t, name)

const param_t round_params[] = {
    {"count", PARAM_INT, "N", "How many items to pick", "20", .min = 1, .max = ROUND_MAX_BATCH,
     .letter = 'n', FIELD(count)},
    {"strategy", PARAM_STRING, "NAME", "How to pick; `cartal strategies` lists them", "cal",
     FIELD(strategy)},
    {"seed", PARAM_INT, "K", "Seed of all random choices", "0", .max = 9007199254740991.,
     FIELD(seed)},
    {"top_up", PARAM_INT, "M", "Fill the batch to M with random items, and mark those", .min = 1,
     .max = ROUND_MAX_BATCH, FIELD(top_up)},
    {"depth", PARAM_INT, "N", "How much of the ranking to keep beyond the batch", "1000",
     .max = ROUND_MAX_BATCH, FIELD(depth)},
    {"epochs", PARAM_INT, "N", "Epochs of the seed classifier", "10", .min = 1, .max = 200,
     FIELD(epochs)},
    {"g", PARAM_STRING, "KIND", "CAL's ambiguous-against-hard classifier", "linear",
     .choices = "linear|rbf|none", FIELD(g)},
    {"without_easy", PARAM_FLAG, NULL, "Leave easy items out of that classifier's training",
     FIELD(without_easy)},
    {"target", PARAM_STRING, "CLASS", "The class that the strategy relevance looks for",
     FIELD(target)},
    {"keywords", PARAM_STRINGS, "CLASS=WORD,...",
     "Until the class has a label, pick texts with these words; may be repeated",
     .max = ROUND_MAX_KEYWORDS, FIELD(keywords)},
    {"balanced", PARAM_FLAG, NULL, "Give rare classes as much weight as common ones",
     FIELD(balanced)},
    REGION_PARAMS(offsetof(round_spec_t, regions)),
    {0},
};

round_spec_t round_spec_defaults(void)
{
    round_spec_t spec = {0};
    params_set_defaults(round_params, &spec);
    return spec;
}

float *round_class_weights(const round_spec_t *self, const targets_t *targets)
{
    return self->balanced ? targets_balance(targets) : NULL;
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
