/* `reviews convert` and `reviews match`. */
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/commands/commands.h"
#include "sampler/studies/reviews/corpus/revisions.h"
#include "sampler/studies/reviews/formats/nlpeer.h"

static const param_t convert_options[] = {
    {"output", PARAM_STRING, "FOLDER", "A new or empty folder", .required = true, .letter = 'o'},
    {"reviewers", PARAM_FLAG, NULL, "Keep the reviewers' names"},
    {"revisions", PARAM_STRING, "CORPUS",
     "Published papers. One with a draft's very title and abstract becomes its next version"},
    {"pair", PARAM_STRINGS, "DRAFT=PAPER", "Also join these two, once you have checked the match"},
    {0},
};

/* From each draft's id to that of its revision. */
static json_t *chosen_pairs(const args_t *args, const review_corpus_t *drafts,
                            const review_corpus_t *published, err_t *err)
{
    json_auto_t *pairs = json_object();
    OWNED(revision_index) *index = revision_index_new(published);
    for (size_t i = 0; i < drafts->versions->len; i = review_corpus_next_paper(drafts, i)) {
        revision_match_t best[REVISION_CANDIDATES];
        revision_index_match(index, review_corpus_get(drafts, i), best);
        json_object_set_new(pairs, review_corpus_get(drafts, i)->paper,
                            best[0].exact && !best[1].exact ? json_string(best[0].version->paper)
                                                            : json_null());
    }
    size_t i;
    json_t *pair;
    json_array_foreach (json_object_get(args->options, "pair"), i, pair) {
        g_auto(GStrv) ids = g_strsplit(json_string_value(pair), "=", 2);
        if (g_strv_length(ids) != 2 || !json_object_get(pairs, ids[0])) {
            err_set(err, ERR_USAGE, "--pair %s does not start with a draft's id and \"=\"",
                    json_string_value(pair));
            return NULL;
        }
        json_object_set_new(pairs, ids[0], json_string(ids[1]));
    }
    return g_steal_pointer(&pairs);
}

/* Moves each revision out of `published`, whose place there stays empty. */
static int attach(review_corpus_t *drafts, review_corpus_t *published, const json_t *pairs,
                  err_t *err)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < published->versions->len; i++)
        g_hash_table_insert(places, g_strdup(review_corpus_get(published, i)->paper),
                            &published->versions->pdata[i]);
    for (size_t i = 0; i < drafts->versions->len;) {
        i = review_corpus_next_paper(drafts, i);
        const version_t *last = review_corpus_get(drafts, i - 1);
        const char *id = params_string(pairs, last->paper);
        version_t **place = id ? g_hash_table_lookup(places, id) : NULL;
        if (id && !(place && *place))
            return err_set(
                err, ERR_INPUT,
                place ? "two drafts are paired with %s" : "--revisions has no paper named %s", id);
        if (!id)
            continue;
        version_t *revision = g_steal_pointer(place);
        g_free(revision->paper);
        revision->paper = g_strdup(last->paper);
        revision->number = last->number + 1;
        g_ptr_array_insert(drafts->versions, (int)i++, revision);
    }
    return 0;
}

static int add_revisions(const args_t *args, review_corpus_t *drafts, err_t *err)
{
    OWNED(review_corpus) *published =
        corpus_open(params_string(args->options, "revisions"), args, 1, err);
    json_auto_t *pairs = published ? chosen_pairs(args, drafts, published, err) : NULL;
    unsigned before = drafts->versions->len;
    if (!pairs || attach(drafts, published, pairs, err) < 0)
        return -1;
    terminal_note(
        "found the revision of %u of %zu drafts; `cartal reviews match` lists near matches",
        drafts->versions->len - before, json_object_size(pairs));
    return 0;
}

static int run_convert(const args_t *args, err_t *err)
{
    const char *folder = params_string(args->options, "output");
    bool revisions = params_string(args->options, "revisions");
    if (!revisions && json_object_get(args->options, "pair"))
        return err_set(err, ERR_USAGE, "--pair needs --revisions");
    OWNED(review_corpus) *corpus = corpus_open(args->operands[0], args, 0, err);
    if (!corpus || (revisions && add_revisions(args, corpus, err) < 0) ||
        nlpeer_write(corpus, folder, params_flag(args->options, "reviewers"), err) < 0)
        return -1;
    json_int_t papers = 0, reviews = 0;
    for (size_t i = 0; i < corpus->versions->len; i++) {
        papers += review_corpus_is_draft(corpus, i);
        reviews += review_corpus_get(corpus, i)->reviews->len;
    }
    json_auto_t *record = json_pack("{s:s, s:I, s:i, s:I}", "folder", folder, "papers", papers,
                                    "versions", corpus->versions->len, "reviews", reviews);
    table_print_record(args->json, record);
    return 0;
}

const command_t reviews_convert_command = {
    .name = "reviews convert",
    .operands = "CORPUS",
    .summary = "Write a corpus in the layout of NLPeer",
    .details = CORPUS_HELP,
    .example = "cartal reviews convert PeerRead/data/acl_2017 -o ACL-17 --revisions anthology-tei",
    .options = {convert_options, corpus_params},
    .run = run_convert,
};

static int run_match(const args_t *args, err_t *err)
{
    g_autoptr(GPtrArray) corpora = corpus_open_all(args, err);
    if (!corpora)
        return -1;
    const review_corpus_t *drafts = corpora->pdata[0];
    OWNED(revision_index) *index = revision_index_new(corpora->pdata[1]);
    OWNED(table) *table = table_new(args->json, "draft rank paper bleu exact title");
    for (size_t i = 0; i < drafts->versions->len; i = review_corpus_next_paper(drafts, i)) {
        const version_t *draft = review_corpus_get(drafts, i);
        revision_match_t best[REVISION_CANDIDATES];
        revision_index_match(index, draft, best);
        for (int rank = 0; rank < REVISION_CANDIDATES && best[rank].version; rank++)
            table_add(table,
                      json_pack("{s:s, s:i, s:s, s:o, s:b, s:s, s:s}", "draft", draft->paper,
                                "rank", rank + 1, "paper", best[rank].version->paper, "bleu",
                                json_figure(best[rank].bleu), "exact", best[rank].exact, "title",
                                best[rank].version->title, "draft_title", draft->title));
        if (!best[0].version)
            terminal_note("%s has no match", draft->paper);
    }
    return 0;
}

const command_t reviews_match_command = {
    .name = "reviews match",
    .operands = "DRAFTS PUBLISHED",
    .summary = "Find each draft's revision by its title and abstract",
    .details =
        "Lists the five published papers with the highest sentence BLEU for each draft. Both "
        "arguments are corpora. " CORPUS_HELP,
    .example = "cartal reviews match PeerRead/data/acl_2017 anthology-tei",
    .options = {corpus_params},
    .run = run_match,
};
