#include "sampler/service/operations/round_options.h"

#include "cartography/round/spec.h"
#include "sampler/formats/read/where.h"
#include "workers/models/feature_choice.h"
#include "workers/models/learners.h"

enum {
    MAX_CONDITIONS = 10000,
    MAX_BYTES = 256 << 10, /* as JSON. Redis decodes them for each round */
};

static const param_t service_params[] = {
    {"where", PARAM_STRINGS, "KEY=VALUE", "Pick only items with this metadata; may be repeated"},
    {"learner", PARAM_STRING, "NAME", LEARNER_HELP},
    EXACT_PARAM,
    {"await_vectors", PARAM_FLAG, NULL, "The same as --exact"},
    {0},
};

static const param_t *const tables[] = {round_params, feature_options, service_params, NULL};

param_t round_option_params[ROUND_OPTIONS_MAX + 1];

static param_t without_default(param_t param)
{
    if (param.fallback) {
        g_autofree char *help = g_strdup_printf("%s (at first %s)", param.help, param.fallback);
        param.help = g_intern_string(help);
        param.fallback = NULL;
    }
    return param;
}

size_t round_options_describe(param_t table[static ROUND_OPTIONS_MAX])
{
    size_t n = 0;
    for (const param_t *const *source = tables; *source; source++)
        for (const param_t *param = *source; param->name; param++) {
            g_assert(n < ROUND_OPTIONS_MAX);
            table[n++] = without_default(*param);
        }
    return n;
}

__attribute__((constructor)) static void fill_params(void)
{
    round_options_describe(round_option_params);
}

int round_options_complete(json_t *options, err_t *err)
{
    return params_check(tables, options, err);
}

json_t *round_options_defaults(void)
{
    json_t *defaults = json_object();
    round_options_complete(defaults, &(err_t){0});
    return defaults;
}

/* Only what is new is held to these, so that a project that is past them goes on working. */
static int check_limits(const json_t *changes, err_t *err)
{
    size_t n_conditions = json_array_size(json_object_get(changes, "where"));
    if (n_conditions > MAX_CONDITIONS)
        return err_set(err, ERR_LIMIT, "where may have at most %d entries, not %zu", MAX_CONDITIONS,
                       n_conditions);
    if (json_dumpb(changes, NULL, 0, JSON_COMPACT) > MAX_BYTES)
        return err_set(err, ERR_LIMIT, "a round's options may have at most %d KB", MAX_BYTES >> 10);
    return 0;
}

static int check_together(const json_t *options, err_t *err)
{
    if (g_strcmp0(params_string(options, "encoder"), "") == 0)
        return err_set(err, ERR_USAGE,
                       "the encoder's name is empty; \"" NO_ENCODER "\" removes it");
    round_spec_t spec = round_spec_defaults();
    params_bind(round_params, options, &spec);
    OWNED(where) *where = where_new(json_object_get(options, "where"), err);
    return where ? round_spec_check(&spec, err) : -1;
}

json_t *round_options_merge(const json_t *base, const json_t *changes, const json_t *unset,
                            err_t *err)
{
    if (check_limits(changes, err) < 0)
        return NULL;
    json_auto_t *options = params_pick(round_option_params, base);
    json_object_update(options, (json_t *)changes);
    for (size_t i = 0; i < json_array_size(unset); i++)
        json_object_del(options, json_string_value(json_array_get(unset, i)));
    if (g_strcmp0(params_string(options, "encoder"), NO_ENCODER) == 0)
        json_object_del(options, "encoder");
    return check_together(options, err) < 0 ? NULL : json_incref(options);
}
