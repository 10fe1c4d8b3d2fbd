#include "sampler/studies/reviews/tasks/score.h"

#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/commands/learning.h"

static int gather(cases_t *cases, const char *path, const args_t *args, size_t place, err_t *err)
{
    OWNED(review_corpus) *corpus = corpus_open(path, args, place, err);
    if (!corpus)
        return -1;
    size_t before = cases->n;
    score_add_corpus(cases, corpus);
    return cases->n > before
               ? 0
               : err_set(err, ERR_INPUT, "%s has no review with a text and an overall score", path);
}

static json_t *measure(const evaluation_t *evaluation, const strings_t *texts G_GNUC_UNUSED,
                       rating_scale_t scale, uint64_t seed G_GNUC_UNUSED)
{
    return score_measures(evaluation, scale);
}

static int apply(const assistant_t *model, const version_t *version,
                 const args_t *args G_GNUC_UNUSED, table_t *table, err_t *err)
{
    for (size_t r = 0; r < version->reviews->len; r++) {
        const review_t *review = version_review(version, r);
        double score;
        if (!review->fields->len)
            continue;
        if (score_predict(model, version, review, &score, err) < 0)
            return -1;
        table_add(table,
                  json_pack("{s:s, s:i, s:s, s:o, s:o}", "paper", version->paper, "version",
                            version->number, "review", review->id, "predicted", json_figure(score),
                            "given", json_figure(review_overall(review))));
    }
    return 0;
}

static int run(const args_t *args, err_t *err)
{
    static const learning_t task = {
        .task = ASSIST_SCORE,
        .start = score_cases_new,
        .gather = gather,
        .measure = measure,
        .measure_columns = "metric median deviation low high baseline",
        .apply = apply,
        .result_columns = "paper version review predicted given",
    };
    return learning_run(&task, args, err);
}

const command_t reviews_score_command = {
    .name = "reviews score",
    .operands = "CORPUS...",
    .summary = "Predict a review's overall score from its text",
    .details = LEARNING_HELP "The baseline is the mean score. " CORPUS_HELP,
    .example = "cartal reviews score ARR-22 --folds 5\n"
               "cartal reviews score ARR-22 -o score.model\n"
               "cartal reviews score draft.txt --model score.model",
    .options = {learning_params, trainer_options, corpus_params},
    .run = run,
};
