#include "sampler/studies/reviews/check/check.h"

#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/studies/reviews/commands/commands.h"

static const param_t options[] = {
    {"paper", PARAM_STRING, "FILE", "The paper, if REVIEW does not hold it"},
    {"review", PARAM_STRING, "ID", "Which review, where REVIEW holds several"},
    {"output", PARAM_STRING, "OUT.html", "The page to write", .required = true, .letter = 'o'},
    {"pragmatics", PARAM_STRING, "MODEL", "From `cartal reviews pragmatics -o`"},
    {"score", PARAM_STRING, "MODEL", "From `cartal reviews score -o`"},
    {"skim", PARAM_STRING, "MODEL", "From `cartal reviews skim -o`"},
    {"harshness", PARAM_STRING, "MODEL",
     "A model of tone in place of the default, as for `cartal moderate`"},
    {0},
};

/* Also sets the version that it belongs to. */
static const review_t *pick_review(const args_t *args, const review_corpus_t *corpus,
                                   const version_t **version, err_t *err)
{
    const char *wanted = params_string(args->options, "review");
    const review_t *chosen = NULL;
    for (size_t v = 0; v < corpus->versions->len; v++) {
        const version_t *own = review_corpus_get(corpus, v);
        for (size_t r = 0; r < own->reviews->len; r++) {
            const review_t *review = version_review(own, r);
            g_autofree char *id = version_qualify(own, review->id);
            if (!review->fields->len ||
                (wanted && !g_str_equal(wanted, id) && !g_str_equal(wanted, review->id)))
                continue;
            if (chosen) {
                err_set(err, ERR_USAGE, "%s holds several reviews: pick one, as in --review %s",
                        args->operands[0], id);
                return NULL;
            }
            chosen = review;
            *version = own;
        }
    }
    if (!chosen)
        err_set(err, ERR_INPUT, "%s holds no review%s%s", args->operands[0],
                wanted ? " named " : "", wanted ?: "");
    return chosen;
}

static const version_t *pick_paper(const review_corpus_t *corpus, const char *path, err_t *err)
{
    const version_t *chosen = NULL;
    size_t count = 0;
    for (size_t v = 0; v < corpus->versions->len; v++) {
        const version_t *version = review_corpus_get(corpus, v);
        if (version->full_text || *version->abstract) {
            chosen = version;
            count++;
        }
    }
    if (count == 1)
        return chosen;
    err_set(err, ERR_INPUT, "%s holds %s", path,
            count ? "several papers or versions: name the file of one"
                  : "no paper: give JATS, ITG, or the TEI that GROBID makes of a PDF");
    return NULL;
}

static int open_assistant(const args_t *args, assistance_t task, assistant_t **model, err_t *err)
{
    const char *path = params_string(args->options, assistance_name(task));
    return path && !(*model = assistant_open(task, path, NULL, &terminal_progress, err)) ? -1 : 0;
}

static int write_page(const args_t *args, const version_t *paper, const review_t *review,
                      err_t *err)
{
    OWNED(assistant) *pragmatics = NULL, *score = NULL, *skim = NULL;
    if (open_assistant(args, ASSIST_PRAGMATICS, &pragmatics, err) < 0 ||
        open_assistant(args, ASSIST_SCORE, &score, err) < 0 ||
        open_assistant(args, ASSIST_SKIM, &skim, err) < 0)
        return -1;
    OWNED(judge) *judge = judge_open(params_string(args->options, "harshness"), args->options,
                                     &terminal_progress, err);
    check_models_t models = {
        .judge = judge, .pragmatics = pragmatics, .score = score, .skim = skim};
    OWNED(check) *check = judge ? check_new(paper, review, &models, err) : NULL;
    OWNED(page) *page = check ? check_page(check) : NULL;
    const char *path = params_string(args->options, "output");
    if (!page || page_save(page, path, err) < 0)
        return -1;
    json_auto_t *summary = check_summary(check);
    if (!g_str_equal(path, "-"))
        table_print_record(args->json, summary);
    return 0;
}

static int run(const args_t *args, err_t *err)
{
    OWNED(review_corpus) *reviews = corpus_open(args->operands[0], args, 0, err);
    const version_t *paper = NULL;
    const review_t *review = reviews ? pick_review(args, reviews, &paper, err) : NULL;
    if (!review)
        return -1;
    const char *path = params_string(args->options, "paper");
    OWNED(review_corpus) *papers = path ? corpus_open(path, args, 1, err) : NULL;
    if (path && !(papers && (paper = pick_paper(papers, path, err))))
        return -1;
    return write_page(args, paper, review, err);
}

const command_t reviews_check_command = {
    .name = "reviews check",
    .operands = "REVIEW",
    .summary = "Check a draft review's tone, and show it beside its paper",
    .details =
        "Writes one HTML page with the balance of pragmatics, harsh sentences, the score that "
        "the text suggests, the links and the passages to reread. REVIEW is plain text, or any "
        "corpus. Harsh sentences need neither a model nor the paper; other parts are left out "
        "without theirs.",
    .example = "cartal reviews check draft.txt -o check.html\n"
               "cartal reviews check draft.txt --paper paper.tei.xml -o check.html \\\n"
               "  --pragmatics pragmatics.model --score score.model --skim skim.model",
    .options = {options, judge_params, moderate_params, corpus_params},
    .run = run,
};
