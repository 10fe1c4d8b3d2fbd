#include "sampler/scheduler/operations/lists.h"

#include "cartography/round/round.h"
#include "sampler/report/barren.h"
#include "sampler/scheduler/scheduler.h"
#include "sampler/service/operations/round_options.h"

static const param_t round_param[] = {
    {"round", PARAM_INT, "N", "The round; by default the last one queued", .min = 1,
     .max = G_MAXINT32},
    {0},
};

static const param_t round_record[] = {
    {"round", PARAM_INT, .help = "Its number, from 1", .required = true},
    {"state", PARAM_STRING, .help = "Where it stands", .required = true,
     .choices = "queued|running|done|failed|canceled"},
    {"automatic", PARAM_FLAG, .help = "Whether new labels started it", .required = true},
    {"attempts", PARAM_INT, .help = "How often a server has taken it up", .required = true},
    {"queued_at", PARAM_STRING, .help = "When it was asked for", .required = true},
    {"started_at", PARAM_STRING, .help = "When its last attempt began"},
    {"finished_at", PARAM_STRING, .help = "When it ended, in whichever way"},
    {"options", PARAM_OBJECT, .help = "Those of round_start, with the seed and all defaults"},
    {"progress", PARAM_OBJECT, .help = "While it runs: stage, done and total"},
    {"error", PARAM_OBJECT, .help = "Why it failed, or why it is queued again: code and message"},
    {"strategy", PARAM_STRING, .help = "The strategy that ran"},
    {"fallback", PARAM_STRING, .help = "What stood in for the strategy asked for, and why"},
    {"task", PARAM_STRING, .help = "The project's task at the time"},
    {"features", PARAM_STRING, .help = "What its model saw", .choices = "ngrams|vectors|both"},
    {"note", PARAM_STRING,
     .help = "Why those are not the features asked for, or that the pool was sampled"},
    {"labeled", PARAM_INT, .help = "Different texts that it trained on"},
    {"eligible", PARAM_INT, .help = "Different texts that it could pick"},
    {"picked", PARAM_INT, .help = "The size of its batch"},
    {"ranked", PARAM_INT, .help = "The length of its ranking"},
    {"exhausted", PARAM_FLAG, .help = "Whether nothing was left to pick"},
    {"barren", PARAM_ARRAY, .help = BARREN_HELP},
    {"seconds", PARAM_OBJECT, .help = "Spent on prepare, fit, scan and select, and in total"},
    {"picks", PARAM_ARRAY, .help = "A page of the batch: rank, id, text, score and top_up"},
    {0},
};

static void on_changed(void *context, store_reply_t *reply, const err_t *failure)
{
    call_t *call = context;
    scheduler_t *scheduler = scheduler_of(call);
    if (reply)
        call_reply(call, json_incref(reply->result));
    else
        call_fail(call, failure);
    scheduler_kick(scheduler);
}

static void queue_round(call_t *call, const json_t *given)
{
    json_auto_t *defaults = round_options_defaults();
    g_autofree char *given_text = json_dumps(given, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *defaults_text = json_dumps(defaults, JSON_COMPACT | JSON_SORT_KEYS);
    json_auto_t *args =
        json_pack("{s:s, s:s, s:b}", "options", given_text, "defaults", defaults_text,
                  "keep_options", params_flag(call->params, "keep_options"));
    store_start(call->store, &(store_call_t){"round_start", call->project, args, NULL, call->key},
                on_changed, call);
}

static void on_options(void *context, store_reply_t *reply, const err_t *failure)
{
    call_t *call = context;
    if (!reply) {
        call_fail(call, failure);
        return;
    }
    const char *layer = params_flag(call->params, "keep_options") ? "current" : "chosen";
    json_auto_t *given = params_pick(round_option_params, call->params);
    err_t err;
    json_auto_t *all =
        round_options_merge(json_object_get(reply->result, layer), given, NULL, &err);
    if (all)
        queue_round(call, given);
    else
        call_fail(call, &err);
}

static void start_round(call_t *call)
{
    store_start(call->store, &(store_call_t){"options", call->project}, on_options, call);
}

static const param_t keep_param[] = {
    {"keep_options", PARAM_FLAG, NULL,
     "Start from all options that project_show gives, and not only from those that were set"},
    {0},
};

static const operation_t round_start = {
    .name = "round_start",
    .summary = "Queue a round, whose options later automatic rounds then keep",
    .params = {project_param, round_option_params, keep_param},
    .result = (const param_t[]){{"round", PARAM_INT, .help = "Its number", .required = true}, {0}},
    .start = start_round,
};

static const operation_t round_show = {
    .name = "round_show",
    .summary = "Describe a round, with up to 1,000 of its picks",
    .params = {project_param, round_param,
               (const param_t[]){{"offset", PARAM_INT, "N", "Picks to skip", "0", .max = 1e9},
                                 {0}}},
    .result = round_record,
    .read_only = true,
    .function = "round_show",
};

static void await_round(call_t *call)
{
    scheduler_await_round(scheduler_of(call), call);
}

static const operation_t round_wait = {
    .name = "round_wait",
    .summary = "As round_show, once the round has ended or the timeout has passed",
    .params = {project_param, round_param,
               (const param_t[]){
                   {"timeout", PARAM_REAL, "SECONDS", "The longest wait", "20", .max = 60}, {0}}},
    .result = round_record,
    .read_only = true,
    .start = await_round,
};

static void cancel_round(call_t *call)
{
    store_start(call->store,
                &(store_call_t){"round_cancel", call->project, call->params, NULL, call->key},
                on_changed, call);
}

static const operation_t round_cancel = {
    .name = "round_cancel",
    .summary = "Cancel a queued or running round",
    .params = {project_param, round_param},
    .result = round_record,
    .start = cancel_round,
};

const param_t round_list_params[] = {
    {"limit", PARAM_INT, "N", "How many of the latest rounds", "50", .min = 1, .max = 1000},
    {"before", PARAM_INT, "ROUND", "Only rounds before this one", .min = 1, .max = G_MAXINT32},
    {0},
};

static const operation_t rounds = {
    .name = "rounds",
    .summary = "List a project's latest rounds, oldest first",
    .params = {project_param, round_list_params},
    .result =
        (const param_t[]){
            {"rounds", PARAM_ARRAY, .help = "As round_show, without picks", .required = true}, {0}},
    .read_only = true,
    .function = "rounds",
};

static void list_strategies(call_t *call)
{
    json_t *list = json_array();
    for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
        json_array_append_new(list, json_pack("{s:s, s:s}", "name", (*strategy)->name, "summary",
                                              (*strategy)->summary));
    call_reply(call, json_pack("{s:o}", "strategies", list));
}

static const operation_t strategy_list = {
    .name = "strategies",
    .summary = "List the ways to pick",
    .result = (const param_t[]){{"strategies", PARAM_ARRAY, .help = "Each one's name and summary",
                                 .required = true},
                                {0}},
    .roles = ROLE_ANNOTATOR,
    .read_only = true,
    .start = list_strategies,
};

const operation_t *const round_operations[] = {
    &round_start, &round_show,          &round_wait,    &round_cancel,
    &rounds,      &round_map_operation, &strategy_list, NULL,
};
