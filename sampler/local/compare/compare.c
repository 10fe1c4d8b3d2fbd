#include "sampler/local/compare/compare.h"

#include "cartography/learn/task.h"
#include "sampler/formats/file.h"
#include "workers/models/learners.h"

const param_t compare_params[] = {
    {"train", PARAM_STRING, "FILE", "The labeled items that stand in for the pool",
     .required = true},
    {"test", PARAM_STRING, "FILE",
     "The labeled items to measure on; without it, a fifth of --train is held out"},
    {"off_topic", PARAM_STRING, "FILE", "Texts without a right label, to mix into the pool"},
    {"task", PARAM_STRING, "TASK", "What the labels are, where they do not show it",
     .choices = TASK_CHOICES},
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
    {"off_topic_vectors", PARAM_STRING, "FILE", "The same for --off-topic"},
    {"replay", PARAM_STRING, "FILE", "Also judge picks made elsewhere, in the form of --picks"},
    {"report", PARAM_STRING, "OUT.html", "Write an HTML report with plots"},
    {"plot", PARAM_STRING, "OUT.svg", "Write the learning curves as SVG"},
    {"table", PARAM_STRING, "FILE", "Write the table as LaTeX (.tex) or Markdown (.md)"},
    {"csv", PARAM_STRING, "OUT.csv", "Write every run's learning curve as CSV"},
    {"picks", PARAM_STRING, "OUT.csv", "Write every run's picks as CSV"},
    {0},
};

static const struct {
    const char *option;
    int (*write)(const tournament_t *self, const char *path, err_t *err);
} outputs[] = {
    {"report", tournament_write_report}, {"plot", tournament_write_plot},
    {"table", tournament_write_table},   {"csv", tournament_write_curves},
    {"picks", tournament_write_picks},
};

/* A mistyped name should not cost the whole simulation. */
static int check_outputs(const json_t *options, err_t *err)
{
    const char *table = params_string(options, "table");
    if (table && tournament_check_table(table, err) < 0)
        return -1;
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const char *path = params_string(options, outputs[i].option);
        OWNED(output) *output = path ? output_open(path, err) : NULL;
        if (path && !output)
            return -1;
    }
    return 0;
}

static int write_outputs(const tournament_t *tournament, err_t *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const char *path = params_string(tournament->options, outputs[i].option);
        if (path && outputs[i].write(tournament, path, err) < 0)
            return -1;
    }
    return 0;
}

static int find_baseline(const tournament_t *tournament, size_t *baseline, err_t *err)
{
    const char *name = params_string(tournament->options, "baseline");
    for (*baseline = 0; *baseline < tournament->entrants->len; ++*baseline)
        if (g_str_equal(tournament_entrant(tournament, *baseline)->name, name ? name : "random"))
            return 0;
    *baseline = 0;
    return name ? err_set(err, ERR_USAGE, "the baseline '%s' is not in --strategies", name) : 0;
}

static void note_exceptions(const tournament_t *tournament, size_t entrant)
{
    const char *name = tournament_entrant(tournament, entrant)->name, *reason = NULL;
    size_t rounds = 0;
    for (size_t s = 0; s < tournament->n_seeds; s++) {
        const trial_t *trial = tournament->trials[entrant * tournament->n_seeds + s];
        rounds += trial->fallbacks;
        reason = reason ? reason : trial->fallback;
    }
    if (rounds)
        progress_note(tournament->progress, "%s, in %zu of %zu rounds: %s", name, rounds,
                      tournament->n_seeds * (size_t)tournament->protocol.rounds, reason);
    if (!tournament->comparison->standings[entrant].paired)
        progress_note(tournament->progress,
                      "%s starts from other labels than the baseline, so its test is Welch's, for "
                      "independent runs",
                      name);
}

tournament_t *compare_strategies(const tournament_request_t *request, err_t *err)
{
    OWNED(tournament) *self = tournament_new(request, err);
    if (!self || check_outputs(self->options, err) < 0 || tournament_load(self, err) < 0)
        return NULL;
    const char *replay = params_string(self->options, "replay");
    if (replay && tournament_read_replay(self, replay, err) < 0)
        return NULL;
    size_t baseline;
    if (find_baseline(self, &baseline, err) < 0 || tournament_run(self, request, err) < 0)
        return NULL;
    trial_plan_t plan = tournament_plan(self, 0);
    self->comparison =
        comparison_new(&plan, self->trials, self->entrants->len, self->n_seeds, baseline);
    for (size_t i = 0; i < self->entrants->len; i++)
        note_exceptions(self, i);
    return write_outputs(self, err) < 0 ? NULL : g_steal_pointer(&self);
}
