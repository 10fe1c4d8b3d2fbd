#include "sampler/studies/reviews/tasks/skim_traits.h"

#include "sampler/formats/span.h"
#include "sampler/studies/reviews/corpus/words.h"
#include "sampler/studies/reviews/tasks/cues.h"

#include <math.h>

enum {
    SHORTEST_TERM = 4, /* bytes */
    USUAL_PARAGRAPHS = 25
};

enum {
    LENGTH = 0,
    PAPER_SIZE = 10,
    CONSTANT
};

/* The penalty on weights hardly touches a trait this large. So the model starts from length, and
 * all else counts only as far as there are links enough to prove it. */
static const float free_scale = 40;

static const char claims[] = " may might could suggest* likely however should only all most not ";

/* From each of the words that could be a term to the number of texts that have it. */
static void count_terms(GHashTable *counts, const strings_t *words)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < words->n; i++) {
        char *word = (char *)strings_get(words, i);
        if (strlen(word) >= SHORTEST_TERM && !g_ascii_isdigit(*word) &&
            g_hash_table_add(seen, word))
            g_hash_table_insert(counts, g_strdup(word),
                                (char *)g_hash_table_lookup(counts, word) + 1);
    }
}

static GHashTable *terms_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

typedef struct {
    GHashTable *title_terms, *terms;
    const GPtrArray *paragraphs;
} paper_terms_t;

static void measure(const paper_terms_t *paper, size_t i, float *out)
{
    const node_t *node = paper->paragraphs->pdata[i];
    const node_t *before = i ? paper->paragraphs->pdata[i - 1] : NULL;
    OWNED(strings) *words = words_of(node->text);
    g_autoptr(GHashTable) own = terms_new();
    count_terms(own, words);
    double in_title = 0, unique = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, own);
    for (void *term; g_hash_table_iter_next(&each, &term, NULL);) {
        in_title += g_hash_table_contains(paper->title_terms, term);
        unique += GPOINTER_TO_SIZE(g_hash_table_lookup(paper->terms, term)) == 1;
    }
    span_t text = span_trim(span_of(node->text));
    const double traits[PAPER_SIZE] = {
        log1p((double)text.length),
        2.0 * (double)i / paper->paragraphs->len,
        !before || before->parent != node->parent,
        2 * in_title / (g_hash_table_size(paper->title_terms) + 1),
        3 * unique / (g_hash_table_size(own) + 5),
        log1p((double)cue_count(claims, words)),
        log1p((double)span_count(text, '(')),
        log1p((double)cue_count(" fig figure figures table tables ", words)),
        log1p((double)cue_count(" http https www doi ", words)),
        text.length && span_end(text)[-1] == ':',
    };
    for (size_t t = 0; t < G_N_ELEMENTS(traits); t++)
        out[t] = (float)traits[t];
}

float *skim_traits(const version_t *version, const GPtrArray *paragraphs, uint32_t format)
{
    size_t n = paragraphs->len;
    g_autoptr(GHashTable) title_terms = terms_new(), terms = terms_new();
    OWNED(strings) *title = words_of(version->title);
    count_terms(title_terms, title);
    for (size_t i = 0; i < n; i++) {
        OWNED(strings) *words = words_of(((const node_t *)paragraphs->pdata[i])->text);
        count_terms(terms, words);
    }
    float *traits = g_new0(float, (n + 1) * SKIM_TRAITS);
    double means[SKIM_TRAITS] = {0};
    for (size_t i = 0; i < n; i++)
        measure(&(paper_terms_t){title_terms, terms, paragraphs}, i, traits + i * SKIM_TRAITS);
    for (size_t j = 0; j < n * SKIM_TRAITS; j++)
        means[j % SKIM_TRAITS] += traits[j] / (double)n;
    /* A long paper spreads its links thinner. */
    means[CONSTANT] = -1;
    means[PAPER_SIZE] = -log((double)n / USUAL_PARAGRAPHS);
    for (size_t j = 0; j < n * SKIM_TRAITS; j++)
        traits[j] -= (float)means[j % SKIM_TRAITS];
    for (float *own = traits; format > 1 && own < traits + n * SKIM_TRAITS; own += SKIM_TRAITS) {
        own[LENGTH] *= free_scale;
        own[PAPER_SIZE] *= free_scale;
        own[CONSTANT] *= free_scale;
    }
    return traits;
}
