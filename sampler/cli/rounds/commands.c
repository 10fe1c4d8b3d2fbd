/* `cartal round`, and the commands that list, show, wait for and cancel rounds. */
#include "sampler/cli/projects/commands.h"
#include "cartography/round/spec.h"
#include "sampler/cli/sampling/batch_output.h"
#include "sampler/console/connection.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/report/barren.h"
#include "sampler/scheduler/operations/lists.h"
#include "sampler/server/operations.h"
#include "sampler/service/operations/round_options.h"
#include "workers/jobs/round_frames.h"

#include <stdio.h>

enum {
    QUEUED_POLLS_BEFORE_NOTE = 10
};

/* The project, and the round where the second operand names one. */
static json_t *which_round(const args_t *args, err_t *err)
{
    json_auto_t *params = connection_project_params(args, NULL);
    param_t number = {"round", PARAM_INT};
    if (args->n_operands > 1 &&
        params_add_text(params, &number, args->operands[1], "ROUND", err) < 0)
        return NULL;
    return g_steal_pointer(&params);
}

static void explain_queue(client_t *client)
{
    json_auto_t *result = client_call(client, "workers", NULL, &(err_t){0});
    g_autofree char *workers = result ? json_dumps(result, 0) : NULL;
    if (workers && !strstr(workers, "\"" ROUND_JOBS_TAG "\""))
        terminal_note("the round waits for a worker of this release: start one with `cartal worker "
                      "--connect ENDPOINT`");
}

/* Sets the round in `which`. */
static json_t *await_end(client_t *client, json_t *which, err_t *err)
{
    for (int queued = 0;;) {
        json_t *params = json_copy(which);
        json_object_set_new(params, "timeout", json_real(0.1));
        json_auto_t *round = client_call(client, "round_wait", params, err);
        json_object_set(which, "round", json_object_get(round, "round"));
        if (!round || json_object_get(round, "finished_at"))
            return g_steal_pointer(&round);
        const json_t *progress = json_object_get(round, "progress");
        if (progress)
            progress_report(&terminal_progress, params_string(progress, "stage"),
                            (size_t)params_int(progress, "done"),
                            (size_t)MAX(params_int(progress, "total"), 1));
        else if (++queued == QUEUED_POLLS_BEFORE_NOTE)
            explain_queue(client);
    }
}

static int fetch_other_picks(client_t *client, json_t *which, json_t *round, err_t *err)
{
    json_t *picks = json_object_get(round, "picks");
    while ((int64_t)json_array_size(picks) < params_int(round, "picked")) {
        json_object_set(which, "round", json_object_get(round, "round"));
        json_object_set_new(which, "offset", json_integer((json_int_t)json_array_size(picks)));
        json_auto_t *page = client_call(client, "round_show", json_copy(which), err);
        if (!page)
            return -1;
        json_array_extend(picks, json_object_get(page, "picks"));
    }
    return 0;
}

/* Those that were typed here, and have no effect on the strategy that the round was given. */
static void note_idle_options(const args_t *args, const json_t *of_round)
{
    round_spec_t spec = round_spec_defaults();
    params_bind(round_params, args->options, &spec);
    spec.strategy = params_string(of_round, "strategy");
    OWNED(strings) *notes =
        round_spec_check(&spec, &(err_t){0}) == 0 ? round_spec_notes(&spec) : strings_new();
    progress_notes(&terminal_progress, notes);
}

static int wait_and_show(const args_t *args, client_t *client, json_t *which, err_t *err)
{
    json_auto_t *round = await_end(client, which, err);
    if (!round)
        return -1;
    int number = (int)params_int(round, "round");
    if (g_str_equal(params_string(round, "state"), "canceled"))
        return err_set(err, ERR_CANCELED, "round %d was canceled", number);
    if (json_object_get(round, "error")) {
        message_error_parse(json_object_get(round, "error"), err);
        return err_prefix(err, "round %d failed", number);
    }
    note_idle_options(args, json_object_get(round, "options"));
    if (params_string(round, "note"))
        terminal_note("%s", params_string(round, "note"));
    if (fetch_other_picks(client, which, round, err) < 0)
        return -1;
    json_auto_t *status = client_call(client, "status", connection_project_params(args, NULL), err);
    if (!status)
        return -1;
    OWNED(strings) *classes = params_strings(status, "classes");
    shown_batch_t batch = {.options = json_object_get(round, "options"),
                           .picks = json_object_get(round, "picks"),
                           .fallback = params_string(round, "fallback"),
                           .barren = json_object_get(round, "barren"),
                           .task = task_parse(params_string(status, "task")),
                           .classes = classes};
    return batch_output_show(args, &batch, err);
}

static int run_round(const args_t *args, err_t *err)
{
    bool wait = !params_flag(args->options, "no_wait");
    if (!wait && params_string(args->options, "output"))
        return err_set(err, ERR_USAGE,
                       "--no-wait has no batch to write: give --output to `cartal rounds wait`");
    OWNED(client) *client = batch_output_check(args, err) == 0 ? connection_open(args, err) : NULL;
    if (!client)
        return -1;
    json_t *params = connection_project_params(args, NULL);
    json_object_update_new(params, given_round_options(args));
    json_auto_t *which = client_call(client, "round_start", params, err);
    if (!which)
        return -1;
    json_object_update_new(which, connection_project_params(args, NULL));
    if (wait)
        return wait_and_show(args, client, which, err);
    table_print_record(args->json, which);
    return 0;
}

static const command_t round_command = {
    .name = "round",
    .operands = "PROJECT",
    .summary = "Train on a project's labels, rank its pool and show the batch",
    .details =
        "It picks what `cartal sample` would from the same data. `cartal next` then serves "
        "from this ranking, and the rounds that new labels start keep these options. An "
        "option that is left out is as `cartal project set` gave it, or else has its "
        "default. An encoder stays until it is changed; --encoder " NO_ENCODER " removes it.",
    .example = "cartal round reviews -n 50\ncartal round reviews --where venue=ICLR --no-wait",
    .options = {round_option_params, batch_output_params,
                (const param_t[]){
                    {"no_wait", PARAM_FLAG, NULL, "Queue the round and print its number"}, {0}},
                connection_params},
    .run = run_round,
};

static int run_wait(const args_t *args, err_t *err)
{
    json_auto_t *which = which_round(args, err);
    OWNED(client) *client = which ? connection_open(args, err) : NULL;
    return client ? wait_and_show(args, client, which, err) : -1;
}

static const command_t wait_command = {
    .name = "rounds wait",
    .operands = "PROJECT [ROUND]",
    .summary = "Wait for a round, by default the last, and show its batch",
    .example = "cartal rounds wait reviews 3 -o batch.csv",
    .options = {batch_output_params, connection_params},
    .run = run_wait,
};

static json_t *row_for_people(json_t *round)
{
    json_t *row = json_copy(round);
    json_t *remark = json_object_get(json_object_get(round, "error"), "message");
    remark = remark ? remark : json_object_get(json_object_get(round, "progress"), "stage");
    json_object_set(row, "remark", remark ? remark : json_object_get(round, "fallback"));
    json_object_set(row, "seed", json_object_get(json_object_get(round, "options"), "seed"));
    json_object_set(row, "seconds", json_object_get(json_object_get(round, "seconds"), "total"));
    return row;
}

static int run_list(const args_t *args, err_t *err)
{
    json_auto_t *result =
        connection_call(args, "rounds", connection_project_params(args, round_list_params), err);
    if (!result)
        return -1;
    OWNED(table) *table =
        table_new(args->json, "round state queued_at strategy seed labeled picked seconds remark");
    size_t i;
    json_t *round;
    json_array_foreach (json_object_get(result, "rounds"), i, round)
        table_add(table, args->json ? json_incref(round) : row_for_people(round));
    return 0;
}

static const command_t list_command = {
    .name = "rounds",
    .operands = "PROJECT",
    .summary = "List a project's latest rounds",
    .details = "`cartal rounds show`, `wait` and `cancel` deal with one of them.",
    .example = "cartal rounds reviews",
    .options = {round_list_params, connection_params},
    .run = run_list,
};

/* Gives each entry of a nested object a line of its own. */
static json_t *flatten(json_t *round)
{
    json_t *lines = json_object(), *value, *inner;
    const char *key, *inner_key;
    json_object_foreach (round, key, value) {
        if (!json_is_object(value) && !json_is_array(value))
            json_object_set(lines, key, value);
        json_object_foreach (value, inner_key, inner) {
            g_autofree char *name = g_strconcat(key, ".", inner_key, NULL);
            json_object_set(lines, name, inner);
        }
    }
    return lines;
}

static int run_show(const args_t *args, err_t *err)
{
    json_auto_t *which = which_round(args, err);
    OWNED(client) *client = which ? connection_open(args, err) : NULL;
    json_auto_t *shown = client ? client_call(client, "round_show", json_copy(which), err) : NULL;
    if (!shown || fetch_other_picks(client, which, shown, err) < 0)
        return -1;
    json_auto_t *round = params_pick(operation_find("round_show")->result, shown);
    json_auto_t *record = args->json ? json_incref(round) : flatten(round);
    table_print_record(args->json, record);
    if (!args->json)
        barren_note(json_object_get(round, "barren"), &terminal_progress);
    if (!args->json && params_int(round, "picked") > 0) {
        putchar('\n');
        table_print(false, "rank id score top_up text", json_object_get(round, "picks"));
    }
    return 0;
}

static const command_t show_command = {
    .name = "rounds show",
    .operands = "PROJECT [ROUND]",
    .summary = "Show a round's state, options, timings and picks",
    .example = "cartal rounds show reviews 3",
    .options = {connection_params},
    .run = run_show,
};

static int run_cancel(const args_t *args, err_t *err)
{
    json_t *which = which_round(args, err);
    json_auto_t *round = which ? connection_call(args, "round_cancel", which, err) : NULL;
    if (!round)
        return -1;
    json_auto_t *record = json_pack("{s:O, s:O}", "round", json_object_get(round, "round"), "state",
                                    json_object_get(round, "state"));
    table_print_record(args->json, record);
    return 0;
}

static const command_t cancel_command = {
    .name = "rounds cancel",
    .operands = "PROJECT [ROUND]",
    .summary = "Cancel a queued or running round, by default the last",
    .example = "cartal rounds cancel reviews 3",
    .options = {connection_params},
    .run = run_cancel,
};

const command_group_t round_commands = {
    "Rounds", (const command_t *const[]){&round_command, &list_command, &show_command,
                                         &wait_command, &cancel_command, NULL}};
