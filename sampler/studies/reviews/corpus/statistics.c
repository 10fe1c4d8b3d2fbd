#include "sampler/studies/reviews/corpus/statistics.h"

#include "sampler/studies/reviews/corpus/words.h"

#include <libstemmer.h>
#include <math.h>

static GHashTable *counts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void count(GHashTable *counts, const char *word, size_t times)
{
    size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, word));
    g_hash_table_insert(counts, g_strdup(word), GSIZE_TO_POINTER(before + times));
}

static void count_words(GHashTable *counts, const char *text)
{
    OWNED(strings) *words = words_of(text);
    for (size_t i = 0; i < words->n; i++)
        count(counts, strings_get(words, i), 1);
}

static int commonest_first(const void *a, const void *b, void *counts)
{
    size_t first = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, *(char *const *)a));
    size_t second = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, *(char *const *)b));
    return first == second ? strcmp(*(char *const *)a, *(char *const *)b)
                           : (first < second) * 2 - 1;
}

static GHashTable *vocabulary_of(GHashTable *word_counts)
{
    g_autoptr(GHashTable) counts = counts_new();
    struct sb_stemmer *stemmer = sb_stemmer_new("english", "UTF_8");
    GHashTableIter each;
    g_hash_table_iter_init(&each, word_counts);
    for (void *word, *times; g_hash_table_iter_next(&each, &word, &times);)
        if (!word_is_common(word) && !g_ascii_isdigit(*(char *)word))
            count(counts, (const char *)sb_stemmer_stem(stemmer, word, (int)strlen(word)),
                  GPOINTER_TO_SIZE(times));
    sb_stemmer_delete(stemmer);
    unsigned n;
    g_autofree void **stems = g_hash_table_get_keys_as_array(counts, &n);
    g_qsort_with_data(stems, (int)n, sizeof *stems, commonest_first, counts);
    GHashTable *vocabulary = counts_new();
    for (size_t i = 0; i < (n + 9) / 10; i++)
        g_hash_table_add(vocabulary, g_strdup(stems[i]));
    return vocabulary;
}

static void add_value(GArray *sample, double value)
{
    if (!isnan(value))
        g_array_append_val(sample, value);
}

static void add_draft(corpus_statistics_t *self, const review_corpus_t *corpus, size_t i)
{
    const version_t *draft = review_corpus_get(corpus, i);
    decision_t decision = review_corpus_decision(corpus, i);
    self->papers++;
    self->decided += decision != DECISION_UNKNOWN;
    self->accepted += decision == DECISION_ACCEPTED;
    size_t reviews = 0, sentences = 0;
    for (size_t end = review_corpus_next_paper(corpus, i); i < end; i++)
        reviews += review_corpus_get(corpus, i)->reviews->len;
    for (size_t n = 0; n < draft->document->nodes->len; n++)
        sentences += document_get(draft->document, n)->sentences->len;
    add_value(self->reviews_per_paper, (double)reviews);
    add_value(self->sentences_per_paper, draft->full_text ? (double)sentences : NAN);
}

static GArray *sample_new(void)
{
    return g_array_new(false, false, sizeof(double));
}

corpus_statistics_t *corpus_statistics_new(const review_corpus_t *corpus)
{
    corpus_statistics_t *self = g_new(corpus_statistics_t, 1);
    *self = (corpus_statistics_t){.versions = corpus->versions->len,
                                  .reviews_per_paper = sample_new(),
                                  .sentences_per_paper = sample_new(),
                                  .sentences_per_review = sample_new(),
                                  .scores = sample_new()};
    g_autoptr(GHashTable) in_reviews = counts_new(), in_abstracts = counts_new();
    for (size_t v = 0; v < corpus->versions->len; v++) {
        const version_t *version = review_corpus_get(corpus, v);
        if (review_corpus_is_draft(corpus, v)) {
            add_draft(self, corpus, v);
            count_words(in_abstracts, version->abstract);
        }
        for (size_t r = 0; r < version->reviews->len; r++) {
            const review_t *review = version_review(version, r);
            g_autofree char *text = review_text(review);
            self->reviews++;
            self->review_tokens += words_count_tokens(text);
            count_words(in_reviews, text);
            add_value(self->sentences_per_review, (double)review_count_sentences(review));
            if (!isnan(review_overall(review)))
                add_value(self->scores, rating_normalize(corpus->scale, review_overall(review)));
        }
    }
    self->review_vocabulary = vocabulary_of(in_reviews);
    self->abstract_vocabulary = vocabulary_of(in_abstracts);
    return self;
}

void corpus_statistics_destroy(corpus_statistics_t **self_p)
{
    corpus_statistics_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->reviews_per_paper);
    g_array_unref(self->sentences_per_paper);
    g_array_unref(self->sentences_per_review);
    g_array_unref(self->scores);
    g_hash_table_unref(self->review_vocabulary);
    g_hash_table_unref(self->abstract_vocabulary);
    g_free(self);
}

double vocabulary_overlap(GHashTable *a, GHashTable *b)
{
    unsigned shared = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, a);
    for (void *stem; g_hash_table_iter_next(&each, &stem, NULL);)
        shared += g_hash_table_contains(b, stem) ? 1 : 0;
    unsigned n_a = g_hash_table_size(a), n_b = g_hash_table_size(b);
    return n_a && n_b ? (double)shared / (n_a + n_b - shared) : NAN;
}
