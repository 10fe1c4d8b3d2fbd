/* Creating a project, and showing and changing its settings. */
#include "cartography/learn/targets.h"
#include "proto/message.h"
#include "sampler/service/operations/lists.h"
#include "sampler/service/operations/round_options.h"
#include "sampler/store/classes.h"
#include "sampler/store/label_rules.h"
#include "sampler/store/pages.h"
#include "workers/models/feature_choice.h"

enum {
    MAX_GUIDELINES = 256 << 10,
    MAX_DESCRIPTION = 2000, /* bytes */
};

const param_t setting_params[] = {
    {"task", PARAM_STRING, "TASK", "What a label is; at first classify", .choices = TASK_CHOICES},
    {"classes", PARAM_STRINGS, "A,B", "The classes, in the order that annotators see",
     .max = TARGETS_MAX_WIDTH},
    {"closed", PARAM_FLAG, NULL, "Refuse labels that bring a new class"},
    {"guidelines", PARAM_STRING, "TEXT", "Instructions for annotators"},
    {"overlap", PARAM_INT, "N", "How many different people label each item; at first 1", .min = 1,
     .max = 100},
    {"consensus", PARAM_STRING, "RULE", "How votes become a label; at first majority",
     .choices = "majority|dawid-skene"},
    {"retrain_every", PARAM_INT, "N",
     "Queue a round after this many labels that answer a lease, or 0 for never; at first 1",
     .max = 1e9},
    {"lease_ttl", PARAM_REAL, "SECONDS", "How long a lease lasts; at first 600", .min = 0.001,
     .max = 31 * 86400},
    {"goal", PARAM_STRING, "GOAL",
     "When labeling is done: accuracy=SHARE, recall=SHARE with --target, or none"},
    {"likeliest", PARAM_STRING, "on|off", "Whether `next` shows the likeliest classes; at first on",
     .choices = "on|off"},
    {"require_lease", PARAM_STRING, "on|off",
     "Whether labels and skips are refused unless `next` gave the item; at first off",
     .choices = "on|off"},
    {"show_metadata", PARAM_STRINGS, "KEY,...",
     "Metadata that annotators see with an item; empty for none", .max = 32},
    {0},
};

static const param_t descriptions_param[] = {
    {"descriptions", PARAM_OBJECT, "JSON", "From the name of a class to what it means"},
    {0},
};

const param_t unset_param[] = {
    {"unset", PARAM_STRINGS, "OPTION",
     "Give an option of rounds its default again, or remove the encoder; may be repeated",
     .max = ROUND_OPTIONS_MAX},
    {0},
};

static const param_t own_result[] = {
    {"project", PARAM_STRING, .help = "Its name", .required = true},
    {"task", PARAM_STRING, .help = "What a label is", .required = true},
    {"classes", PARAM_STRINGS, .help = "Those declared, then others in use", .required = true},
    {"closed", PARAM_FLAG, .help = "Whether new classes are refused", .required = true},
    {"guidelines", PARAM_STRING, .help = "Instructions for annotators", .required = true},
    {"overlap", PARAM_INT, .help = "People who label each item", .required = true},
    {"consensus", PARAM_STRING, .help = "How votes become a label", .required = true},
    {"retrain_every", PARAM_INT, .help = "Answered leases between rounds", .required = true},
    {"lease_ttl", PARAM_REAL, .help = "Seconds that a lease lasts", .required = true},
    {"goal", PARAM_STRING, .help = "When labeling is done"},
    {"likeliest", PARAM_STRING, .help = "Whether `next` shows the likeliest classes: on or off"},
    {"require_lease", PARAM_STRING, .help = "Whether labels need a lease: on or off"},
    {"show_metadata", PARAM_STRINGS, .help = "Metadata that annotators see with an item"},
    {"descriptions", PARAM_OBJECT, .help = "From the name of a class to what it means"},
    NOTICE_RESULT,
    {0},
};

/* The project's own settings, and for an admin the options of its rounds. */
static param_t settings_result[G_N_ELEMENTS(own_result) + ROUND_OPTIONS_MAX];

__attribute__((constructor)) static void fill_settings_result(void)
{
    memcpy(settings_result, own_result, sizeof own_result);
    round_options_describe(settings_result + G_N_ELEMENTS(own_result) - 1);
}

int check_guidelines(const json_t *params, err_t *err)
{
    if (json_string_length(json_object_get(params, "guidelines")) <= MAX_GUIDELINES)
        return 0;
    return err_set(err, ERR_LIMIT, "guidelines may have at most %d KB", MAX_GUIDELINES >> 10);
}

/* From the pages that Lua gave. Returns a new reference. */
static json_t *finish_settings(json_t *result)
{
    json_decref(classes_arrange(result));
    json_t *options = json_object_get(result, "options");
    if (options) {
        json_object_update_missing_new(options, round_options_defaults());
        json_object_update_missing(result, options);
        json_object_del(result, "options");
    }
    return json_incref(result);
}

static void on_shown(void *call, store_reply_t *reply, const err_t *failure)
{
    if (reply)
        call_reply(call, finish_settings(reply->result));
    else
        call_fail(call, failure);
}

/* Keywords or a target would tell annotators which answer is hoped for. */
static void show_project(call_t *call)
{
    json_auto_t *args = json_pack("{s:b}", "with_options", call->caller.role == ROLE_ADMIN);
    pages_start(call->store, &(store_call_t){"project_show", call->project, args}, NULL, on_shown,
                call);
}

static int check_classes(const json_t *classes, err_t *err)
{
    for (size_t i = 0; i < json_array_size(classes); i++)
        if (class_name_admit(json_string_value(json_array_get(classes, i)), err) < 0)
            return -1;
    return 0;
}

static int check_descriptions(json_t *descriptions, err_t *err)
{
    if (json_object_size(descriptions) > TARGETS_MAX_WIDTH)
        return err_set(err, ERR_LIMIT, "a project holds at most %d classes", TARGETS_MAX_WIDTH);
    const char *name;
    json_t *text;
    json_object_foreach (descriptions, name, text) {
        if (!json_is_string(text))
            return err_set(err, ERR_USAGE, "the description of '%.100s' must be text", name);
        if (json_string_length(text) > MAX_DESCRIPTION)
            return err_set(err, ERR_LIMIT, "the description of '%.100s' has more than %d bytes",
                           name, MAX_DESCRIPTION);
    }
    return 0;
}

/* Takes "top-up" as well as "top_up". */
static int check_unset(json_t *params, err_t *err)
{
    json_t *names = json_object_get(params, "unset");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *typed = json_string_value(json_array_get(names, i));
        g_autofree char *name = g_strdelimit(g_strdup(typed), "-", '_');
        if (!params_find((const param_t *[]){round_option_params, NULL}, name))
            return err_set(err, ERR_USAGE,
                           "unset takes an option of rounds, such as encoder, not \"%.100s\"",
                           typed);
        if (json_object_get(params, name))
            return err_set(err, ERR_USAGE, "%s is both set and unset", typed);
        json_array_set_new(names, i, json_string(name));
    }
    return 0;
}

/* Moves the options of rounds into the one parameter that options.lua reads. */
static void gather_options(json_t *params, const json_t *options)
{
    for (const param_t *param = round_option_params; param->name; param++)
        json_object_del(params, param->name);
    if (json_object_size(options) == 0 && !json_object_get(params, "unset"))
        return;
    g_autofree char *text = json_dumps(options, JSON_COMPACT | JSON_SORT_KEYS);
    json_object_set_new(params, "options", json_string(text));
}

/* Features that the pool cannot give would fail every automatic round, where nobody looks. */
static int check_layer(const json_t *stored, const char *layer, const json_t *changes,
                       const json_t *unset, err_t *err)
{
    json_auto_t *all = round_options_merge(json_object_get(stored, layer), changes, unset, err);
    if (!all)
        return -1;
    bool names_encoder = params_string(changes, "encoder") && params_string(all, "encoder");
    if (!names_encoder && !params_string(changes, "features"))
        return 0;
    return feature_choose(all, !params_flag(stored, "lacks_vectors"),
                          params_flag(stored, "sparse_pairs"), &(feature_choice_t){0}, err);
}

/* `stored` is what the store's function "options" gives, or NULL for a new project. */
static int check_settings(json_t *params, const json_t *stored, err_t *err)
{
    if (check_guidelines(params, err) < 0 || check_unset(params, err) < 0 ||
        check_classes(json_object_get(params, "classes"), err) < 0 ||
        check_descriptions(json_object_get(params, "descriptions"), err) < 0)
        return -1;
    json_auto_t *options = params_pick(round_option_params, params);
    const json_t *unset = json_object_get(params, "unset");
    if (check_layer(stored, "chosen", options, unset, err) < 0 ||
        check_layer(stored, "current", options, unset, err) < 0)
        return -1;
    gather_options(params, options);
    return 0;
}

static json_t *configure(call_t *call, const json_t *stored, const GPtrArray *present, err_t *err)
{
    if (check_settings(call->params, stored, err) < 0)
        return NULL;
    json_object_set_new(call->params, "with_options", json_true());
    store_call_t request = {call->operation->name, call->project, call->params, present, call->key};
    OWNED(store_reply) *reply = pages_wait(call->store, &request, NULL, err);
    return reply ? finish_settings(reply->result) : NULL;
}

static json_t *create_project(call_t *call, err_t *err)
{
    return configure(call, NULL, NULL, err);
}

/* They go as blobs, which a retry need not repeat exactly. */
static int add_present_classes(const call_t *call, GPtrArray *blobs, err_t *err)
{
    json_auto_t *result = pages_ask(call->store, "classes", call->project, NULL, err);
    if (!result)
        return -1;
    json_decref(classes_arrange(result));
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(result, "classes"), i, name)
        g_ptr_array_add(blobs, g_bytes_new(json_string_value(name), json_string_length(name)));
    return 0;
}

static json_t *set_project(call_t *call, err_t *err)
{
    json_auto_t *stored = store_ask(call->store, "options", call->project, NULL, err);
    g_autoptr(GPtrArray) present = frames_new();
    bool closes_as_it_is =
        params_flag(call->params, "closed") && !json_object_get(call->params, "classes");
    if (!stored || (closes_as_it_is && add_present_classes(call, present, err) < 0))
        return NULL;
    return configure(call, stored, present, err);
}

const operation_t project_create_operation = {
    .name = "project_create",
    .summary = "Create an empty project",
    .params = {project_param, setting_params, descriptions_param, round_option_params},
    .result = settings_result,
    .work = create_project,
};

const operation_t project_set_operation = {
    .name = "project_set",
    .summary = "Change the given settings of a project",
    .params = {project_param, setting_params, descriptions_param, round_option_params, unset_param},
    .result = settings_result,
    .work = set_project,
};

const operation_t project_show_operation = {
    .name = "project_show",
    .summary = "Give a project's settings, classes and guidelines",
    .params = {project_param},
    .result = settings_result,
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .start = show_project,
};
