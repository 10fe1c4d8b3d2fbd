/* Only values that somebody chose for an item are candidates for it. So the work grows with the
 * votes, and a confusion matrix holds only the cells that occur, however many classes there are. */
#include "cartography/agreement/agreement.h"

#include <math.h>

enum {
    MAX_ITERATIONS = 100
};

#define TOLERANCE 1e-6
/* Each row of a confusion matrix starts with this many right votes and wrong votes. */
#define PRIOR_RIGHT 2.0
#define PRIOR_WRONG 1.0

/* An item's value that may be the true one. */
typedef struct {
    uint32_t value;
    double probability;
} candidate_t;

/* Where one vote, under one candidate, counts in the annotator's matrix. */
typedef struct {
    uint32_t row, cell;
} tally_t;

typedef struct {
    const votes_t *votes;
    GArray *candidates, *tallies; /* by item; by item, then candidate, then vote */
    size_t *ends;                 /* of each item's candidates */
    double *counts;               /* of values, then of the matrices' rows and cells */
    size_t n_counts;
} model_t;

static uint32_t count_for(model_t *self, GHashTable *known, uint64_t a, uint64_t b)
{
    uint64_t key = a * (self->votes->n_values + 1) + b;
    void *position = g_hash_table_lookup(known, GSIZE_TO_POINTER(key));
    if (!position)
        g_hash_table_insert(known, GSIZE_TO_POINTER(key),
                            position = GSIZE_TO_POINTER(self->n_counts++));
    return GPOINTER_TO_UINT(position);
}

static void add_candidates(model_t *self, GHashTable *known, size_t first, size_t end)
{
    const vote_t *votes = self->votes->votes;
    for (size_t c = first; c < end; c++) {
        size_t alike = 0, earlier = 0;
        for (size_t v = first; v < end; v++) {
            alike += votes[v].value == votes[c].value;
            earlier += votes[v].value == votes[c].value && v < c;
        }
        if (earlier)
            continue;
        candidate_t candidate = {votes[c].value, (double)alike / (double)(end - first)};
        g_array_append_val(self->candidates, candidate);
        for (size_t v = first; v < end; v++) {
            uint64_t row = votes[v].annotator * self->votes->n_values + candidate.value;
            tally_t tally = {count_for(self, known, row, self->votes->n_values),
                             count_for(self, known, row, votes[v].value)};
            g_array_append_val(self->tallies, tally);
        }
    }
    self->ends[votes[first].item] = self->candidates->len;
}

static candidate_t *candidate_at(const model_t *self, size_t c)
{
    return &g_array_index(self->candidates, candidate_t, c);
}

/* An item with one vote says nothing about its annotator. */
static void maximize(model_t *self)
{
    memset(self->counts, 0, self->n_counts * sizeof *self->counts);
    const tally_t *tally = (const tally_t *)(void *)self->tallies->data;
    for (size_t first = 0, end, c = 0; first < self->votes->n; first = end) {
        end = votes_item_end(self->votes, first);
        for (; c < self->ends[self->votes->votes[first].item]; c++) {
            const candidate_t *candidate = candidate_at(self, c);
            double weight = end - first > 1 ? candidate->probability : 0;
            self->counts[candidate->value] += candidate->probability;
            for (size_t v = first; v < end; v++, tally++) {
                self->counts[tally->row] += weight;
                self->counts[tally->cell] += weight;
            }
        }
    }
}

static double log_likelihood(const model_t *self, uint32_t value, const vote_t *votes,
                             const tally_t *tallies, size_t n)
{
    double wrong = PRIOR_WRONG / (double)MAX(self->votes->n_values - 1, 1);
    double sum = log(self->counts[value] + 1);
    for (size_t v = 0; v < n; v++)
        sum +=
            log((self->counts[tallies[v].cell] + (votes[v].value == value ? PRIOR_RIGHT : wrong)) /
                (self->counts[tallies[v].row] + PRIOR_RIGHT + PRIOR_WRONG));
    return sum;
}

/* Returns the largest change of a probability. */
static double expect(model_t *self, double *logs)
{
    const tally_t *tallies = (const tally_t *)(void *)self->tallies->data;
    double change = 0;
    for (size_t first = 0, end, start = 0; first < self->votes->n; first = end) {
        const vote_t *votes = self->votes->votes + first;
        end = votes_item_end(self->votes, first);
        size_t n = self->ends[votes->item] - start;
        double top = -INFINITY, sum = 0;
        for (size_t c = 0; c < n; c++, tallies += end - first) {
            logs[c] = log_likelihood(self, candidate_at(self, start + c)->value, votes, tallies,
                                     end - first);
            top = fmax(top, logs[c]);
        }
        for (size_t c = 0; c < n; c++)
            sum += exp(logs[c] - top);
        for (size_t c = 0; c < n; c++) {
            double *probability = &candidate_at(self, start + c)->probability;
            change = fmax(change, fabs(*probability - exp(logs[c] - top) / sum));
            *probability = exp(logs[c] - top) / sum;
        }
        start += n;
    }
    return change;
}

static uint32_t likeliest(const candidate_t *candidates, size_t n)
{
    uint32_t best = DAWID_SKENE_TIE;
    double top = -1;
    for (size_t c = 0; c < n; c++) {
        if (candidates[c].probability > top - 1e-3)
            best = candidates[c].probability > top + 1e-3 ? candidates[c].value : DAWID_SKENE_TIE;
        top = fmax(top, candidates[c].probability);
    }
    return best;
}

static dawid_skene_t *conclude(const model_t *self)
{
    const votes_t *votes = self->votes;
    dawid_skene_t *fit = g_new(dawid_skene_t, 1);
    *fit = (dawid_skene_t){g_new0(uint32_t, votes->n_items), g_new0(double, votes->n_annotators)};
    g_autofree double *checked = g_new0(double, votes->n_annotators);
    for (size_t first = 0, end, start = 0; first < votes->n; first = end) {
        uint32_t item = votes->votes[first].item;
        end = votes_item_end(votes, first);
        const candidate_t *candidates = candidate_at(self, start);
        size_t n = self->ends[item] - start;
        fit->values[item] = likeliest(candidates, n);
        for (size_t v = first; v < end && end - first > 1; v++) {
            checked[votes->votes[v].annotator]++;
            for (size_t c = 0; c < n; c++)
                if (candidates[c].value == votes->votes[v].value)
                    fit->quality[votes->votes[v].annotator] += candidates[c].probability;
        }
        start += n;
    }
    for (size_t a = 0; a < votes->n_annotators; a++)
        fit->quality[a] = checked[a] > 0 ? fit->quality[a] / checked[a] : NAN;
    return fit;
}

dawid_skene_t *dawid_skene_fit(const votes_t *votes)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(candidate_t));
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(tally_t));
    g_autofree size_t *ends = g_new0(size_t, votes->n_items);
    model_t model = {votes, candidates, tallies, ends, .n_counts = votes->n_values};
    for (size_t first = 0; first < votes->n; first = votes_item_end(votes, first))
        add_candidates(&model, known, first, votes_item_end(votes, first));

    g_autofree double *counts = model.counts = g_new(double, model.n_counts + 1);
    g_autofree double *logs = g_new(double, votes->n_values);
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        maximize(&model);
        if (expect(&model, logs) < TOLERANCE)
            break;
    }
    return conclude(&model);
}

void dawid_skene_destroy(dawid_skene_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->values);
    g_free((*self_p)->quality);
    g_clear_pointer(self_p, g_free);
}
