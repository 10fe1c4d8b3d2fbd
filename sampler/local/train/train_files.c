#include "sampler/local/train/train_files.h"

#include "cartography/blend/blend.h"
#include "proto/params.h"
#include "sampler/local/class_file.h"
#include "sampler/local/item_file.h"
#include "sampler/local/train/labeled.h"
#include "sampler/local/train/unlabeled.h"
#include "workers/models/class_vectors.h"

const param_t train_files_options[] = {
    {"labeled", PARAM_STRINGS, "FILE",
     "Items with labels; may be repeated. Required unless there are --class-file and --encoder"},
    {"pool", PARAM_STRING, "FILE", "Texts to learn from too, without their labels"},
    LABELED_TASK_OPTION,
    LABELED_VECTORS_OPTION,
    {0},
};

typedef struct {
    labeled_files_t *labeled;
    class_file_t *classes; /* or NULL */
    unlabeled_t *pool;     /* or NULL */
} sources_t;

static void sources_clear(sources_t *self)
{
    labeled_files_destroy(&self->labeled);
    class_file_destroy(&self->classes);
    unlabeled_destroy(&self->pool);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sources_t, sources_clear)

static int check_blends(const json_t *options, task_t task, err_t *err)
{
    const char *option = params_string(options, "class_file") ? "--class-file" : "--pool";
    if (!params_string(options, "class_file") && !params_string(options, "pool"))
        return 0;
    if (!task_type(task)->has_classes)
        return err_set(err, ERR_USAGE, "%s helps with classes, and the labels are scores", option);
    if (!g_str_equal(params_string(options, "learner"), "linear") ||
        json_object_get(options, "cost"))
        return err_set(err, ERR_USAGE, "%s needs the default learner, without --cost", option);
    return 0;
}

static int add_classes(sources_t *self, const json_t *options, const progress_t *progress,
                       err_t *err)
{
    if (!(self->classes = class_file_read(options, progress, err)))
        return -1;
    OWNED(strings) *all = class_file_classes(self->classes, self->labeled->classes, progress);
    if (all->n < 2 && !task_type(self->labeled->targets->task)->several)
        return err_set(err, ERR_INPUT, "--class-file has one class, so there is nothing to learn");
    return labeled_use_classes(self->labeled, all, err);
}

static int add_pool(sources_t *self, const json_t *options, const progress_t *progress, err_t *err)
{
    const items_t *labeled = self->labeled->items;
    if (!(self->pool = unlabeled_read(options, labeled->texts, BLEND_POOL_ROWS, progress, err)))
        return -1;
    if (labeled->n && self->pool->n_read && labeled->sparse_pairs != self->pool->sparse_pairs)
        return err_set(err, ERR_INPUT,
                       "one of --labeled and --pool has LIBSVM rows, and the other texts");
    if (self->pool->share < 1)
        progress_note(progress, "--pool: learning from a random %zu of its %zu texts",
                      self->pool->texts->n, self->pool->n_read);
    return 0;
}

static int read_sources(sources_t *self, const json_t *options, const progress_t *progress,
                        err_t *err)
{
    const json_t *paths = json_object_get(options, "labeled");
    bool has_classes = params_string(options, "class_file");
    bool has_names = has_classes && params_string(options, "encoder") &&
                     g_strcmp0(params_string(options, "features"), "ngrams") != 0;
    if (!paths && !has_names)
        return err_set(err, ERR_USAGE, "--labeled is required%s",
                       has_classes ? ", unless an --encoder reads the names in --class-file" : "");
    if (!(self->labeled = labeled_files_read(paths, options, progress, err)))
        return -1;
    labeled_files_merge_votes(self->labeled, progress);
    if ((!has_names && labeled_check(self->labeled, err) < 0) ||
        check_blends(options, self->labeled->targets->task, err) < 0 ||
        (has_classes && add_classes(self, options, progress, err) < 0))
        return -1;
    if (has_classes && !has_names)
        progress_note(progress, "without --encoder, the names in --class-file teach nothing");
    return params_string(options, "pool") ? add_pool(self, options, progress, err) : 0;
}

/* The rows of --vectors for the labeled items, then for the pool's sample. */
static vectors_t *select_vectors(const sources_t *self, const json_t *paths, err_t *err)
{
    const labeled_files_t *labeled = self->labeled;
    const unlabeled_t *pool = self->pool;
    OWNED(vectors) *all = item_file_vectors(paths, err);
    if (!all || featurizer_check_count(all, labeled->n_read + (pool ? pool->n_read : 0), err) < 0)
        return NULL;
    vectors_t *rows = vectors_new(NULL, 0, all->dim);
    for (size_t i = 0; i < labeled->items->n; i++)
        vectors_add(rows, all, g_array_index(labeled->positions, uint32_t, i));
    for (size_t i = 0; pool && i < pool->texts->n; i++)
        vectors_add(rows, all, labeled->n_read + pool->positions[i]);
    return rows;
}

/* The labeled items and then the pool's sample, in one space. */
static examples_t *featurize(const sources_t *self, const trainer_t *trainer, const json_t *options,
                             space_t **space, err_t *err)
{
    const json_t *paths = json_object_get(options, "vectors");
    OWNED(vectors) *given = paths ? select_vectors(self, paths, err) : NULL;
    if (paths && !given)
        return NULL;
    OWNED(strings) *texts = strings_copy(self->labeled->items->texts);
    for (size_t i = 0; self->pool && i < self->pool->texts->n; i++)
        strings_add(texts, strings_get(self->pool->texts, i));
    return trainer_examples(trainer, texts, given, NULL, space, err);
}

static examples_t *first_examples(const examples_t *all, size_t n)
{
    g_autofree uint32_t *which = g_new(uint32_t, n + 1);
    for (uint32_t i = 0; i < n; i++)
        which[i] = i;
    return examples_select(all, which, n);
}

static int train(const sources_t *self, const trainer_t *opened, const json_t *options,
                 model_t *model, err_t *err)
{
    OWNED(examples) *all = featurize(self, opened, options, &model->space, err);
    OWNED(strings) *phrases =
        self->classes ? class_file_phrases(self->classes, model->classes) : NULL;
    OWNED(vectors) *names = NULL;
    if (!all || (phrases && class_vectors(opened->featurizer, phrases, &names, err) < 0))
        return -1;
    OWNED(examples) *labeled =
        self->pool ? first_examples(all, self->labeled->items->n) : g_steal_pointer(&all);
    labeled->targets = targets_copy(self->labeled->targets);
    trainer_t trainer = *opened;
    trainer.training.names = names;
    trainer.training.pool = all;
    /* Nobody says whether the model is for this pool or for new texts, so it is for both. */
    trainer.training.beyond_pool = self->pool ? 1 - (float)self->pool->share / 2 : 1;
    return trainer_finish(&trainer, model, labeled, NULL, err);
}

train_result_t *train_files(const json_t *options, const progress_t *progress, err_t *err)
{
    g_auto(sources_t) sources = {0};
    if (read_sources(&sources, options, progress, err) < 0)
        return NULL;
    const labeled_files_t *labeled = sources.labeled;
    bool has_pairs = labeled->items->sparse_pairs || (sources.pool && sources.pool->sparse_pairs);
    OWNED(trainer) *trainer = trainer_open(options, has_pairs, progress, err);
    OWNED(train_result) *result = g_new(train_result_t, 1);
    *result = (train_result_t){.model = model_new(labeled->targets, labeled->classes),
                               .labeled = labeled->items->n,
                               .unlabeled = sources.pool ? sources.pool->texts->n : 0};
    if (!trainer || train(&sources, trainer, options, result->model, err) < 0)
        return NULL;
    if (!result->labeled)
        progress_note(progress, "no label has tested the names yet, so the confidence is a guess");
    return g_steal_pointer(&result);
}

void train_result_destroy(train_result_t **self_p)
{
    if (*self_p)
        model_destroy(&(*self_p)->model);
    g_clear_pointer(self_p, g_free);
}
