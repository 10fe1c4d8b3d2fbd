#include "sampler/studies/reviews/tasks/skim.h"

#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/commands/learning.h"
#include "sampler/studies/reviews/links/answers.h"

static const param_t options[] = {
    {"answers", PARAM_STRING, "FILE",
     "Links to learn from and test on, such as exp_links.csv; by default those of `reviews links`"},
    {"count", PARAM_INT, "N", "How many of each paper's paragraphs to show; by default all",
     .min = 1, .max = G_MAXINT32, .letter = 'n'},
    {0},
};

static int gather(cases_t *cases, const char *path, const args_t *args, size_t place, err_t *err)
{
    const char *answers_path = params_string(args->options, "answers");
    g_autoptr(GArray) answers = answers_path ? link_answers_read(answers_path, err) : NULL;
    OWNED(review_corpus) *corpus =
        answers || !answers_path ? corpus_open(path, args, place, err) : NULL;
    if (!corpus)
        return -1;
    size_t before = cases->n;
    skim_add_corpus(cases, corpus, answers);
    return cases->n > before
               ? 0
               : err_set(err, ERR_INPUT, "%s has no paper with a paragraph that a review links to",
                         path);
}

static json_t *measure(const evaluation_t *evaluation, const strings_t *texts,
                       rating_scale_t scale G_GNUC_UNUSED, uint64_t seed)
{
    return skim_measures(evaluation, texts, seed);
}

static int apply(const assistant_t *model, const version_t *version, const args_t *args,
                 table_t *table, err_t *err)
{
    g_autoptr(GArray) picks = skim_rank(model, version, err);
    int64_t count = params_int(args->options, "count") ?: G_MAXINT32;
    for (int i = 0; picks && i < MIN(count, picks->len); i++) {
        skim_pick_t pick = g_array_index(picks, skim_pick_t, i);
        table_add(table, json_pack("{s:s, s:i, s:i, s:s, s:o, s:s?, s:s}", "paper", version->paper,
                                   "version", version->number, "rank", i + 1, "node", pick.node->id,
                                   "score", json_figure(pick.score), "section",
                                   pick.node->section ? pick.node->section->text : NULL, "text",
                                   pick.node->text));
    }
    return picks ? 0 : -1;
}

static int run(const args_t *args, err_t *err)
{
    static const learning_t task = {
        .task = ASSIST_SKIM,
        .cost = SKIM_COST,
        .start = skim_cases_new,
        .gather = gather,
        .measure = measure,
        .measure_columns = "metric median deviation low high length random",
        .apply = apply,
        .result_columns = "rank node score section text",
    };
    return learning_run(&task, args, err);
}

const command_t reviews_skim_command = {
    .name = "reviews skim",
    .operands = "CORPUS...",
    .summary = "Rank paragraphs by how likely reviewers are to discuss them",
    .details = LEARNING_HELP "The baselines rank by length and at random. " CORPUS_HELP,
    .example = "cartal reviews skim ARR-22 --folds 5\n"
               "cartal reviews skim ARR-22 -o skim.model\n"
               "cartal reviews skim paper.tei.xml --model skim.model -n 5",
    .options = {learning_params, options, trainer_options, corpus_params},
    .run = run,
};
