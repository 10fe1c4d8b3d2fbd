#include "sampler/cli/lab/commands.h"
#include "sampler/console/connection.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/formats/read/reader.h"
#include "sampler/local/compare/tournament.h"
#include "workers/models/featurizer.h"
#include "workers/models/learners.h"

static const param_t tournament_options[] = {
    {"train", PARAM_STRING, "FILE", "The labeled items that stand in for the pool",
     .required = true},
    {"test", PARAM_STRING, "FILE",
     "The labeled items to measure on; without it, a fifth of --train is held out"},
    {"strategies", PARAM_STRING, "A,B",
     "What to compare; settings follow a name after colons, as in cal:g=rbf", "cal,margin,random"},
    {"baseline", PARAM_STRING, "NAME",
     "The strategy to test the others against; random if listed, or else the first"},
    {"seeds", PARAM_INT, "N", "Paired runs of each strategy", "5", .min = 1, .max = 1000},
    {"seed", PARAM_INT, "K", "The first run's seed", "0", .min = 0, .max = 1e9},
    {"target", PARAM_STRING, "CLASS", "The rare class to report on, and for relevance to seek"},
    {"balanced", PARAM_FLAG, NULL,
     "Give rare classes as much weight as common ones, in the rounds and the judge"},
    {"learner", PARAM_STRING, "NAME", LEARNER_HELP},
    {"vectors", PARAM_STRING, "FILE", "A .npy file with a row for each item of --train"},
    {"test_vectors", PARAM_STRING, "FILE", "The same for --test"},
    {"replay", PARAM_STRING, "FILE", "Also judge picks made elsewhere, in the form of --picks"},
    {"report", PARAM_STRING, "FILE", "Write an HTML report with plots"},
    {"csv", PARAM_STRING, "FILE", "Write every run's learning curve as CSV"},
    {"picks", PARAM_STRING, "FILE", "Write every run's picks as CSV"},
    {0},
};

static const struct {
    const char *option;
    int (*write)(const tournament_t *self, const char *path, err_t *err);
} outputs[] = {
    {"report", tournament_write_report},
    {"csv", tournament_write_curves},
    {"picks", tournament_write_picks},
};

/* A mistyped folder should not cost the whole simulation. */
static int check_outputs(const args_t *args, err_t *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const char *path = params_string(args->options, outputs[i].option);
        OWNED(output) *output = path ? output_open(path, err) : NULL;
        if (path && !output)
            return -1;
    }
    return 0;
}

static int write_outputs(const tournament_t *tournament, err_t *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const char *path = params_string(tournament->args->options, outputs[i].option);
        if (path && outputs[i].write(tournament, path, err) < 0)
            return -1;
    }
    return 0;
}

static int find_baseline(const tournament_t *tournament, size_t *baseline, err_t *err)
{
    const char *name = params_string(tournament->args->options, "baseline");
    for (*baseline = 0; *baseline < tournament->entrants->len; ++*baseline)
        if (g_str_equal(tournament_entrant(tournament, *baseline)->name, name ? name : "random"))
            return 0;
    *baseline = 0;
    return name ? err_set(err, ERR_USAGE, "the baseline '%s' is not in --strategies", name) : 0;
}

static void note_fallbacks(const tournament_t *tournament)
{
    for (size_t i = 0; i < tournament->entrants->len; i++) {
        size_t rounds = 0;
        const char *reason = NULL;
        for (size_t s = 0; s < tournament->n_seeds; s++) {
            const trial_t *trial = tournament->trials[i * tournament->n_seeds + s];
            rounds += trial->fallbacks;
            reason = reason ? reason : trial->fallback;
        }
        if (rounds)
            terminal_note("%s, in %zu of %zu rounds: %s", tournament_entrant(tournament, i)->name,
                          rounds, tournament->n_seeds * (size_t)tournament->protocol.rounds,
                          reason);
    }
}

static void print_results(const tournament_t *tournament)
{
    json_auto_t *rows = tournament_rows(tournament);
    bool rare = !json_is_null(json_object_get(json_array_get(rows, 0), "rare_found"));
    g_autofree char *columns =
        g_strconcat("strategy area final macro_f1", rare ? " rare_recall rare_found" : "",
                    tournament->entrants->len > 1 ? " gain p aso labels_saved" : "", NULL);
    table_print(tournament->args->json, columns, rows);
    note_fallbacks(tournament);
    g_autofree char *verdict = tournament_verdict(tournament);
    if (tournament->entrants->len > 1)
        terminal_note("%s", verdict);
}

static int run_compare(const args_t *args, err_t *err)
{
    OWNED(tournament) *tournament = tournament_new(args, err);
    const char *replay = params_string(args->options, "replay");
    size_t baseline;
    if (!tournament || check_outputs(args, err) < 0 || tournament_load(tournament, err) < 0 ||
        (replay && tournament_read_replay(tournament, replay, err) < 0) ||
        find_baseline(tournament, &baseline, err) < 0 || tournament_run(tournament, err) < 0)
        return -1;
    trial_plan_t plan = tournament_plan(tournament, 0);
    tournament->comparison = comparison_new(&plan, tournament->trials, tournament->entrants->len,
                                            tournament->n_seeds, baseline);
    print_results(tournament);
    return write_outputs(tournament, err);
}

const command_t compare_command = {
    .name = "compare",
    .summary = "Find out which strategy saves labels on your data",
    .details = "Hides the labels of --train and lets each strategy ask for them, batch by batch. "
               "One judge model measures all strategies, and runs with the same seed start from "
               "the same labels. With --server, the runs go to that service's workers.",
    .example = "cartal compare --train train.csv --test test.csv --strategies cal,margin,random "
               "--report report.html",
    .options = {tournament_options, protocol_params, feature_options, read_params,
                connection_params},
    .run = run_compare,
};
