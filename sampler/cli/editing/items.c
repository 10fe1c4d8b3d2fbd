/* cartal items ... */
#include "sampler/cli/editing/commands.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/editing/lists.h"
#include "sampler/transfer/corrections.h"

#include <signal.h>

enum {
    FIRST_PAGE = 50, /* small, so that a search shows its first finds soon */
    MOST_ALIKE = 20,
};

/* The project, the filters, and the operands after the project as "ids". */
static json_t *selection_params(const args_t *args)
{
    json_t *params = connection_project_params(args, filter_params);
    json_object_update_new(params, params_pick(all_param, args->options));
    json_object_update_new(params, params_pick(likeness_params, args->options));
    json_object_update_new(params, params_pick(ruler_param, args->options));
    if (args->n_operands > 1)
        json_object_set_new(params, "ids", operands_from(args, 1));
    return params;
}

static int print_count(const args_t *args, err_t *err)
{
    json_t *params = selection_params(args);
    json_object_update_new(params, json_pack("{s:i, s:b}", "limit", 1, "count", true));
    json_auto_t *page = connection_call(args, "items_list", params, err);
    json_auto_t *count = json_pack("{s:I}", "total", params_int(page, "total"));
    if (page)
        table_print_record(args->json, count);
    return page ? 0 : -1;
}

static int run_items(const args_t *args, err_t *err)
{
    if (params_flag(args->options, "count"))
        return print_count(args, err);
    OWNED(client) *client = connection_open(args, err);
    if (!client)
        return -1;
    signal(SIGPIPE, SIG_DFL); /* `| head` is no error to report */
    bool ranks = params_string(args->options, "like") || params_string(args->options, "like_text");
    json_int_t left = params_int(args->options, "limit"), cursor = 0;
    left = left ? left : ranks ? MOST_ALIKE : G_MAXINT64;
    OWNED(table) *table = table_new(args->json, ranks ? "similarity id label text"
                                                : json_object_get(args->options, "predicted")
                                                    ? "id label prediction confidence text"
                                                    : "id label text");
    do {
        json_int_t limit = ranks ? left : MIN(left, cursor ? LISTING_MOST_ITEMS : FIRST_PAGE);
        json_t *params = selection_params(args);
        json_object_update_new(params, json_pack("{s:I, s:I}", "limit", limit, "cursor", cursor));
        json_auto_t *page = client_call(client, "items_list", params, err);
        if (!page)
            return -1;
        const json_t *items = json_object_get(page, "items");
        for (size_t i = 0; i < json_array_size(items); i++, left--)
            table_add(table, json_incref(json_array_get(items, i)));
        if (!cursor && json_array_size(items) == 0 && !args->json)
            terminal_note("no item was found");
        fflush(stdout);
        cursor = params_int(page, "cursor");
    } while (cursor && left > 0);
    return 0;
}

static const param_t list_options[] = {
    {"limit", PARAM_INT, "N", "At most this many; by default all, or 20 of the most alike",
     .min = 1, .max = 1e12, .letter = 'n'},
    {"count", PARAM_FLAG, NULL, "Only say how many there are"},
    {0},
};

const command_t items_command = {
    .name = "items",
    .operands = "PROJECT [ID...]",
    .summary = "List, search and filter a project's items",
    .details =
        "An item must pass every filter. --json adds the metadata. `cartal items label`, "
        "`requeue`, `remove` and `erase` take the same filters, and so does `cartal export`. "
        "See also `cartal items edit` and `accept`.",
    .example = "cartal items tickets --search 'credit limit' --state unlabeled\n"
               "cartal items tickets --like t17 -n 10",
    .options = {filter_params, likeness_params, list_options, connection_params},
    .run = run_items,
};

static int run_edit(const args_t *args, err_t *err)
{
    read_options_t options = read_options(args->options, READ_ITEMS);
    OWNED(strings) *notes = strings_new();
    g_autoptr(GPtrArray) frames = corrections_read(args->operands[1], &options, notes, err);
    if (!frames)
        return -1;
    notes_print(notes);
    return print_edit(args, "items_edit_frames", connection_project_params(args, NULL), frames,
                      err);
}

const command_t items_edit_command = {
    .name = "items edit",
    .operands = "PROJECT FILE",
    .summary = "Correct texts or metadata from a file of ids",
    .details = "The column \"text\" has the new text, or is empty to keep it. Every other column "
               "sets that key of the metadata, and an empty cell or a null removes it. Votes stay. "
               "A file with an unknown id changes nothing.",
    .example =
        "cartal items edit tickets fixes.csv\n"
        "echo '{\"id\": \"t17\", \"text\": \"My card is lost\"}' | cartal items edit tickets -",
    .options = {read_params, connection_params},
    .run = run_edit,
};

static const param_t label_options[] = {
    {"as", PARAM_STRINGS, "LABEL", "The class or the score; repeat it for several classes",
     .required = true},
    {0},
};

static int run_label(const args_t *args, err_t *err)
{
    json_t *params = selection_params(args);
    json_object_set(params, "as_classes", json_object_get(args->options, "as"));
    return print_edit(args, "items_label", params, NULL, err);
}

const command_t items_label_command = {
    .name = "items label",
    .operands = "PROJECT [ID...]",
    .summary = "Give the selected items a label that overrules all votes",
    .example =
        "cartal items label tickets --search 'credit limit' --state unlabeled --as credit_limit",
    .options = {label_options, ruler_param, filter_params, all_param, connection_params},
    .run = run_label,
};

static int run_accept(const args_t *args, err_t *err)
{
    return print_edit(args, "items_accept", selection_params(args), NULL, err);
}

const command_t items_accept_command = {
    .name = "items accept",
    .operands = "PROJECT [ID...]",
    .summary = "Replace labels that are likely wrong by the suggested ones",
    .details = "These are the ones that `cartal map PROJECT --errors` lists: all of them, "
               "or those with these ids.",
    .example = "cartal items accept tickets t17 t204",
    .options = {ruler_param, connection_params},
    .run = run_accept,
};

static int run_requeue(const args_t *args, err_t *err)
{
    return print_edit(args, "items_requeue", selection_params(args), NULL, err);
}

const command_t items_requeue_command = {
    .name = "items requeue",
    .operands = "PROJECT [ID...]",
    .summary = "Withdraw the votes and skips on the selected items, and serve them next",
    .example = "cartal items requeue tickets --state disputed",
    .options = {filter_params, all_param, connection_params},
    .run = run_requeue,
};

static int run_remove(const args_t *args, err_t *err)
{
    return print_edit(args, "items_remove", selection_params(args), NULL, err);
}

const command_t items_remove_command = {
    .name = "items remove",
    .operands = "PROJECT [ID...]",
    .summary = "Take the selected items out of a project, in a way that can be undone",
    .details = "Their texts stay in the store. `cartal items erase` is for good.",
    .example = "cartal items remove tickets --where language=de",
    .options = {filter_params, all_param, connection_params},
    .run = run_remove,
};

static int run_erase(const args_t *args, err_t *err)
{
    return print_edit(args, "items_erase", selection_params(args), NULL, err);
}

const command_t items_erase_command = {
    .name = "items erase",
    .operands = "PROJECT [ID...]",
    .summary = "Erase the selected items for good",
    .details = "Their texts, metadata and vectors go from the store, Redis's log, the workers' "
               "caches and the rotating backups. Removed items count too. Neither this nor any "
               "earlier edit can be undone afterwards.",
    .example =
        "cartal items erase tickets t17 t18\ncartal items erase tickets --where customer=4711",
    .options = {filter_params, connection_params},
    .run = run_erase,
};
