/* From the files that a tournament names to its testbed. */
#include "cartography/base/rng.h"
#include "cartography/text/fold.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/targets.h"
#include "sampler/local/compare/tournament.h"
#include "sampler/local/gold.h"

enum {
    HELD_OUT_ONE_IN = 5
};

static uint64_t fingerprint_at(const strings_t *texts, size_t i)
{
    return text_fingerprint(strings_get(texts, i), strings_length(texts, i));
}

/* A round never serves a text twice, so neither may the simulation. */
static gold_t *drop_repeats(const gold_t *all, const char *path)
{
    size_t n = all->items->n, kept = 0;
    g_autofree uint64_t *fingerprints = g_new(uint64_t, n);
    g_autofree uint32_t *rows = g_new(uint32_t, n);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < n; i++) {
        fingerprints[i] = fingerprint_at(all->items->texts, i);
        if (g_hash_table_add(seen, &fingerprints[i]))
            rows[kept++] = (uint32_t)i;
    }
    if (kept < n)
        terminal_note("%s: left out %zu that repeat an earlier text", path, n - kept);
    return gold_select(all, rows, kept);
}

static int hold_out(gold_t **train, gold_t **test, err_t *err)
{
    OWNED(gold) *all = g_steal_pointer(train);
    size_t n = all->items->n, held = n / HELD_OUT_ONE_IN;
    if (held == 0)
        return err_set(err, ERR_INPUT, "%zu items are too few to hold out a test set", n);
    rng_t rng = rng_seeded(0, "held out");
    g_autofree uint32_t *order = rng_permutation(&rng, n);
    *test = gold_select(all, order, held);
    *train = gold_select(all, order + held, n - held);
    return 0;
}

static int read_both(const json_t *options, gold_t **train, gold_t **test, err_t *err)
{
    const char *train_path = params_string(options, "train");
    const char *test_path = params_string(options, "test");
    const json_t *vectors = json_object_get(options, "vectors");
    const json_t *test_vectors = json_object_get(options, "test_vectors");
    if ((test_path && vectors) != (test_vectors != NULL))
        return err_set(err, ERR_USAGE, "--test-vectors goes with --test and --vectors");
    OWNED(gold) *all = gold_read(train_path, vectors, options, &terminal_progress, err);
    if (!all)
        return -1;
    *train = drop_repeats(all, train_path);
    if (!test_path)
        return hold_out(train, test, err);
    if (!(*test = gold_read(test_path, test_vectors, options, &terminal_progress, err)))
        return -1;
    if (vectors && (*test)->vectors->dim != all->vectors->dim)
        return err_set(err, ERR_INPUT, "--vectors has %u columns, and --test-vectors %u",
                       all->vectors->dim, (*test)->vectors->dim);
    return 0;
}

/* Those of both files. */
static strings_t *list_classes(const gold_t *train, const gold_t *test, const char *target,
                               err_t *err)
{
    OWNED(strings) *labels = labels_classes(train->items->labels);
    if (labels_task(train->items->labels) != TASK_CLASSIFY) {
        err_set(err, ERR_INPUT, "compare needs one class for each item, not scores or several");
    } else if (labels->n < 2) {
        err_set(err, ERR_INPUT, "compare needs at least two classes, and --train has one");
    } else if (target && classes_find(labels, target) < 0) {
        err_set(err, ERR_INPUT, "--train has no class '%s'", target);
    } else {
        size_t known = labels->n;
        for (size_t i = 0; i < test->items->n; i++)
            strings_add(labels, strings_get(test->items->labels, i));
        strings_t *classes = labels_classes(labels);
        if (classes->n > known)
            terminal_note("the test set has %zu classes that the pool lacks", classes->n - known);
        return classes;
    }
    return NULL;
}

/* Takes the parts of `from` that it needs. */
static int make_split(gold_t *from, const strings_t *classes, const featurizer_t *featurizer,
                      split_t *split, err_t *err)
{
    items_t *items = from->items;
    split->texts = g_steal_pointer(&items->texts);
    split->targets = labels_to_targets(items->labels, items->lines, TASK_CLASSIFY, classes, err);
    return !split->targets ? -1
                           : featurizer_vectors(featurizer, split->texts, from->vectors,
                                                &terminal_progress, &split->vectors, err);
}

static int build_testbed(tournament_t *self, gold_t *train, gold_t *test, err_t *err)
{
    const json_t *options = self->args->options;
    OWNED(strings) *classes = list_classes(train, test, params_string(options, "target"), err);
    OWNED(featurizer) *featurizer =
        classes ? featurizer_open(options, train->vectors != NULL, train->items->sparse_pairs,
                                  &terminal_progress, err)
                : NULL;
    split_t pool = {0}, held_out = {0};
    if (!featurizer || make_split(train, classes, featurizer, &pool, err) < 0 ||
        make_split(test, classes, featurizer, &held_out, err) < 0) {
        split_clear(&pool);
        split_clear(&held_out);
        return -1;
    }
    self->ids = g_steal_pointer(&train->items->ids);
    self->testbed = testbed_new(g_steal_pointer(&classes), pool, held_out, featurizer->sparse);
    return 0;
}

int tournament_load(tournament_t *self, err_t *err)
{
    OWNED(gold) *train = NULL;
    OWNED(gold) *test = NULL;
    if (read_both(self->args->options, &train, &test, err) < 0)
        return -1;
    size_t n = train->items->n;
    protocol_t asked = self->protocol;
    protocol_fit_to_pool(&self->protocol, n);
    if (self->protocol.rounds == 0)
        return err_set(err, ERR_INPUT, "--initial %zu leaves nothing to pick from a pool of %zu",
                       (size_t)asked.initial, n);
    if (self->protocol.rounds < asked.rounds)
        terminal_note("the pool of %zu runs out after %zu rounds", n,
                      (size_t)self->protocol.rounds);
    return build_testbed(self, train, test, err);
}
