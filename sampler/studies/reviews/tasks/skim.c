#include "sampler/studies/reviews/tasks/skim.h"

#include "cartography/learn/outputs.h"
#include "cartography/model/folds.h"
#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/links/answers.h"
#include "sampler/studies/reviews/links/places.h"
#include "sampler/studies/reviews/tasks/measures.h"
#include "sampler/studies/reviews/tasks/skim_traits.h"

enum {
    LINKED,
    UNLINKED,
    RANDOM_DRAWS = 20
};

cases_t *skim_cases_new(void)
{
    return cases_new((const char *[]){"linked", "unlinked", NULL}, SKIM_TRAITS);
}

static GPtrArray *paragraphs_of(const document_t *document)
{
    GPtrArray *paragraphs = g_ptr_array_new();
    for (size_t i = 0; i < document->nodes->len; i++)
        if (document_get(document, i)->type == NODE_PARAGRAPH && *document_get(document, i)->text)
            g_ptr_array_add(paragraphs, document_get(document, i));
    return paragraphs;
}

/* `linked` has a flag for each node, or is NULL. */
static void add_paragraphs(cases_t *cases, const version_t *version, const GPtrArray *paragraphs,
                           const bool *linked, uint32_t format)
{
    g_autofree float *traits = skim_traits(version, paragraphs, format);
    for (size_t i = 0; i < paragraphs->len; i++) {
        const node_t *node = paragraphs->pdata[i];
        cases_add(cases, (case_t){version->paper, node->text, traits + i * SKIM_TRAITS,
                                  .answer = linked && linked[node->index] ? LINKED : UNLINKED});
    }
}

void skim_add_corpus(cases_t *cases, const review_corpus_t *corpus, const GArray *answers)
{
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; answers && i < answers->len; i++) {
        const link_answer_t *answer = &g_array_index(answers, link_answer_t, i);
        g_hash_table_add(given, g_strjoin("\n", answer->paper, answer->node, NULL));
    }
    for (size_t v = 0; v < corpus->versions->len; v = review_corpus_next_paper(corpus, v)) {
        const version_t *draft = review_corpus_get(corpus, v);
        g_autoptr(GPtrArray) paragraphs = paragraphs_of(draft->document);
        g_autofree bool *linked =
            answers ? g_new0(bool, draft->document->nodes->len + 1) : links_mark_nodes(draft);
        size_t count = 0;
        for (size_t i = 0; i < paragraphs->len; i++) {
            const node_t *node = paragraphs->pdata[i];
            g_autofree char *key = g_strjoin("\n", draft->paper, node->id, NULL);
            count += linked[node->index] |= g_hash_table_contains(given, key);
        }
        if (count > 0 && count < paragraphs->len)
            add_paragraphs(cases, draft, paragraphs, linked, ASSISTANT_VERSION);
    }
}

/* One paper's paragraphs. */
typedef struct {
    size_t n;
    const double *scores;
    const bool *linked;
} paper_ranking_t;

typedef double ranking_fn(paper_ranking_t ranking, size_t k);

/* A tie goes against the linked paragraph. */
static double reciprocal_rank(paper_ranking_t ranking, size_t k G_GNUC_UNUSED)
{
    double best = -G_MAXDOUBLE, rank = 1;
    for (size_t i = 0; i < ranking.n; i++)
        best = ranking.linked[i] ? MAX(best, ranking.scores[i]) : best;
    for (size_t i = 0; i < ranking.n; i++)
        rank += !ranking.linked[i] && ranking.scores[i] >= best;
    return 1 / rank;
}

static double auroc(paper_ranking_t ranking, size_t k G_GNUC_UNUSED)
{
    return metrics_auroc(ranking.scores, ranking.linked, ranking.n);
}

static double precision_at(paper_ranking_t ranking, size_t k)
{
    return metrics_precision_at(ranking.scores, ranking.linked, ranking.n, MIN(k, ranking.n));
}

static double recall_at(paper_ranking_t ranking, size_t k)
{
    double linked = 0;
    for (size_t i = 0; i < ranking.n; i++)
        linked += ranking.linked[i];
    return precision_at(ranking, k) * (double)MIN(k, ranking.n) / linked;
}

typedef struct {
    const char *name;
    ranking_fn *measure;
    size_t k;
} ranking_metric_t;

/* The mean over the papers. Adds each paper's value, times `share`, to `by_paper` unless NULL. */
static double mean_over_papers(const ranking_metric_t *metric, const members_t *papers,
                               const targets_t *truth, const double *scores, double *by_paper,
                               double share)
{
    g_autofree double *grouped = g_new(double, truth->n);
    g_autofree bool *linked = g_new(bool, truth->n);
    for (size_t i = 0; i < truth->n; i++) {
        grouped[i] = scores[papers->examples[i]];
        linked[i] = truth->classes[papers->examples[i]] == LINKED;
    }
    double sum = 0;
    for (size_t p = 0; p < papers->n_groups; p++) {
        size_t start = papers->starts[p];
        double value = metric->measure(
            (paper_ranking_t){papers->starts[p + 1] - start, grouped + start, linked + start},
            metric->k);
        sum += value;
        if (by_paper)
            by_paper[p] += share * value;
    }
    return sum / (double)papers->n_groups;
}

static json_t *measure(const ranking_metric_t *metric, const evaluation_t *evaluation,
                       const strings_t *texts, uint64_t seed)
{
    const targets_t *truth = evaluation->truth;
    OWNED(members) *papers = members_new(evaluation->groups, truth->n);
    g_autofree double *scores = g_new(double, truth->n), *runs = g_new(double, evaluation->runs);
    g_autofree double *by_paper = g_new0(double, papers->n_groups);
    for (size_t run = 0; run < evaluation->runs; run++) {
        const float *outputs = evaluation->outputs + run * truth->n * 2;
        for (size_t i = 0; i < truth->n; i++)
            scores[i] = outputs[2 * i + LINKED] - outputs[2 * i + UNLINKED];
        runs[run] =
            mean_over_papers(metric, papers, truth, scores, by_paper, 1.0 / evaluation->runs);
    }
    rng_t rng = rng_seeded(seed, "skimming");
    json_t *row = measure_set_interval(measure_row(metric->name, runs, evaluation->runs),
                                       stats_bootstrap_of(by_paper, NULL, papers->n_groups, &rng));
    for (size_t i = 0; i < truth->n; i++)
        scores[i] = (double)g_utf8_strlen(strings_get(texts, i), -1);
    json_object_set_new(row, "length",
                        json_figure(mean_over_papers(metric, papers, truth, scores, NULL, 0)));
    double random = 0;
    for (size_t draw = 0; draw < RANDOM_DRAWS; draw++) {
        for (size_t i = 0; i < truth->n; i++)
            scores[i] = rng_uniform(&rng);
        random += mean_over_papers(metric, papers, truth, scores, NULL, 0) / RANDOM_DRAWS;
    }
    json_object_set_new(row, "random", json_figure(random));
    return row;
}

json_t *skim_measures(const evaluation_t *evaluation, const strings_t *texts, uint64_t seed)
{
    static const ranking_metric_t metrics[] = {
        {"mrr", reciprocal_rank},         {"auroc", auroc},
        {"precision@1", precision_at, 1}, {"precision@3", precision_at, 3},
        {"precision@5", precision_at, 5}, {"recall@1", recall_at, 1},
        {"recall@3", recall_at, 3},       {"recall@5", recall_at, 5},
    };
    json_t *rows = json_array();
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
        json_array_append_new(rows, measure(&metrics[m], evaluation, texts, seed));
    return rows;
}

static int likeliest_first(const void *a, const void *b)
{
    double first = ((const skim_pick_t *)a)->score, second = ((const skim_pick_t *)b)->score;
    return (first < second) - (first > second);
}

GArray *skim_rank(const assistant_t *model, const version_t *version, err_t *err)
{
    g_autoptr(GPtrArray) paragraphs = paragraphs_of(version->document);
    OWNED(cases) *cases = skim_cases_new();
    add_paragraphs(cases, version, paragraphs, NULL, model ? model->format : ASSISTANT_VERSION);
    g_autofree float *outputs = model ? assistant_apply(model, cases, err) : NULL;
    if (model && !outputs)
        return NULL;
    GArray *picks = g_array_new(false, false, sizeof(skim_pick_t));
    for (size_t i = 0; i < paragraphs->len; i++) {
        const node_t *node = paragraphs->pdata[i];
        if (model)
            outputs_activate(TASK_CLASSIFY, outputs + 2 * i, 2, outputs + 2 * i);
        skim_pick_t pick = {node, model ? outputs[2 * i + LINKED]
                                        : (double)g_utf8_strlen(node->text, -1)};
        g_array_append_val(picks, pick);
    }
    g_array_sort(picks, likeliest_first);
    return picks;
}
