/* cartal edits, and what the commands that edit share. */
#include "sampler/cli/editing/commands.h"

#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/editing/edit_call.h"
#include "sampler/editing/lists.h"

enum {
    TIMED_OUT_SECONDS = 100 /* a little under the client's limit for one call */
};

json_t *operands_from(const args_t *args, size_t first)
{
    json_t *list = json_array();
    for (size_t i = first; i < args->n_operands; i++) {
        g_autofree char *operand = g_utf8_make_valid(args->operands[i], -1);
        json_array_append_new(list, json_string(operand));
    }
    return list;
}

/* A call with the same key waits for the same edit. */
static message_t *await_edit(client_t *client, const char *op, json_t *params, GPtrArray *frames,
                             err_t *err)
{
    g_autofree char *key = g_uuid_string_random();
    for (;;) {
        int64_t start = g_get_monotonic_time();
        message_t *reply = client_request(client, op, json_incref(params), frames, key, err);
        if (reply || err->code != ERR_UNAVAILABLE ||
            g_get_monotonic_time() - start < TIMED_OUT_SECONDS * G_TIME_SPAN_SECOND)
            return reply;
    }
}

int print_edit(const args_t *args, const char *op, json_t *params, GPtrArray *frames, err_t *err)
{
    json_auto_t *owned = params;
    OWNED(client) *client = connection_open(args, err);
    OWNED(message) *reply = client ? await_edit(client, op, owned, frames, err) : NULL;
    if (!reply)
        return -1;
    json_auto_t *result = params_pick(edit_result, message_result(reply));
    if (params_string(result, "notice"))
        terminal_note("%s", params_string(result, "notice"));
    if (!args->json)
        json_object_del(result, "notice");
    table_print_record(args->json, result);
    return 0;
}

static int run_edits(const args_t *args, err_t *err)
{
    json_auto_t *result =
        connection_call(args, "edits", connection_project_params(args, NULL), err);
    if (result)
        table_print(args->json, "edit time changed undone summary",
                    json_object_get(result, "edits"));
    return result ? 0 : -1;
}

static const command_t edits_command = {
    .name = "edits",
    .operands = "PROJECT",
    .summary = "List the last edits of a project's classes and items",
    .details = "`cartal edits undo` takes the latest back.",
    .example = "cartal edits reviews",
    .options = {connection_params},
    .run = run_edits,
};

static int run_undo(const args_t *args, err_t *err)
{
    return print_edit(args, "edit_undo", connection_project_params(args, undo_param), NULL, err);
}

static const command_t undo_command = {
    .name = "edits undo",
    .operands = "PROJECT",
    .summary = "Take back the latest edit that stands",
    .details = "Repeat it to go further back, through the last 20 and up to an erasure. Votes that "
               "people have changed since stay as they are.",
    .example = "cartal edits undo reviews",
    .options = {undo_param, connection_params},
    .run = run_undo,
};

const command_group_t editing_commands = {
    "Search and change a project",
    (const command_t *const[]){
        &items_command, &items_edit_command, &items_label_command, &items_accept_command,
        &items_requeue_command, &items_remove_command, &items_erase_command, &classes_command,
        &classes_describe_command, &classes_rename_command, &classes_merge_command,
        &classes_split_command, &classes_remove_command, &edits_command, &undo_command, NULL},
};
