#include "sampler/service/operations/suggest.h"

#include "cartography/learn/task.h"
#include "sampler/formats/label.h"
#include "sampler/store/classes.h"
#include "sampler/store/label_rules.h"
#include "sampler/store/pages.h"
#include "sampler/store/suggestions.h"

enum {
    MAX_SOURCE_BYTES = 200,
    MOST_KEPT = 32, /* of an item's probabilities, beside those of its label */
};

static const double LEAST_KEPT = 0.001;
static const double MOST_IN_SUM = 1.1; /* leaves room for rounding */

typedef struct {
    char *class;
    float chance;
    bool is_chosen; /* it is the label, or among it */
} chance_t;

static void clear_chance(void *chance)
{
    g_free(((chance_t *)chance)->class);
}

static int compare_chances(const void *a, const void *b)
{
    const chance_t *x = a, *y = b;
    if (x->is_chosen != y->is_chosen)
        return y->is_chosen - x->is_chosen;
    return x->chance != y->chance ? (x->chance < y->chance ? 1 : -1) : strcmp(x->class, y->class);
}

static bool is_chance(const json_t *value)
{
    return json_is_number(value) && json_number_value(value) >= 0 && json_number_value(value) <= 1;
}

static int read_probabilities(json_t *given, bool several, GArray *chances, err_t *err)
{
    if (!json_is_object(given) || json_object_size(given) > TARGETS_MAX_WIDTH)
        return err_set(err, ERR_INPUT, "probabilities map up to %d class names to numbers",
                       TARGETS_MAX_WIDTH);
    double sum = 0;
    const char *name;
    json_t *value;
    json_object_foreach (given, name, value) {
        g_autoptr(GString) class = g_string_new(name);
        label_normalize(class);
        if (class_name_admit(class->str, err) < 0)
            return -1;
        if (!is_chance(value))
            return err_set(err, ERR_INPUT, "the probability of '%.100s' is no number from 0 to 1",
                           name);
        chance_t chance = {.class = g_strdup(class->str),
                           .chance = (float)json_number_value(value)};
        g_array_append_val(chances, chance);
        sum += json_number_value(value);
    }
    if (!several && (sum > MOST_IN_SUM || sum == 0))
        return err_set(err, ERR_INPUT, "the probabilities add up to %.3g, and not to 1%s", sum,
                       sum ? "; several labels an item need the task multilabel" : "");
    g_array_sort(chances, compare_chances);
    return 0;
}

/* What sorted probabilities say. Caller frees. */
static char *label_of_chances(const GArray *chances, bool several)
{
    if (!several)
        return g_strdup(g_array_index(chances, chance_t, 0).class);
    GString *label = g_string_new(LABEL_NONE);
    for (size_t k = 0; k < chances->len && g_array_index(chances, chance_t, k).chance > 0.5f; k++)
        g_string_append_printf(label, "%s" LABEL_SEPARATOR,
                               g_array_index(chances, chance_t, k).class);
    if (label->len > 1)
        label_normalize(label);
    return g_string_free(label, FALSE);
}

/* Puts the label's classes first, and gives `chance` to those that have none. */
static void choose(GArray *chances, const char *label, float chance)
{
    g_auto(GStrv) names = label_split(label);
    for (char **name = names; *name; name++) {
        size_t k = 0;
        while (k < chances->len && !g_str_equal(g_array_index(chances, chance_t, k).class, *name))
            k++;
        if (k == chances->len)
            g_array_append_vals(chances, &(chance_t){.class = g_strdup(*name), .chance = chance},
                                1);
        g_array_index(chances, chance_t, k).is_chosen = true;
    }
    g_array_sort(chances, compare_chances);
}

static json_t *make_entry(const char *id, const char *label, const GArray *chances)
{
    g_autofree const char **classes = g_new(const char *, chances->len + 1);
    g_autofree float *values = g_new(float, chances->len + 1);
    size_t n = 0;
    for (size_t others = 0; n < chances->len; n++) {
        const chance_t *next = &g_array_index(chances, chance_t, n);
        if (!next->is_chosen && (++others > MOST_KEPT || next->chance < LEAST_KEPT))
            break;
        classes[n] = next->class;
        values[n] = next->chance;
    }
    return suggestion_entry(
        &(suggestion_t){.id = id, .label = label, .n = n, .classes = classes, .chances = values});
}

/* NULL for null too. */
static json_t *member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static int check_keys(json_t *given, err_t *err)
{
    static const char *const keys[] = {"id", "label", "confidence", "probabilities", NULL};
    const char *key;
    json_t *value;
    json_object_foreach (given, key, value)
        if (!g_strv_contains(keys, key))
            return err_set(err, ERR_USAGE,
                           "a suggestion has id, label, confidence and probabilities, not '%.100s'",
                           key);
    if (!params_string(given, "id"))
        return err_set(err, ERR_USAGE, "a suggestion needs an id, as a string");
    if (member(given, "confidence") && !is_chance(member(given, "confidence")))
        return err_set(err, ERR_INPUT, "the confidence is no number from 0 to 1");
    return 0;
}

/* Adds it to `entries`, and its classes to `classes`. */
static int read_suggestion(json_t *given, const char *task, json_t *entries, class_list_t *classes,
                           err_t *err)
{
    bool several = task_type(task_parse(task))->several;
    json_t *named = member(given, "label"), *confidence = member(given, "confidence");
    json_t *probabilities = member(given, "probabilities");
    g_autoptr(GArray) chances = g_array_new(FALSE, FALSE, sizeof(chance_t));
    g_array_set_clear_func(chances, clear_chance);
    if (check_keys(given, err) < 0 ||
        (probabilities && read_probabilities(probabilities, several, chances, err) < 0))
        return -1;
    g_autofree char *label = named           ? label_from_json(named, err)
                             : probabilities ? label_of_chances(chances, several)
                                             : g_strdup("");
    if (!label || (*label && label_admit(label, task, err) < 0))
        return -1;
    if (!*label)
        g_array_set_size(chances, 0);
    /* With several labels, a confidence is about all of them, and no class's chance. */
    if (probabilities || (confidence && !several))
        choose(chances, label, confidence && !several ? (float)json_number_value(confidence) : 1);
    class_list_add(classes, label, json_array_size(entries));
    for (size_t k = 0; k < chances->len; k++)
        class_list_add(classes, g_array_index(chances, chance_t, k).class,
                       json_array_size(entries));
    json_array_append_new(entries, make_entry(params_string(given, "id"), label, chances));
    return 0;
}

static int blame(const json_t *suggestions, size_t i, err_t *err)
{
    const char *id = params_string(json_array_get(suggestions, i), "id");
    return id ? err_prefix(err, "item '%.100s'", id) : err_prefix(err, "suggestion %zu", i + 1);
}

static int read_entries(const call_t *call, const char *task, json_t *entries, err_t *err)
{
    const json_t *given = json_object_get(call->params, "suggestions");
    OWNED(class_list) *classes = class_list_new();
    size_t i = 0;
    for (; i < json_array_size(given); i++)
        if (read_suggestion(json_array_get(given, i), task, entries, classes, err) < 0)
            return blame(given, i, err);
    if (class_list_check(classes, call->store, call->project, &i, err) < 0)
        return err->code == ERR_INPUT ? blame(given, i, err) : -1;
    return 0;
}

json_t *suggest_open(const call_t *call, err_t *err)
{
    const char *source = params_string(call->params, "source");
    bool is_name = *source && strlen(source) <= MAX_SOURCE_BYTES;
    for (const char *at = source; *at; at++)
        is_name &= !g_ascii_iscntrl(*at);
    if (!is_name) {
        err_set(err, ERR_USAGE, "a source's name has 1 to %d bytes, and no control character",
                MAX_SOURCE_BYTES);
        return NULL;
    }
    json_auto_t *listing = store_ask(call->store, "sources", call->project, NULL, err);
    const char *task = params_string(listing, "task");
    if (!listing || params_flag(call->params, "drop") || g_str_equal(task, "classify") ||
        g_str_equal(task, "multilabel"))
        return g_steal_pointer(&listing);
    err_set(err, ERR_CONFLICT, "suggestions are classes, and the task of project '%s' is %s",
            call->project, task);
    return NULL;
}

static json_t *store_all(const call_t *call, const char *task, err_t *err)
{
    json_auto_t *args =
        json_pack("{s:O, s:[]}", "source", json_object_get(call->params, "source"), "entries");
    store_call_t request = {"suggest", call->project, args, .key = call->key};
    if (read_entries(call, task, json_object_get(args, "entries"), err) < 0 ||
        store_check_suggested_ids(&request, call->store, err) < 0)
        return NULL;
    if (params_flag(call->params, "dry_run"))
        return json_pack("{s:i}", "changed", 0);
    return store_suggest(&request, call->store, err);
}

static json_t *drop(const call_t *call, err_t *err)
{
    store_call_t request = {"suggest_drop", call->project, call->params, .key = call->key};
    OWNED(store_reply) *reply = pages_wait(call->store, &request, NULL, err);
    return reply ? json_incref(reply->result) : NULL;
}

static json_t *suggest(call_t *call, err_t *err)
{
    bool drops = params_flag(call->params, "drop");
    if (drops == (json_object_get(call->params, "suggestions") != NULL) ||
        (drops && params_flag(call->params, "dry_run"))) {
        err_set(err, ERR_USAGE, "give either suggestions or drop, and drop without dry_run");
        return NULL;
    }
    json_auto_t *listing = suggest_open(call, err);
    if (!listing)
        return NULL;
    json_t *result = drops ? drop(call, err) : store_all(call, params_string(listing, "task"), err);
    json_object_set(result, "source", json_object_get(call->params, "source"));
    return result;
}

const param_t suggestion_source_param[] = {
    {"source", PARAM_STRING, "NAME", "The model whose suggestions these are", .required = true},
    {0},
};

static const param_t suggest_params[] = {
    {"suggestions", PARAM_ARRAY, "JSON",
     "Of {id, label, confidence, probabilities}. With only an id, the source has no answer",
     .min = 1, .max = SUGGESTIONS_PER_CALL},
    {"dry_run", PARAM_FLAG, NULL, "Only check them"},
    {"drop", PARAM_FLAG, NULL, "Remove the source and all its suggestions"},
    {0},
};

static const param_t suggest_result[] = {
    {"source", PARAM_STRING, .help = "Its name", .required = true},
    {"changed", PARAM_INT, .help = "Suggestions that are new, different or dropped",
     .required = true},
    {"items", PARAM_INT, .help = "Different texts for which the source has one now"},
    {0},
};

const operation_t suggest_operation = {
    .name = "suggest",
    .summary = "Store another model's labels or probabilities, which are never votes",
    .params = {project_param, suggestion_source_param, suggest_params},
    .result = suggest_result,
    .work = suggest,
};
