/* The texts that have the keywords of each class in turn. A keyword is the set of its n-gram
 * columns, so it matches whole words as the tokenizer folds them, and the scan needs no texts. */
#include "cartography/strategies/keywords.h"

#include "cartography/base/rng.h"
#include "cartography/strategies/choose.h"
#include "cartography/strategies/random.h"

#include <math.h>

enum {
    MAX_WORDS = 2000
};

typedef struct {
    rows_t *words;    /* one row of columns for each keyword */
    uint32_t *owners; /* each one's place among the spec's keywords */
} lexicon_t;

static char *class_of(const char *seed)
{
    return g_strstrip(g_strndup(seed, strcspn(seed, "=")));
}

static void add_words(strings_t *words, const char *seed)
{
    const char *equals = strchr(seed, '=');
    g_auto(GStrv) parts = g_strsplit(equals ? equals + 1 : "", ",", -1);
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            strings_add(words, *part);
}

int keywords_check(const round_spec_t *spec, err_t *err)
{
    OWNED(strings) *words = strings_new();
    for (const char *const *seed = spec->keywords; *seed; seed++) {
        size_t before = words->n;
        g_autofree char *class = class_of(*seed);
        add_words(words, *seed);
        if (!*class || words->n == before)
            return err_set(err, ERR_USAGE, "keywords look like CLASS=word,word, not \"%s\"", *seed);
    }
    return words->n > MAX_WORDS ? err_set(err, ERR_USAGE, "at most %d keywords", MAX_WORDS) : 0;
}

static bool has_label(const round_spec_t *spec, const targets_t *targets, const char *seed)
{
    g_autofree char *class = class_of(seed);
    if (targets->task == TASK_REGRESS)
        return targets_vary(targets);
    for (size_t c = 0; spec->classes && c < MIN(spec->classes->n, targets->width); c++) {
        if (!g_str_equal(class, strings_get(spec->classes, c)))
            continue;
        for (size_t i = 0; i < targets->n; i++)
            if (targets->classes ? targets->classes[i] == c
                                 : targets->values[i * targets->width + c] > 0)
                return true;
    }
    return false;
}

char *keywords_missing_class(const round_spec_t *spec, const targets_t *targets)
{
    for (const char *const *seed = spec->keywords; *seed; seed++)
        if (!has_label(spec, targets, *seed))
            return class_of(*seed);
    return NULL;
}

static bool has_column(row_t row, uint32_t column)
{
    for (size_t e = 0; e < row.n_entries; e++)
        if (row.columns[e] == column)
            return true;
    return false;
}

/* A word's columns at the start of a text and inside one differ only in its pair with what comes
 * before, so those that both have are its own. */
static rows_t *find_columns(const strings_t *words)
{
    OWNED(strings) *texts = strings_new();
    for (size_t w = 0; w < words->n; w++) {
        g_autofree char *inside = g_strconcat(". ", strings_get(words, w), NULL);
        const char *forms[] = {strings_get(words, w), inside};
        for (size_t i = 0; i < 4; i++) /* each twice, as the terms of one text alone do not count */
            strings_add(texts, forms[i % 2]);
    }
    OWNED(pool) *pool = pool_from_texts(texts, NULL, SPARSE_NGRAMS);
    OWNED(rows) *both = pool_rows(pool, NULL, pool->n);
    rows_t *rows = rows_new(0, SPARSE_COLUMNS);
    for (size_t w = 0; w < words->n; w++) {
        row_t first = rows_get(both, 4 * w), own = {.values = first.values};
        g_autofree uint32_t *columns = g_new(uint32_t, first.n_entries + 1);
        for (size_t e = 0; e < first.n_entries; e++)
            if (has_column(rows_get(both, 4 * w + 1), first.columns[e]))
                columns[own.n_entries++] = first.columns[e];
        own.columns = columns;
        rows_add(rows, own);
    }
    return rows;
}

/* Seeks only the classes without a label, as long as there are any. */
static int compile(const round_spec_t *spec, const examples_t *labeled, fit_t *fit, err_t *err)
{
    if (!spec->keywords[0]) {
        fit->strategy = &random_strategy;
        fit->fallback = g_strdup("random stands in for keywords because --keywords gives none");
        return 0;
    }
    if (labeled->rows->sparse_dim == 0)
        return err_set(err, ERR_USAGE, "keywords need n-grams: add --features both");
    g_autofree char *missing = keywords_missing_class(spec, labeled->targets);
    OWNED(strings) *words = strings_new();
    g_autofree uint32_t *owners = g_new(uint32_t, MAX_WORDS);
    for (uint32_t k = 0; spec->keywords[k]; k++) {
        size_t before = words->n;
        if (!missing || !has_label(spec, labeled->targets, spec->keywords[k]))
            add_words(words, spec->keywords[k]);
        while (before < words->n)
            owners[before++] = k;
    }
    OWNED(rows) *rows = find_columns(words);
    GByteArray *out = g_byte_array_new();
    rows_pack(rows, out);
    pack_array(out, owners, words->n, sizeof *owners);
    fit->extra = g_byte_array_free_to_bytes(out);
    return 0;
}

static void close_lexicon(void *state)
{
    g_autofree lexicon_t *self = state;
    rows_destroy(&self->words);
    g_free(self->owners);
}

static void *open_lexicon(const fit_t *fit, const space_t *space G_GNUC_UNUSED)
{
    unpack_t in = fit_extra(fit);
    lexicon_t *self = g_new(lexicon_t, 1);
    self->words = rows_unpack(&in);
    size_t n = self->words ? self->words->n : 0;
    self->owners = unpack_array(&in, n, sizeof *self->owners);
    unpack_require(&in, self->words && self->words->sparse_dim == SPARSE_COLUMNS);
    for (size_t w = 0; w < n && !in.failed; w++)
        unpack_require(&in, self->owners[w] < ROUND_MAX_KEYWORDS);
    if (!in.failed)
        return self;
    close_lexicon(self);
    return NULL;
}

static bool matches(row_t word, row_t text)
{
    for (size_t e = 0; e < word.n_entries; e++)
        if (!has_column(text, word.columns[e]))
            return false;
    return word.n_entries > 0;
}

/* A random key, lower for a rarer keyword, so that common ones do not crowd the others out. */
static void score(const shard_view_t *view, float *keys)
{
    const rows_t *words = ((const lexicon_t *)view->state)->words;
    OWNED(rows) *rows = space_rows(view->space);
    features_expand(view->shard, view->space, NULL, view->shard->n, rows);
    for (size_t i = 0; i < rows->n; i++) {
        double share = INFINITY;
        for (size_t w = 0; w < words->n && view->space->idf; w++) {
            row_t word = rows_get(words, w);
            for (size_t e = matches(word, rows_get(rows, i)) ? word.n_entries : 0; e-- > 0;)
                share = fmin(share, space_share(view->space, word.columns[e]));
        }
        rng_t rng = {rng_mix(view->fit->seed, view->shard->fingerprints[i])};
        keys[i] = (float)fmin(0, log(share * (1 - rng_uniform(&rng))));
    }
}

/* The class with most keywords in the text. `*lead` is how many more than any other has. */
static size_t find_owner(const lexicon_t *lexicon, row_t text, double *lead)
{
    double hits[ROUND_MAX_KEYWORDS] = {0};
    for (size_t w = 0; w < lexicon->words->n; w++)
        hits[lexicon->owners[w]] += matches(rows_get(lexicon->words, w), text);
    size_t owner = choose_best(hits, ROUND_MAX_KEYWORDS);
    *lead = hits[owner] > 0 ? hits[owner] : -INFINITY;
    hits[owner] = 0;
    *lead -= hits[choose_best(hits, ROUND_MAX_KEYWORDS)];
    return owner;
}

static int take_turns(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    const rows_t *head = selection->head->rows;
    lexicon_t *lexicon = open_lexicon(selection->fit, NULL);
    g_autofree double *leads = g_new(double, head->n);
    g_autofree uint32_t *owners = g_new(uint32_t, head->n);
    for (size_t i = 0; i < head->n; i++)
        owners[i] = (uint32_t)find_owner(lexicon, rows_get(head, i), &leads[i]);
    close_lexicon(lexicon);
    choose_in_turns(choice, leads, owners, head->n);
    if (choice->n < choose_count(selection))
        choice->fallback = g_strdup_printf(
            "random items fill the batch because the keywords match only %zu", choice->n);
    return 0;
}

const strategy_t keywords_strategy = {
    .name = "keywords",
    .summary = "The texts with the --keywords of each class in turn, to start without labels",
    .takes_scores = true,
    .fit = compile,
    .open = open_lexicon,
    .close = close_lexicon,
    .score = score,
    .head_size = choose_sample_size,
    .select = take_turns,
};
