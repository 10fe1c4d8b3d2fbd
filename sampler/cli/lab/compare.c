#include "sampler/local/compare/compare.h"
#include "sampler/cli/lab/commands.h"
#include "sampler/console/connection.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/read/reader.h"
#include "sampler/local/class_file.h"
#include "workers/models/feature_choice.h"

static client_t *connect_to_server(const void *args, err_t *err)
{
    return connection_open(args, err);
}

static int run_compare(const args_t *args, err_t *err)
{
    tournament_request_t request = {
        .options = args->options,
        .progress = &terminal_progress,
        .connect = params_string(args->options, "server") ? connect_to_server : NULL,
        .context = args,
    };
    OWNED(tournament) *tournament = compare_strategies(&request, err);
    if (!tournament)
        return -1;
    json_auto_t *rows = tournament_rows(tournament);
    g_autofree char *columns = tournament_columns(tournament);
    table_print(args->json, columns, rows);
    g_autofree char *verdict = tournament_verdict(tournament);
    if (tournament->entrants->len > 1)
        terminal_note("%s", verdict);
    return 0;
}

const command_t compare_command = {
    .name = "compare",
    .summary = "Find out which strategy saves labels on your data",
    .details = "Hides the labels of --train and lets each strategy ask for them, batch by batch. "
               "One judge model measures all strategies, and runs with the same seed start from "
               "the same labels. With --server, the runs go to that service's workers.",
    .example = "cartal compare --train train.csv --test test.csv --strategies cal,margin,random "
               "--report report.html",
    .options = {compare_params, protocol_params, class_file_options, feature_options, read_params,
                connection_params},
    .run = run_compare,
};
