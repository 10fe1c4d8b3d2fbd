#include "sampler/studies/scaling/results.h"

#include "cartography/bws/reliability.h"
#include "cartography/stats/describe.h"
#include "proto/params.h"

#include <math.h>

const param_t results_params[] = {
    {"method", PARAM_STRING, "NAME",
     "Count best minus worst picks (the default for a fixed design), or fit a choice model",
     .choices = "counts|luce|bradley-terry"},
    {"seed", PARAM_INT, "K", "Seed of the resampling", "0"},
    {0},
};

const param_t score_params[] = {
    {"flip", PARAM_FLAG, NULL, "Put best at -1 and worst at +1"},
    {"resamples", PARAM_INT, "N", "Bootstrap resamples behind each 95% interval, or 0 for none",
     "500", .min = 0, .max = 100000},
    {0},
};

const param_t reliability_params[] = {
    {"trials", PARAM_INT, "N", "Random splits to average", "100", .min = 1, .max = 10000},
    {0},
};

results_options_t results_options(const json_t *values)
{
    return (results_options_t){params_string(values, "method"), params_flag(values, "flip"),
                               params_int(values, "resamples"), params_int(values, "trials"),
                               params_int(values, "seed")};
}

static bws_method_t method_of(const results_options_t *options)
{
    return !options->method || !strcmp(options->method, "counts") ? BWS_COUNTS : BWS_LUCE;
}

/* Adding zero turns -0 into 0. */
static json_t *number(double value)
{
    return isfinite(value) ? json_real(round(value * 1e6) / 1e6 + 0.0) : json_null();
}

static json_t *score_row(const study_t *study, size_t item, const bws_score_t *score,
                         const results_options_t *options)
{
    double sign = options->flip ? -1 : 1;
    return json_pack("{s:s, s:o, s:o, s:o, s:i, s:i, s:i, s:o*, s:s*}", "item",
                     strings_get(study->items, item), "score", number(sign * score->score), "low",
                     number(options->flip ? -score->high : score->low), "high",
                     number(options->flip ? -score->low : score->high), "shown", score->shown,
                     "best", score->best, "worst", score->worst, "utility",
                     method_of(options) == BWS_LUCE ? number(sign * score->utility) : NULL, "text",
                     study->texts->pdata[item]);
}

json_t *results_scores(const study_t *study, const results_options_t *options)
{
    bws_judgments_t judgments = study_judgments(study);
    g_autofree bws_score_t *scores = bws_score(&judgments, method_of(options));
    bws_bootstrap(&judgments, method_of(options), (size_t)options->resamples,
                  (uint64_t)options->seed, scores);

    g_autofree double *keys = g_new0(double, judgments.n_items + 1);
    for (size_t i = 0; i < judgments.n_items; i++)
        if (scores[i].shown)
            keys[i] = options->flip ? scores[i].score : -scores[i].score;
    g_autofree uint32_t *order = stats_order(keys, judgments.n_items);
    json_t *rows = json_array();
    for (size_t i = 0; i < judgments.n_items; i++)
        if (scores[order[i]].shown)
            json_array_append_new(rows, score_row(study, order[i], &scores[order[i]], options));
    return rows;
}

double *results_values(const json_t *scores)
{
    double *values = g_new(double, json_array_size(scores) + 1);
    for (size_t i = 0; i < json_array_size(scores); i++)
        values[i] = json_number_value(json_object_get(json_array_get(scores, i), "score"));
    return values;
}

json_t *results_reliability(const study_t *study, const results_options_t *options)
{
    bws_judgments_t judgments = study_judgments(study);
    OWNED(bws_groups) *groups = bws_groups_new(&judgments);
    bws_reliability_t found = bws_split_half(&judgments, method_of(options),
                                             (size_t)options->trials, (uint64_t)options->seed);
    return json_pack("{s:o, s:o, s:o, s:o, s:I, s:I, s:I, s:I}", "pearson", number(found.pearson),
                     "spearman", number(found.spearman), "pearson_sd", number(found.pearson_sd),
                     "spearman_sd", number(found.spearman_sd), "trials",
                     (json_int_t)options->trials, "items", (json_int_t)judgments.n_items, "tuples",
                     (json_int_t)groups->n, "judgments", (json_int_t)judgments.n);
}

json_t *results_annotators(const study_t *study)
{
    bws_judgments_t judgments = study_judgments(study);
    g_autofree bws_annotator_t *annotators = bws_annotators(&judgments);
    json_t *rows = json_array();
    for (size_t a = 0; a < judgments.n_annotators; a++)
        if (strings_length(study->annotators, a))
            json_array_append_new(rows, json_pack("{s:s, s:I, s:o}", "annotator",
                                                  strings_get(study->annotators, a), "judgments",
                                                  (json_int_t)annotators[a].judgments, "agreement",
                                                  number(annotators[a].agreement)));
    return rows;
}
