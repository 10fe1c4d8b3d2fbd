/* cartal history, votes, conflicts and flags. */
#include "sampler/cli/projects/commands.h"
#include "sampler/cli/projects/people.h"
#include "sampler/console/table.h"
#include "sampler/formats/json_text.h"
#include "sampler/service/operations/lists.h"

typedef struct {
    const char *op, *list, *columns;
    const param_t *filters;
    void (*for_people)(json_t *row); /* or NULL */
} listing_t;

static int print_pages(const args_t *args, const listing_t *listing, err_t *err)
{
    OWNED(client) *client = connection_open(args, err);
    if (!client)
        return -1;
    OWNED(table) *table = table_new(args->json, listing->columns);
    json_int_t cursor = 0;
    do {
        json_t *params = connection_project_params(args, listing->filters);
        json_object_set_new(params, "cursor", json_integer(cursor));
        json_auto_t *page = client_call(client, listing->op, params, err);
        if (!page)
            return -1;
        const json_t *rows = json_object_get(page, listing->list);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            if (!args->json && listing->for_people)
                listing->for_people(json_array_get(rows, i));
            table_add(table, json_incref(json_array_get(rows, i)));
        }
        cursor = params_int(page, "cursor");
    } while (cursor && !ferror(stdout));
    return 0;
}

static void add_remarks(json_t *event)
{
    json_t *remarks = json_array();
    if (params_flag(event, "late"))
        json_array_append_new(remarks, json_string("late"));
    if (params_flag(event, "final"))
        json_array_append_new(remarks, json_string("final"));
    if (params_int(event, "undoes"))
        json_array_append_new(
            remarks, json_sprintf("undoes %" G_GINT64_FORMAT, params_int(event, "undoes")));
    json_object_set_new(event, "remarks", remarks);
}

static int run_history(const args_t *args, err_t *err)
{
    listing_t listing = {"history", "events", "event time annotator id kind label was remarks",
                         history_filters, add_remarks};
    return print_pages(args, &listing, err);
}

const command_t history_command = {
    .name = "history",
    .operands = "PROJECT",
    .summary = "List who labeled, skipped or retracted what, and when",
    .example = "cartal history reviews --annotator ana\ncartal history reviews --id r17",
    .options = {history_filters, connection_params},
    .run = run_history,
};

static int run_votes(const args_t *args, err_t *err)
{
    return print_pages(
        args, &(listing_t){"votes", "votes", "id annotator final label", whose_param}, err);
}

const command_t votes_command = {
    .name = "votes",
    .operands = "PROJECT",
    .summary = "List each annotator's labels as they stand",
    .example = "cartal votes reviews --json > votes.jsonl",
    .options = {whose_param, connection_params},
    .run = run_votes,
};

/* "ana: harsh", with the id where the vote is on a duplicate. */
static void spell_votes(json_t *conflict)
{
    json_t *votes = json_object_get(conflict, "votes");
    for (size_t i = 0; i < json_array_size(votes); i++) {
        const json_t *vote = json_array_get(votes, i);
        g_autoptr(GString) text = g_string_new(params_string(vote, "annotator"));
        if (!json_equal(json_object_get(vote, "id"), json_object_get(conflict, "id")))
            g_string_append_printf(text, " on %s", params_string(vote, "id"));
        json_text_append_plain(g_string_append(text, ": "), json_object_get(vote, "label"));
        json_array_set_new(votes, i, json_string(text->str));
    }
}

static int run_conflicts(const args_t *args, err_t *err)
{
    listing_t listing = {"conflicts", "conflicts", "id tie label votes text", NULL, spell_votes};
    return print_pages(args, &listing, err);
}

const command_t conflicts_command = {
    .name = "conflicts",
    .operands = "PROJECT",
    .summary = "List the texts whose votes differ, ties included",
    .details = "A tie has no label and is not trained on. Settle one with `cartal second-opinion` "
               "or `cartal label --final`.",
    .example = "cartal conflicts reviews",
    .options = {connection_params},
    .run = run_conflicts,
};

static int run_flags(const args_t *args, err_t *err)
{
    json_t *ids = json_object_get(args->options, "resolve");
    if (!ids)
        return print_pages(args, &(listing_t){"flags", "flags", "id annotator time comment text"},
                           err);
    json_t *params = connection_project_params(args, NULL);
    json_object_set(params, "ids", ids);
    return print_call(args, "flags_resolve", params, err);
}

static const param_t resolve_option[] = {
    {"resolve", PARAM_STRINGS, "ID", "Remove this item's flags; may be repeated"},
    {0},
};

const command_t flags_command = {
    .name = "flags",
    .operands = "PROJECT",
    .summary = "List the items that annotators have flagged, with their comments",
    .example = "cartal flags reviews\ncartal flags reviews --resolve r17",
    .options = {resolve_option, connection_params},
    .run = run_flags,
};
