#include "sampler/studies/reviews/corpus/revisions.h"

#include "cartography/base/rng.h"
#include "sampler/studies/reviews/corpus/words.h"

#include <math.h>
#include <xxhash.h>

enum {
    ORDERS = 4
};

typedef struct {
    uint64_t hash;
    uint32_t order, owner, count;
} gram_t;

typedef struct {
    const version_t *version;
    size_t length; /* in words */
    uint64_t hash; /* of all of them */
} summary_words_t;

struct revision_index {
    GArray *candidates; /* of summary_words_t */
    GArray *grams;      /* by hash, then by owner */
};

static int by_hash(const void *a, const void *b)
{
    const gram_t *first = a, *second = b;
    return first->hash != second->hash ? (first->hash > second->hash) * 2 - 1
                                       : (int)first->owner - (int)second->owner;
}

static summary_words_t add_grams(GArray *grams, const version_t *version, uint32_t owner)
{
    g_autofree char *text = g_strconcat(version->title, " ", version->abstract, NULL);
    OWNED(strings) *words = words_of(text);
    for (size_t i = 0; i < words->n; i++) {
        gram_t gram = {.owner = owner, .count = 1};
        for (; gram.order < ORDERS && i + gram.order < words->n; gram.order++) {
            const char *word = strings_get(words, i + gram.order);
            gram.hash = rng_mix(gram.hash, XXH3_64bits(word, strlen(word)));
            g_array_append_val(grams, gram);
        }
    }
    return (summary_words_t){version, words->n, XXH3_64bits(words->bytes, words->starts[words->n])};
}

static void sort_and_count(GArray *grams)
{
    g_array_sort(grams, by_hash);
    gram_t *all = (gram_t *)grams->data;
    unsigned kept = 0;
    for (size_t i = 0; i < grams->len; i++)
        if (kept && by_hash(&all[kept - 1], &all[i]) == 0)
            all[kept - 1].count++;
        else
            all[kept++] = all[i];
    g_array_set_size(grams, kept);
}

revision_index_t *revision_index_new(const review_corpus_t *published)
{
    revision_index_t *self = g_new(revision_index_t, 1);
    self->candidates = g_array_new(false, false, sizeof(summary_words_t));
    self->grams = g_array_new(false, false, sizeof(gram_t));
    for (size_t next = 0; next < published->versions->len;) {
        next = review_corpus_next_paper(published, next);
        summary_words_t words =
            add_grams(self->grams, review_corpus_get(published, next - 1), self->candidates->len);
        g_array_append_val(self->candidates, words);
    }
    sort_and_count(self->grams);
    return self;
}

void revision_index_destroy(revision_index_t **self_p)
{
    revision_index_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->candidates);
    g_array_unref(self->grams);
    g_free(self);
}

static void count_shared(const GArray *grams, gram_t wanted, uint32_t *shared)
{
    const gram_t *all = (const gram_t *)grams->data;
    size_t low = 0;
    for (size_t high = grams->len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].hash < wanted.hash)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < grams->len && all[low].hash == wanted.hash; low++)
        shared[all[low].owner * ORDERS + wanted.order] += MIN(all[low].count, wanted.count);
}

static double bleu(const uint32_t *shared, size_t length, size_t reference_length)
{
    if (!shared[ORDERS - 1])
        return 0;
    double logarithm = fmin(0, 1 - (double)reference_length / (double)length);
    for (size_t order = 0; order < ORDERS; order++)
        logarithm += log(shared[order] / (double)(length - order)) / ORDERS;
    return exp(logarithm);
}

void revision_index_match(const revision_index_t *self, const version_t *draft,
                          revision_match_t best[REVISION_CANDIDATES])
{
    g_autoptr(GArray) grams = g_array_new(false, false, sizeof(gram_t));
    summary_words_t wanted = add_grams(grams, draft, 0);
    sort_and_count(grams);
    g_autofree uint32_t *shared = g_new0(uint32_t, (self->candidates->len + 1) * ORDERS);
    for (size_t i = 0; i < grams->len; i++)
        count_shared(self->grams, g_array_index(grams, gram_t, i), shared);
    memset(best, 0, REVISION_CANDIDATES * sizeof *best);
    for (size_t c = 0; wanted.length && c < self->candidates->len; c++) {
        summary_words_t words = g_array_index(self->candidates, summary_words_t, c);
        bool exact = words.hash == wanted.hash;
        revision_match_t match = {
            words.version, exact ? 1 : bleu(shared + c * ORDERS, words.length, wanted.length),
            exact};
        for (size_t rank = 0; rank < REVISION_CANDIDATES; rank++)
            if (match.bleu > best[rank].bleu) {
                revision_match_t displaced = best[rank];
                best[rank] = match;
                match = displaced;
            }
    }
}
