/* From the files that a tournament names to its testbed. */
#include "cartography/base/rng.h"
#include "cartography/text/fold.h"
#include "sampler/formats/targets.h"
#include "sampler/local/class_file.h"
#include "sampler/local/compare/tournament.h"
#include "sampler/local/gold.h"
#include "sampler/local/item_file.h"
#include "workers/models/class_vectors.h"

enum {
    HELD_OUT_ONE_IN = 5,
    CLASSES_NAMED = 10, /* in a note */
};

/* Keeps the ids of off-topic texts apart from those of --train. */
#define OFF_TOPIC_PREFIX "off-topic:"

typedef struct {
    gold_t *train, *test;
    size_t n_on_topic; /* the first of `train` */
    GHashTable *seen;  /* the fingerprints of the texts so far */
} sources_t;

static void sources_clear(sources_t *self)
{
    gold_destroy(&self->train);
    gold_destroy(&self->test);
    g_hash_table_unref(self->seen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sources_t, sources_clear)

/* A round never serves a text twice, so neither may the simulation. */
static gold_t *drop_repeats(const tournament_t *self, const gold_t *all, const char *path,
                            GHashTable *seen)
{
    const strings_t *texts = all->items->texts;
    size_t kept = 0;
    g_autofree uint32_t *rows = g_new(uint32_t, texts->n + 1);
    for (size_t i = 0; i < texts->n; i++) {
        uint64_t fingerprint = text_fingerprint(strings_get(texts, i), strings_length(texts, i));
        if (g_hash_table_add(seen, g_memdup2(&fingerprint, sizeof fingerprint)))
            rows[kept++] = (uint32_t)i;
    }
    if (kept < texts->n)
        progress_note(self->progress, "%s: left out %zu that repeat an earlier text", path,
                      texts->n - kept);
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

static int check_dimensions(const gold_t *train, const gold_t *other, const char *option,
                            err_t *err)
{
    if (train->vectors && other->vectors->dim != train->vectors->dim)
        return err_set(err, ERR_INPUT, "--vectors has %u columns, and %s %u", train->vectors->dim,
                       option, other->vectors->dim);
    return 0;
}

static int read_labeled(const tournament_t *self, sources_t *sources, err_t *err)
{
    const json_t *options = self->options;
    const char *train_path = params_string(options, "train");
    const char *test_path = params_string(options, "test");
    const json_t *vectors = json_object_get(options, "vectors");
    const json_t *test_vectors = json_object_get(options, "test_vectors");
    if ((test_path && vectors) != (test_vectors != NULL))
        return err_set(err, ERR_USAGE, "--test-vectors goes with --test and --vectors");
    OWNED(gold) *all = gold_read(train_path, vectors, options, self->progress, err);
    if (!all)
        return -1;
    sources->train = drop_repeats(self, all, train_path, sources->seen);
    if (!test_path)
        return hold_out(&sources->train, &sources->test, err);
    sources->test = gold_read(test_path, test_vectors, options, self->progress, err);
    return sources->test ? check_dimensions(all, sources->test, "--test-vectors", err) : -1;
}

static gold_t *read_off_topic(const tournament_t *self, const char *path, const json_t *vectors,
                              err_t *err)
{
    OWNED(gold) *all = g_new0(gold_t, 1);
    all->items = item_file_read(path, self->options, READ_POOL, self->progress, err);
    if (!all->items)
        return NULL;
    if (all->items->n == 0) {
        err_set(err, ERR_INPUT, "%s has no texts", path);
        return NULL;
    }
    if (vectors && (!(all->vectors = item_file_vectors(vectors, err)) ||
                    featurizer_check_count(all->vectors, all->items->n, err) < 0))
        return NULL;
    return g_steal_pointer(&all);
}

static int mix_in_off_topic(const tournament_t *self, sources_t *sources, err_t *err)
{
    gold_t *train = sources->train;
    sources->n_on_topic = train->items->n;
    const char *path = params_string(self->options, "off_topic");
    const json_t *vectors = json_object_get(self->options, "off_topic_vectors");
    if ((path && train->vectors) != (vectors != NULL))
        return err_set(err, ERR_USAGE, "--off-topic-vectors goes with --off-topic and --vectors");
    if (!path && g_str_equal(self->protocol.off_topic_answer, "guess"))
        progress_note(self->progress, "--off-topic-answer has no effect without --off-topic");
    if (!path)
        return 0;
    OWNED(gold) *all = read_off_topic(self, path, vectors, err);
    if (!all || check_dimensions(train, all, "--off-topic-vectors", err) < 0)
        return -1;
    if (all->items->sparse_pairs != train->items->sparse_pairs)
        return err_set(err, ERR_INPUT, "only one of --train and --off-topic has LIBSVM features");
    OWNED(gold) *kept = drop_repeats(self, all, path, sources->seen);
    for (size_t i = 0; i < kept->items->n; i++) {
        item_t item = items_get(kept->items, i);
        g_autofree char *id = g_strconcat(OFF_TOPIC_PREFIX, item.id, NULL);
        items_add(train->items, &(item_t){.id = id, .text = item.text, .line = item.line});
        if (train->vectors)
            vectors_add(train->vectors, kept->vectors, i);
    }
    return 0;
}

static void note_test_only(const tournament_t *self, const strings_t *all, const strings_t *known)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t c = 0, named = 0; c < all->n && named <= CLASSES_NAMED; c++)
        if (classes_find(known, strings_get(all, c)) < 0)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   named++ < CLASSES_NAMED ? strings_get(all, c) : "...");
    if (all->n > known->n)
        progress_note(self->progress, "the test set has %zu classes that the pool lacks: %s",
                      all->n - known->n, names->str);
}

/* Those of both files. `labels` has those of --train and then those of the test set. */
static strings_t *list_classes(const tournament_t *self, const gold_t *train,
                               const strings_t *labels, task_t task, err_t *err)
{
    const task_type_t *type = task_type(task);
    const char *target = params_string(self->options, "target");
    OWNED(strings) *known =
        type->has_classes ? labels_classes(train->items->labels) : strings_new();
    if (type->has_classes && !type->several && known->n < 2) {
        err_set(err, ERR_INPUT, "compare needs at least two classes, and --train has one");
        return NULL;
    }
    if (target && classes_find(known, target) < 0) {
        err_set(err, ERR_INPUT, "--train has no class '%s'", target);
        return NULL;
    }
    strings_t *all = type->has_classes ? labels_classes(labels) : strings_new();
    note_test_only(self, all, known);
    return all;
}

static strings_t *join_labels(const sources_t *sources)
{
    strings_t *labels = strings_copy(sources->train->items->labels);
    for (size_t i = 0; i < sources->test->items->n; i++)
        strings_add(labels, strings_get(sources->test->items->labels, i));
    return labels;
}

/* What both splits are made with. */
typedef struct {
    task_t task;
    const strings_t *classes;
    const featurizer_t *featurizer;
    const progress_t *progress;
} mold_t;

/* Takes the parts of `from` that it needs. The first n have labels. */
static int make_split(gold_t *from, size_t n, const mold_t *mold, split_t *split, err_t *err)
{
    items_t *items = from->items;
    OWNED(strings) *labels = strings_new();
    for (size_t i = 0; i < n; i++)
        strings_add(labels, strings_get(items->labels, i));
    split->texts = g_steal_pointer(&items->texts);
    split->targets = labels_to_targets(labels, items->lines, mold->task, mold->classes, err);
    return !split->targets ? -1
                           : featurizer_vectors(mold->featurizer, split->texts, from->vectors,
                                                mold->progress, &split->vectors, err);
}

/* Adds the classes of --class-file, and sets `*names` to the vectors of all, where there are any.
 */
static int name_classes(const tournament_t *self, const featurizer_t *featurizer,
                        strings_t **classes, vectors_t **names, err_t *err)
{
    if (!params_string(self->options, "class_file"))
        return 0;
    OWNED(class_file) *file = class_file_read(self->options, self->progress, err);
    if (!file)
        return -1;
    if (!featurizer->encoder) {
        progress_note(self->progress, "--class-file has no effect without --encoder");
        return 0;
    }
    if ((*classes)->n == 0)
        return err_set(err, ERR_USAGE, "--class-file needs classes, and the labels are scores");
    OWNED(strings) *used = g_steal_pointer(classes);
    *classes = class_file_classes(file, used, self->progress);
    OWNED(strings) *phrases = class_file_phrases(file, *classes);
    return class_vectors(featurizer, phrases, names, err);
}

static int build_testbed(tournament_t *self, sources_t *sources, err_t *err)
{
    gold_t *train = sources->train, *test = sources->test;
    OWNED(strings) *labels = join_labels(sources);
    const char *task_given = params_string(self->options, "task");
    task_t task = task_given ? task_parse(task_given) : labels_task(labels);
    OWNED(strings) *classes = list_classes(self, train, labels, task, err);
    if (!classes)
        return -1;
    OWNED(featurizer) *featurizer = featurizer_open(
        self->options, train->vectors != NULL, train->items->sparse_pairs, self->progress, err);
    OWNED(vectors) *names = NULL;
    if (!featurizer || name_classes(self, featurizer, &classes, &names, err) < 0)
        return -1;
    mold_t mold = {task, classes, featurizer, self->progress};
    split_t pool = {0}, held_out = {0};
    if (make_split(train, sources->n_on_topic, &mold, &pool, err) < 0 ||
        make_split(test, test->items->n, &mold, &held_out, err) < 0) {
        split_clear(&pool);
        split_clear(&held_out);
        return -1;
    }
    self->ids = g_steal_pointer(&train->items->ids);
    self->testbed = testbed_new(g_steal_pointer(&classes), pool, held_out, featurizer->sparse);
    self->testbed->names = g_steal_pointer(&names);
    return 0;
}

static int fit_protocol(tournament_t *self, size_t n, err_t *err)
{
    protocol_t asked = self->protocol;
    protocol_fit_to_pool(&self->protocol, n);
    if (self->protocol.rounds == 0)
        return err_set(err, ERR_INPUT, "--initial %zu leaves nothing to pick from a pool of %zu",
                       (size_t)asked.initial, n);
    if (self->protocol.rounds < asked.rounds)
        progress_note(self->progress, "the pool of %zu runs out after %zu rounds", n,
                      (size_t)self->protocol.rounds);
    return 0;
}

int tournament_load(tournament_t *self, err_t *err)
{
    g_auto(sources_t) sources = {
        .seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    if (read_labeled(self, &sources, err) < 0 || mix_in_off_topic(self, &sources, err) < 0 ||
        fit_protocol(self, sources.train->items->n, err) < 0 ||
        build_testbed(self, &sources, err) < 0)
        return -1;
    return protocol_check(&self->protocol, self->testbed, params_string(self->options, "target"),
                          err);
}
