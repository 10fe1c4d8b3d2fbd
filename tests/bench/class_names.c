/* What class names are worth on one data set: with no label, and over `compare`'s 500 labels. Also
 * the calibration of `train`'s model. Takes the set's folder and the prefix of its vectors' files,
 * and optionally "skewed". */
#include "cartography/base/rng.h"
#include "cartography/lab/trial.h"
#include "cartography/model/predictor.h"
#include "cartography/names/phrase.h"
#include "cartography/text/fold.h"
#include "sampler/formats/npy.h"
#include "sampler/formats/read/reader.h"
#include "sampler/formats/targets.h"
#include "workers/models/class_vectors.h"

#include <math.h>
#include <stdio.h>

enum {
    BINS = 10,
    SKEW = 20
};

static err_t err;

static void *need(void *result)
{
    if (!result)
        g_error("%s", err.message);
    return result;
}

/* Without copies. If skewed, each class keeps a share of its items, from all down to 1 in 20. */
static split_t read_split(char **arguments, const char *name, strings_t **classes)
{
    g_autofree char *texts = g_strdup_printf("%s/%s.jsonl", arguments[1], name);
    g_autofree char *vectors = g_strdup_printf("%s-%s.npy", arguments[2], name);
    OWNED(items) *items = need(items_read(texts, NULL, NULL, &err));
    OWNED(npy) *file = need(npy_read(vectors, &err));
    *classes = *classes ? *classes : labels_classes(items->labels);
    OWNED(targets) *targets =
        need(labels_to_targets(items->labels, NULL, TASK_CLASSIFY, *classes, &err));
    OWNED(vectors) *all = vectors_new(file->values, file->n_rows, (uint32_t)file->n_columns);
    rng_t rng = rng_seeded(0, "skew");
    g_autofree uint32_t *ranks = rng_permutation(&rng, targets->width),
                        *kept = g_new(uint32_t, items->n);
    g_autofree uint64_t *fingerprints = g_new(uint64_t, items->n);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t n = 0;
    for (uint32_t i = 0; i < items->n; i++) {
        double share =
            pow(arguments[3] ? SKEW : 1, ranks[targets->classes[i]] / (1.0 - targets->width));
        fingerprints[i] =
            text_fingerprint(strings_get(items->texts, i), strings_length(items->texts, i));
        kept[n] = i;
        n += rng_uniform(&rng) < share && g_hash_table_add(seen, &fingerprints[i]);
    }
    return (split_t){.texts = strings_select(items->texts, kept, n),
                     .vectors = vectors_select(all, kept, n),
                     .targets = targets_select(targets, kept, n)};
}

static vectors_t *embed_names(const strings_t *classes)
{
    feature_choice_t choice = {.dense = true, .encoder = "all-MiniLM-L6-v2"};
    OWNED(featurizer) *featurizer = need(featurizer_new(choice, NULL, &err));
    OWNED(strings) *phrases = strings_new();
    for (size_t c = 0; c < classes->n; c++) {
        g_autofree char *phrase = class_phrase(strings_get(classes, c), NULL);
        strings_add(phrases, phrase);
    }
    vectors_t *names = NULL;
    class_vectors(featurizer, phrases, &names, &err);
    return need(names);
}

typedef struct {
    double accuracy, calibration_error;
} figures_t;

/* The model of `train` from the n labels at `rows`, on the test set. */
static figures_t measure(const testbed_t *testbed, const uint32_t *rows, size_t n, bool with_pool)
{
    OWNED(examples) *pool = examples_from_pool(testbed->pool, NULL, testbed->pool->n, NULL);
    OWNED(examples) *labeled =
        examples_from_pool(testbed->pool, rows, n, targets_select(testbed->train.targets, rows, n));
    training_t training = {.names = testbed->names, .pool = pool, .beyond_pool = 0.5f};
    OWNED(predictor) *predictor =
        need(predictor_train(with_pool ? &training : &(training_t){0}, labeled, NULL, &err));
    g_autofree float *outputs = predictor_apply(predictor, NULL, testbed->held_out, &err);
    const targets_t *truth = testbed->test.targets;
    double gaps[BINS] = {0}, percent = 100.0 / (double)truth->n;
    figures_t figures = {0};
    for (size_t i = 0; i < truth->n; i++) {
        float *chances = outputs + i * truth->width;
        task_classify.activate(chances, truth->width, chances);
        uint32_t best = outputs_best(chances, truth->width);
        double right = best == truth->classes[i];
        figures.accuracy += right * percent;
        gaps[MIN((int)(chances[best] * BINS), BINS - 1)] += right - chances[best];
    }
    for (size_t bin = 0; bin < BINS; bin++)
        figures.calibration_error += fabs(gaps[bin]) / (double)truth->n;
    return figures;
}

static double area_of(const trial_t *trial)
{
    double sum = 0;
    for (size_t i = 0; i < trial->n_verdicts; i++)
        sum += trial->verdicts[i].headline;
    return 100 * sum / (double)trial->n_verdicts;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        g_error("usage: class_names FOLDER VECTORS [skewed]");
    strings_t *classes = NULL;
    split_t train = read_split(argv, "train", &classes), test = read_split(argv, "test", &classes);
    OWNED(testbed) *testbed = testbed_new(classes, train, test, SPARSE_NGRAMS);
    trial_plan_t plan = {.testbed = testbed, .spec = round_spec_defaults()};
    params_set_defaults(protocol_params, &plan.protocol);
    OWNED(trial) *without = need(trial_run(&plan, &err));
    testbed->names = embed_names(classes);
    OWNED(trial) *with = need(trial_run(&plan, &err));

    rng_t rng = rng_seeded(0, "labels");
    g_autofree uint32_t *drawn = rng_permutation(&rng, testbed->pool->n);
    g_autofree char *name = g_path_get_basename(argv[1]);
    printf("| %s%s | %.1f | %.1f | %.1f | %.3f | %.3f | %.3f |\n", name, argv[3] ? ", skewed" : "",
           measure(testbed, drawn, 0, true).accuracy, area_of(without), area_of(with),
           measure(testbed, drawn, 500, false).calibration_error,
           measure(testbed, drawn, 500, true).calibration_error,
           measure(testbed, with->picks, 500, true).calibration_error);
    return 0;
}
