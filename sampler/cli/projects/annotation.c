/* cartal next, skip, undo and the like: what an annotator does. */
#include "sampler/cli/projects/commands.h"
#include "sampler/cli/projects/people.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/service/operations/lists.h"
#include "sampler/service/operations/people.h"

#include <math.h>

/* The operands after the project are ids. */
static json_t *params_of(const args_t *args)
{
    json_t *params = connection_project_params(args, call_annotator_option);
    json_object_update_new(params, params_pick(ttl_param, args->options));
    if (args->n_operands > 1)
        json_object_set_new(params, "ids", json_array());
    for (size_t i = 1; i < args->n_operands; i++) {
        g_autofree char *id = g_utf8_make_valid(args->operands[i], -1);
        json_array_append_new(json_object_get(params, "ids"), json_string(id));
    }
    return params;
}

static int check_annotator(const args_t *args, err_t *err)
{
    if (params_string(args->options, "annotator") || params_string(args->options, "token"))
        return 0;
    return err_set(err, ERR_USAGE, "--annotator is required");
}

static void explain_no_items(const json_t *result)
{
    if (params_flag(result, "excluded"))
        terminal_note("this annotator is excluded from the project, and gets no more items");
    else if (params_int(result, "max_leases"))
        terminal_note("this server lets an annotator hold %" G_GINT64_FORMAT
                      " items at once; label, skip or release some first",
                      params_int(result, "max_leases"));
    else if (params_int(result, "test_left"))
        terminal_note("more items come after the qualification test; --resume gives its open "
                      "questions again");
    else if (g_strcmp0(params_string(result, "status"), "leased") == 0)
        terminal_note("all that is left is leased; try again in %.0f s",
                      ceil(params_real(result, "retry_after")));
    else if (params_flag(result, "goal_met"))
        terminal_note("the project's goal is met, so no more labels are needed");
    else
        terminal_note("the pool is exhausted: nothing is left for this annotator");
}

/* One reply holds only so many items and bytes. */
static int run_next(const args_t *args, err_t *err)
{
    OWNED(client) *client = check_annotator(args, err) < 0 ? NULL : connection_open(args, err);
    if (!client)
        return -1;
    OWNED(table) *table = table_new(args->json, "id text");
    for (int64_t got = 0, n = params_int(args->options, "number"); got < n;) {
        json_t *params = params_of(args);
        json_object_update_new(
            params, json_pack("{s:I, s:b}", "n", (json_int_t)MIN(n - got, LABELS_PER_CALL),
                              "resume", got == 0 && params_flag(args->options, "resume")));
        json_auto_t *result = client_call(client, "next", params, err);
        if (!result)
            return -1;
        const json_t *items = json_object_get(result, "items");
        if (json_array_size(items) == 0) {
            if (got == 0 || params_int(result, "max_leases") || params_int(result, "test_left"))
                explain_no_items(result);
            break;
        }
        for (size_t i = 0; i < json_array_size(items); i++, got++) {
            const json_t *item = json_array_get(items, i);
            table_add(table, json_pack("{s:O?, s:O?}", "id", json_object_get(item, "id"), "text",
                                       json_object_get(item, "text")));
        }
    }
    return 0;
}

static const param_t next_options[] = {
    {"number", PARAM_INT, "N", "How many items at most", "1", .min = 1, .max = 10000,
     .letter = 'n'},
    {"resume", PARAM_FLAG, NULL, "Start with the items that the annotator holds already"},
    {0},
};

static const command_t next_command = {
    .name = "next",
    .operands = "PROJECT",
    .summary = "Lease the next items to an annotator",
    .details = "They come from the latest ranking, or in a scattered order before the first round. "
               "It never waits for training.",
    .example = "cartal next reviews -n 10 --annotator ana --ttl 900",
    .options = {next_options, call_annotator_option, ttl_param, connection_params},
    .run = run_next,
};

/* The command is named after its operation. */
#define FORWARD(op)                                                                               \
    static int run_##op(const args_t *args, err_t *err)                                           \
    {                                                                                             \
        return check_annotator(args, err) < 0 ? -1 : print_call(args, #op, params_of(args), err); \
    }

FORWARD(skip)
FORWARD(retract)
FORWARD(undo)
FORWARD(renew)

static int run_release(const args_t *args, err_t *err)
{
    if (!params_flag(args->options, "everyone"))
        return check_annotator(args, err) < 0 ? -1
                                              : print_call(args, "release", params_of(args), err);
    const char *annotator = params_string(args->options, "annotator");
    if (annotator && g_strcmp0(annotator, getenv("CARTAL_ANNOTATOR")) != 0)
        return err_set(err, ERR_USAGE, "give --annotator or --everyone, not both");
    json_t *params = params_of(args);
    json_object_del(params, "annotator");
    return print_call(args, "release_everyone", params, err);
}

static int run_second_opinion(const args_t *args, err_t *err)
{
    return print_call(args, "second_opinion", params_of(args), err);
}

static const command_t skip_command = {
    .name = "skip",
    .operands = "PROJECT ID...",
    .summary = "Pass items on to other annotators",
    .example = "cartal skip reviews r17 --annotator ana",
    .options = {call_annotator_option, connection_params},
    .run = run_skip,
};

static const command_t retract_command = {
    .name = "retract",
    .operands = "PROJECT ID...",
    .summary = "Withdraw an annotator's labels",
    .details =
        "An admin withdraws labels that came with the items with --annotator " IMPORT_NAME ".",
    .example = "cartal retract reviews r17 --annotator ana",
    .options = {call_annotator_option, connection_params},
    .run = run_retract,
};

static const command_t undo_command = {
    .name = "undo",
    .operands = "PROJECT",
    .summary = "Take back an annotator's latest label, skip or retraction",
    .details = "Each call goes one step further back. The history keeps every step.",
    .example = "cartal undo reviews --annotator ana",
    .options = {call_annotator_option, connection_params},
    .run = run_undo,
};

static const command_t renew_command = {
    .name = "renew",
    .operands = "PROJECT [ID...]",
    .summary = "Extend an annotator's leases",
    .details = "Without ids, it extends all that the annotator holds.",
    .example = "cartal renew reviews --annotator ana --ttl 3600",
    .options = {call_annotator_option, ttl_param, connection_params},
    .run = run_renew,
};

static int run_flag(const args_t *args, err_t *err)
{
    if (check_annotator(args, err) < 0)
        return -1;
    json_t *params = connection_project_params(args, call_annotator_option);
    json_object_update_new(params, params_pick(flag_params, args->options));
    g_autofree char *id = g_utf8_make_valid(args->operands[1], -1);
    json_object_set_new(params, "id", json_string(id));
    return print_call(args, "flag", params, err);
}

static const command_t flag_command = {
    .name = "flag",
    .operands = "PROJECT ID",
    .summary = "Flag an item for the owner, with a comment",
    .details = "A flag neither labels nor skips the item. `cartal flags` lists them.",
    .example = "cartal flag reviews r17 --comment 'The text is cut off' --annotator ana",
    .options = {flag_params, call_annotator_option, connection_params},
    .run = run_flag,
};

static const param_t everyone_option[] = {
    {"everyone", PARAM_FLAG, NULL, "Whoever holds them; for admins only"},
    {0},
};

static const command_t release_command = {
    .name = "release",
    .operands = "PROJECT [ID...]",
    .summary = "Give leased items back unanswered",
    .details = "Without ids, it releases all that the annotator holds.",
    .example = "cartal release reviews --annotator ana\ncartal release reviews --everyone",
    .options = {call_annotator_option, everyone_option, connection_params},
    .run = run_release,
};

static const command_t second_opinion_command = {
    .name = "second-opinion",
    .operands = "PROJECT ID...",
    .summary = "Have labeled items served once more, to somebody new",
    .example = "cartal second-opinion reviews r17 r52",
    .options = {connection_params},
    .run = run_second_opinion,
};

const command_group_t annotation_commands = {
    "Annotation",
    (const command_t *const[]){&next_command, &label_command, &skip_command, &undo_command,
                               &retract_command, &flag_command, &renew_command, &release_command,
                               &second_opinion_command, &history_command, &votes_command,
                               &conflicts_command, &agreement_command, &flags_command,
                               &annotators_command, &questions_command, NULL},
};
