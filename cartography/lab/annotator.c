#include "cartography/lab/annotator.h"

#include "cartography/base/rng.h"

annotator_t *annotator_new(const testbed_t *testbed, const protocol_t *protocol, uint64_t seed,
                           bool keeps_texts)
{
    annotator_t *self = g_new(annotator_t, 1);
    *self = (annotator_t){
        .testbed = testbed,
        .protocol = protocol,
        .seed = seed,
        .keeps_texts = keeps_texts,
        .labeled_rows = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1),
        .labeled = examples_from_pool(testbed->pool, NULL, 0, NULL),
        .skipped = examples_from_pool(testbed->pool, NULL, 0, NULL),
    };
    return self;
}

void annotator_destroy(annotator_t **self_p)
{
    g_autofree annotator_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->labeled_rows);
    examples_destroy(&self->labeled);
    examples_destroy(&self->skipped);
}

/* Moves the first item of each class to the front. */
static void cover_classes(const targets_t *truth, uint32_t *order, size_t n)
{
    g_autofree bool *covered = g_new0(bool, truth->width);
    for (size_t i = 0, front = 0; i < n; i++) {
        uint32_t row = order[i];
        bool is_new = false;
        for (size_t c = 0; row < truth->n && c < truth->width; c++)
            if (!covered[c] && targets_value(truth, row, c) > 0)
                is_new = covered[c] = true;
        if (is_new) {
            order[i] = order[front];
            order[front++] = row;
        }
    }
}

uint32_t *annotator_choose_start(const annotator_t *self)
{
    rng_t rng = rng_seeded(self->seed, "initial labels");
    uint32_t *order = rng_permutation(&rng, self->testbed->pool->n);
    if (self->protocol->cover_classes)
        cover_classes(self->testbed->train.targets, order, self->testbed->pool->n);
    return order;
}

/* A guess is any class, and a mistake any other. For scores and several labels, both are the label
 * of a random item. */
static void answer(const annotator_t *self, uint32_t row, targets_t *labels, size_t i)
{
    const targets_t *truth = self->testbed->train.targets;
    rng_t rng = {rng_mix(rng_seeded(self->seed, "annotator").state, row)};
    bool errs = rng_uniform(&rng) < self->protocol->noise, guesses = row >= truth->n;
    uint32_t width = truth->width;
    if (!truth->classes) {
        size_t source = errs || guesses ? rng_below(&rng, truth->n) : row;
        memcpy(labels->values + i * width, truth->values + source * width, width * sizeof(float));
    } else if (guesses) {
        labels->classes[i] = (uint32_t)rng_below(&rng, width);
    } else {
        uint32_t shift = errs && width > 1 ? 1 + (uint32_t)rng_below(&rng, width - 1) : 0;
        labels->classes[i] = (truth->classes[row] + shift) % width;
    }
}

static void add_rows(examples_t *examples, const pool_t *pool, const uint32_t *rows, size_t n)
{
    OWNED(examples) *more = examples_from_pool(pool, rows, n, NULL);
    examples_append(examples, more);
}

void annotator_catch_up(annotator_t *self, const uint32_t *picks, size_t n)
{
    const testbed_t *testbed = self->testbed;
    const targets_t *truth = testbed->train.targets;
    bool skips = g_strcmp0(self->protocol->off_topic_answer, "guess") != 0;
    g_autofree uint32_t *skipped = g_new(uint32_t, n - self->n_answers + 1);
    size_t before = self->labeled_rows->len, n_skipped = 0;
    for (; self->n_answers < n; self->n_answers++) {
        uint32_t row = picks[self->n_answers];
        if (skips && row >= truth->n)
            skipped[n_skipped++] = row;
        else
            g_array_append_val(self->labeled_rows, row);
    }
    const uint32_t *rows = (const uint32_t *)self->labeled_rows->data;
    size_t n_labeled = self->labeled_rows->len;
    add_rows(self->skipped, testbed->pool, skipped, n_skipped);
    add_rows(self->labeled, testbed->pool, rows + before, n_labeled - before);
    self->labeled->targets = targets_new(truth->task, n_labeled, truth->width);
    for (size_t i = 0; i < n_labeled; i++)
        answer(self, rows[i], self->labeled->targets, i);
    if (self->keeps_texts)
        self->labeled->texts = strings_select(testbed->train.texts, rows, n_labeled);
}
