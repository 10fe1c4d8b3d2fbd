#include "sampler/studies/reviews/corpus/corpus.h"

#include "cartography/base/parallel.h"

#include <math.h>

enum {
    MOST_RATINGS = 101
};

double rating_normalize(rating_scale_t scale, double score)
{
    return scale.high > scale.low ? (score - scale.low) / (scale.high - scale.low) : 0.5;
}

uint32_t rating_count(rating_scale_t scale)
{
    double steps = scale.step > 0 ? round((scale.high - scale.low) / scale.step) : 0;
    return (uint32_t)MIN(steps + 1, MOST_RATINGS);
}

uint32_t rating_class(rating_scale_t scale, double normalized)
{
    double count = rating_count(scale);
    return (uint32_t)fmin(fmax(normalized * count, 0), count - 1);
}

static rating_scale_t observed_scale(const review_corpus_t *self)
{
    rating_scale_t scale = {INFINITY, -INFINITY, 1};
    for (size_t v = 0; v < self->versions->len; v++) {
        const version_t *version = review_corpus_get(self, v);
        for (size_t r = 0; r < version->reviews->len; r++) {
            const json_t *overall = json_object_get(version_review(version, r)->scores, "overall");
            const verdict_t *verdict = score_verdict(overall);
            double score = score_parse(overall);
            scale.low = fmin(scale.low, verdict ? fmin(score, 0) : score);
            scale.high = fmax(scale.high, verdict ? fmax(score, verdict->top) : score);
            if (fabs(fmod(score, 1)) > 0)
                scale.step = fmin(scale.step, fmod(score, 0.5) == 0 ? 0.5 : 0.1);
        }
    }
    return scale.low <= scale.high ? scale : (rating_scale_t){0};
}

/* `papers` maps an id to the place of that paper's first appearance. */
static int by_paper_and_number(const void *a, const void *b, void *papers)
{
    const version_t *first = *(version_t *const *)a, *second = *(version_t *const *)b;
    int order = GPOINTER_TO_INT(g_hash_table_lookup(papers, first->paper)) -
                GPOINTER_TO_INT(g_hash_table_lookup(papers, second->paper));
    return order ? order : (int)first->number - (int)second->number;
}

static void sort_versions(GPtrArray *versions)
{
    g_autoptr(GHashTable) papers = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = versions->len; i-- > 0;)
        g_hash_table_insert(papers, ((version_t *)versions->pdata[i])->paper, GUINT_TO_POINTER(i));
    g_ptr_array_sort_with_data(versions, by_paper_and_number, papers);
}

typedef struct {
    review_corpus_t *corpus;
    err_t **failures; /* for each version */
} completion_t;

static void complete_one(void *context, size_t i, unsigned lane G_GNUC_UNUSED)
{
    const completion_t *self = context;
    err_t err = {0};
    if (version_complete(review_corpus_get(self->corpus, i), &err) < 0)
        self->failures[i] = g_memdup2(&err, sizeof err);
}

static int complete_all(review_corpus_t *self, err_t *err)
{
    g_autofree err_t **failures = g_new0(err_t *, self->versions->len);
    parallel_for(self->versions->len, complete_one, &(completion_t){self, failures});
    int status = 0;
    for (size_t i = self->versions->len; i-- > 0; g_free(failures[i]))
        if (failures[i]) {
            *err = *failures[i];
            status = -1;
        }
    return status;
}

review_corpus_t *review_corpus_new(const char *name, GPtrArray *found, err_t *err)
{
    OWNED(review_corpus) *self = g_new(review_corpus_t, 1);
    *self = (review_corpus_t){g_utf8_make_valid(name, -1), versions_new()};
    sort_versions(found);
    version_t *last = NULL;
    for (size_t i = 0; i < found->len; i++) {
        version_t *version = found->pdata[i];
        if (!last || last->number != version->number || !g_str_equal(last->paper, version->paper))
            g_ptr_array_add(self->versions, last = g_steal_pointer(&found->pdata[i]));
        else if (version_merge(last, version, err) < 0)
            return NULL;
    }
    if (complete_all(self, err) < 0)
        return NULL;
    self->scale = observed_scale(self);
    self->editors_decide = self->scale.high > VERDICT_APPROVE;
    return g_steal_pointer(&self);
}

void review_corpus_destroy(review_corpus_t **self_p)
{
    review_corpus_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->name);
    g_ptr_array_unref(self->versions);
    g_free(self);
}

bool review_corpus_is_draft(const review_corpus_t *self, size_t i)
{
    return i == 0 ||
           !g_str_equal(review_corpus_get(self, i - 1)->paper, review_corpus_get(self, i)->paper);
}

size_t review_corpus_next_paper(const review_corpus_t *self, size_t i)
{
    while (++i < self->versions->len && !review_corpus_is_draft(self, i))
        continue;
    return i;
}

decision_t review_corpus_decision(const review_corpus_t *self, size_t i)
{
    decision_t decision = DECISION_UNKNOWN;
    for (size_t v = i, end = review_corpus_next_paper(self, i); v < end; v++)
        decision = MAX(decision, review_corpus_get(self, v)->decision);
    if (decision != DECISION_UNKNOWN || self->editors_decide)
        return decision;
    const version_t *draft = review_corpus_get(self, i);
    for (size_t r = 0; r < draft->reviews->len && decision != DECISION_REJECTED; r++) {
        const json_t *overall = json_object_get(version_review(draft, r)->scores, "overall");
        if (score_verdict(overall))
            decision =
                score_parse(overall) == VERDICT_APPROVE ? DECISION_ACCEPTED : DECISION_REJECTED;
    }
    return decision;
}

int review_corpus_set_range(review_corpus_t *self, double low, double high, err_t *err)
{
    rating_scale_t seen = observed_scale(self);
    if (seen.step > 0 && (seen.low < low || seen.high > high))
        return err_set(err, ERR_INPUT, "%s has scores from %g to %g, outside the scale %g:%g",
                       self->name, seen.low, seen.high, low, high);
    self->scale = (rating_scale_t){low, high, seen.step > 0 ? seen.step : 1};
    return 0;
}
