#include "sampler/studies/reviews/links/linker.h"

#include "cartography/stats/metrics.h"
#include "sampler/console/table.h"
#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/commands/commands.h"
#include "sampler/studies/reviews/links/answers.h"

static const param_t options[] = {
    {"unresolved", PARAM_FLAG, NULL, "Also list mentions whose target was not found"},
    {"answers", PARAM_STRING, "FILE", "Score the links against these, such as exp_links.csv"},
    {"splits", PARAM_STRING, "FILE",
     "A table of paper_id and split: use only the papers of --split"},
    {"split", PARAM_STRING, "NAME", "The part of --splits", "test", .choices = "train|dev|test"},
    {0},
};

static json_t *link_json(const version_t *version, const review_t *review, const link_t *link)
{
    g_autofree char *text = passage_text(link->sentence, link->field->text);
    g_autofree char *mention =
        passage_text(&(passage_t){.start = link->start, .end = link->end}, link->field->text);
    return json_pack("{s:s, s:i, s:s, s:s, s:s?, s:s?, s:s, s:s, s:s, s:b}", "paper",
                     version->paper, "version", version->number, "review", review->id, "sentence",
                     link->sentence->id, "target", link->target, "node",
                     link->node ? link->node->id : NULL, "type", link_type_name(link->type),
                     "mention", mention, "text", text, "missing", link->missing);
}

static void add_links(json_t *rows, const version_t *version, bool unresolved)
{
    OWNED(linker) *linker = version->reviews->len ? linker_new(version->document) : NULL;
    for (size_t r = 0; r < version->reviews->len; r++) {
        g_autoptr(GArray) links = linker_find(linker, version_review(version, r));
        for (size_t i = 0; i < links->len; i++) {
            const link_t *link = &g_array_index(links, link_t, i);
            if (link->node || unresolved)
                json_array_append_new(rows, link_json(version, version_review(version, r), link));
        }
    }
}

static char *pair_key(const char *paper, const char *sentence, const char *node)
{
    return g_strjoin("\n", paper, sentence, node, NULL);
}

/* The last place is for types that cartal does not have. */
static size_t type_named(const char *name)
{
    size_t type = 0;
    while (type < N_LINK_TYPES && !g_str_equal(name, link_type_name(type)))
        type++;
    return type;
}

static json_t *tally_json(const char *type, tally_t tally)
{
    return json_pack("{s:s, s:I, s:I, s:o, s:o, s:o}", "type", type, "answers",
                     (json_int_t)tally.support, "found", (json_int_t)tally.predicted, "precision",
                     json_figure(tally_precision(tally)), "recall",
                     json_figure(tally_recall(tally)), "f1", json_figure(tally_f1(tally)));
}

/* Over pairs of a sentence and a node. A right one counts under the type that the answer has. */
static int score(const args_t *args, const json_t *rows, GHashTable *papers, err_t *err)
{
    g_autoptr(GArray) answers = link_answers_read(params_string(args->options, "answers"), err);
    if (!answers)
        return -1;
    tally_t tallies[N_LINK_TYPES + 1] = {0}, all = {0};
    g_autoptr(GHashTable) truth = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < answers->len; i++) {
        const link_answer_t *answer = &g_array_index(answers, link_answer_t, i);
        g_autofree char *key = pair_key(answer->paper, answer->sentence, answer->node);
        if (!g_hash_table_contains(papers, answer->paper) || g_hash_table_contains(truth, key))
            continue;
        g_hash_table_insert(truth, g_steal_pointer(&key), &tallies[type_named(answer->type)]);
        tallies[type_named(answer->type)].support++;
    }
    if (!g_hash_table_size(truth))
        return err_set(err, ERR_INPUT, "none of the answers concerns these papers");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *key = pair_key(params_string(row, "paper"), params_string(row, "sentence"),
                                        params_string(row, "node"));
        tally_t *right = g_hash_table_lookup(truth, key);
        (right ?: &tallies[type_named(params_string(row, "type"))])->predicted++;
        if (right)
            right->hits++;
    }
    OWNED(table) *table = table_new(args->json, "type answers found precision recall f1");
    for (size_t type = 0; type <= N_LINK_TYPES; type++) {
        tally_t tally = tallies[type];
        all = (tally_t){all.hits + tally.hits, all.predicted + tally.predicted,
                        all.support + tally.support};
        if (tally.predicted || tally.support)
            table_add(table,
                      tally_json(type < N_LINK_TYPES ? link_type_name(type) : "other", tally));
    }
    table_add(table, tally_json("all", all));
    return 0;
}

static int run(const args_t *args, err_t *err)
{
    const char *path = params_string(args->options, "splits");
    bool scoring = params_string(args->options, "answers");
    g_autoptr(GHashTable) splits = path ? paper_splits_read(path, err) : NULL;
    OWNED(review_corpus) *corpus =
        splits || !path ? corpus_open(args->operands[0], args, 0, err) : NULL;
    if (!corpus)
        return -1;
    json_auto_t *rows = json_array();
    g_autoptr(GHashTable) papers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t v = 0; v < corpus->versions->len; v++) {
        const version_t *version = review_corpus_get(corpus, v);
        if (!version->reviews->len ||
            (splits && g_strcmp0(g_hash_table_lookup(splits, version->paper),
                                 params_string(args->options, "split")) != 0))
            continue;
        g_hash_table_add(papers, version->paper);
        add_links(rows, version, !scoring && params_flag(args->options, "unresolved"));
    }
    if (!g_hash_table_size(papers))
        return err_set(err, ERR_INPUT, "%s has no reviews%s", args->operands[0],
                       splits ? " of the papers in that split" : "");
    if (scoring)
        return score(args, rows, papers, err);
    table_print(args->json, "paper sentence type target mention", rows);
    return 0;
}

const command_t reviews_links_command = {
    .name = "reviews links",
    .operands = "CORPUS",
    .summary = "Link what reviews mention to its place in the paper",
    .details =
        "Finds figures, tables, sections, equations, references, pages, lines, paragraphs and "
        "quotes. Sentences and targets go by their ITG `ix`. " CORPUS_HELP,
    .example = "cartal reviews links f1000rd/itg --json\n"
               "cartal reviews links f1000rd/itg --answers exp_links.csv --splits splits.csv",
    .options = {options, corpus_params},
    .run = run,
};
