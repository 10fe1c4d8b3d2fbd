#include "sampler/studies/reviews/tasks/score.h"

#include "sampler/formats/json_figure.h"
#include "sampler/formats/span.h"
#include "sampler/studies/reviews/corpus/words.h"
#include "sampler/studies/reviews/tasks/cues.h"
#include "sampler/studies/reviews/tasks/measures.h"

#include <math.h>

enum {
    PRAISE,
    BLAME,
    NEGATION,
    N_LISTS = 8,
    QUESTIONS = N_LISTS,
    LENGTH,
    N_TRAITS,
    NEGATION_REACH = 3 /* words */
};

static const char *const lists[N_LISTS] = {
    [PRAISE] = " well clear clearly interesting novel nice nicely good excellent great strong"
               " impressive convincing thorough solid elegant enjoy* like liked valuable useful"
               " important comprehensive extensive timely helpful welcome sound easy commend*"
               " congratul* appreciate* happy thank* ",
    [BLAME] = " unclear lack* weak* poor* incremental limited insufficient* unconvinc* flaw* wrong"
              " incorrect* mislead* confus* fail* missing marginal trivial questionable"
              " unfortunately concern* problem* serious* major difficult hard doubt* vague"
              " inadequate* unsupported overstat* ",
    [NEGATION] = " not no cannot nor never nothing neither without ",
    " however but although yet ",
    " accept* approv* ",
    " reject* resubmi* ready premature ",
    " minor small typo typos nit nits nitpick* curious wonder* perhaps might ",
    " must should need needs needed require required necessary ",
};

cases_t *score_cases_new(void)
{
    return cases_new(NULL, N_TRAITS);
}

/* The root of each list's words per hundred, shrunk for short reviews. Negated praise is blame. */
static void measure_traits(const char *text, float *traits)
{
    OWNED(strings) *words = words_of(text);
    double counts[N_TRAITS] = {[QUESTIONS] = (double)span_count(span_of(text), '?')};
    for (size_t i = 0, negated_until = 0; i < words->n; i++) {
        const char *word = strings_get(words, i);
        if (i && g_str_equal(word, "t") && g_str_has_suffix(strings_get(words, i - 1), "n"))
            word = "not";
        for (size_t list = 0; list < N_LISTS; list++)
            if (cue_matches(lists[list], word))
                counts[list == PRAISE && i < negated_until ? BLAME : list]++;
        if (cue_matches(" not no ", word))
            negated_until = i + 1 + NEGATION_REACH;
    }
    for (size_t t = 0; t < LENGTH; t++)
        traits[t] = (float)(0.7 * sqrt(100 * counts[t] / (double)(words->n + 50)));
    traits[LENGTH] = (float)(0.35 * log((double)(words->n + 1) / 300));
}

static void add_review(cases_t *cases, const version_t *version, const review_t *review,
                       double normalized)
{
    float traits[N_TRAITS];
    g_autofree char *own = review_text(review);
    measure_traits(own, traits);
    g_autofree char *text =
        g_strconcat(own, "\n\n", *version->abstract ? version->abstract : version->title, NULL);
    cases_add(cases, (case_t){version->paper, text, traits, review, (float)normalized});
}

void score_add_corpus(cases_t *cases, const review_corpus_t *corpus)
{
    rating_scale_t own = corpus->scale;
    bool alike = !cases->n || (own.low == cases->scale.low && own.high == cases->scale.high);
    cases->scale = alike ? own : (rating_scale_t){0, 1, 0.25};
    for (size_t v = 0; v < corpus->versions->len; v = review_corpus_next_paper(corpus, v)) {
        const version_t *draft = review_corpus_get(corpus, v);
        for (size_t r = 0; r < draft->reviews->len; r++) {
            const review_t *review = version_review(draft, r);
            if (review->fields->len && !isnan(review_overall(review)))
                add_review(cases, draft, review, rating_normalize(own, review_overall(review)));
        }
    }
}

static double r_squared(const targets_t *truth, const float *outputs,
                        const void *context G_GNUC_UNUSED)
{
    double mean, deviation;
    targets_spread(truth, &mean, &deviation);
    return targets_vary(truth) ? 1 - pow(metric_value(METRIC_RMSE, truth, outputs) / deviation, 2)
                               : NAN;
}

static tally_t *tally_ratings(const targets_t *truth, const float *outputs, rating_scale_t scale)
{
    g_autofree uint32_t *given = g_new(uint32_t, truth->n), *predicted = g_new(uint32_t, truth->n);
    for (size_t i = 0; i < truth->n; i++) {
        given[i] = rating_class(scale, truth->values[i]);
        predicted[i] = rating_class(scale, outputs[i]);
    }
    return metrics_tally(given, predicted, truth->n, rating_count(scale));
}

static double rating_f1(const targets_t *truth, const float *outputs, const void *context)
{
    const rating_scale_t *scale = context;
    g_autofree tally_t *tallies = tally_ratings(truth, outputs, *scale);
    return metrics_macro_f1(tallies, rating_count(*scale));
}

/* Of the predicted scores from the reviewers', with one more of each so that it is finite. */
static double divergence(const targets_t *truth, const float *outputs, const void *context)
{
    const rating_scale_t *scale = context;
    g_autofree tally_t *tallies = tally_ratings(truth, outputs, *scale);
    double sum = 0;
    for (size_t c = 0; c < rating_count(*scale); c++) {
        double predicted = (double)tallies[c].predicted + 1;
        sum += predicted * log(predicted / ((double)tallies[c].support + 1));
    }
    return sum / (double)(truth->n + rating_count(*scale));
}

/* NLPeer's: in bits, and undefined where a score is predicted that no reviewer gave. */
static double divergence_in_bits(const targets_t *truth, const float *outputs, const void *context)
{
    const rating_scale_t *scale = context;
    g_autofree tally_t *tallies = tally_ratings(truth, outputs, *scale);
    double sum = 0;
    for (size_t c = 0; c < rating_count(*scale); c++) {
        double predicted = (double)tallies[c].predicted;
        sum += predicted > 0 ? predicted * log2(predicted / (double)tallies[c].support) : 0;
    }
    return isfinite(sum) ? sum / (double)truth->n : NAN;
}

/* What NLPeer's tables call MRSE: no root is taken. */
static double squared_error(const targets_t *truth, const float *outputs, const void *context)
{
    const rating_scale_t *scale = context;
    return pow(metric_value(METRIC_RMSE, truth, outputs) * (scale->high - scale->low), 2);
}

/* The share of the mean's error that the model saves, with its paired interval. */
static json_t *error_saved(const evaluation_t *evaluation)
{
    summary_t rmse = evaluation_summarize(evaluation, METRIC_RMSE);
    interval_t excess = evaluation_gain(evaluation, METRIC_RMSE);
    return measure_set_interval(
        json_pack("{s:s, s:o, s:o, s:f}", "metric", "rmse_saved", "median",
                  json_figure(1 - rmse.median / rmse.baseline), "deviation",
                  json_figure(rmse.deviation / rmse.baseline), "baseline", 0.0),
        (interval_t){0, -excess.high / rmse.baseline, -excess.low / rmse.baseline});
}

json_t *score_measures(const evaluation_t *evaluation, rating_scale_t scale)
{
    return json_pack("[o, o, o, o, o, o, o]",
                     measure_metric(evaluation, METRIC_RMSE, scale.high - scale.low),
                     error_saved(evaluation), measure_by("r2", evaluation, r_squared, NULL),
                     measure_by("macro_f1", evaluation, rating_f1, &scale),
                     measure_by("kl_divergence", evaluation, divergence, &scale),
                     measure_by("mse", evaluation, squared_error, &scale),
                     measure_by("kl_bits", evaluation, divergence_in_bits, &scale));
}

int score_predict(const assistant_t *model, const version_t *version, const review_t *review,
                  double *score, err_t *err)
{
    OWNED(cases) *cases = score_cases_new();
    add_review(cases, version, review, 0);
    g_autofree float *outputs = assistant_apply(model, cases, err);
    if (!outputs)
        return -1;
    *score = model->scale.low + outputs[0] * (model->scale.high - model->scale.low);
    return 0;
}
