#include "sampler/local/sample/dataset.h"

#include "cartography/features/fingerprint_set.h"
#include "cartography/learn/consensus.h"
#include "cartography/scout/partial.h"
#include "sampler/formats/targets.h"
#include "sampler/local/class_file.h"
#include "sampler/local/item_file.h"
#include "sampler/local/skipped_files.h"
#include "workers/models/class_vectors.h"
#include "workers/models/featurizer.h"

/* Turns the encoder's progress within one chunk into progress through the file. */
typedef struct {
    const progress_t *progress;
    size_t first, n, total;
} chunk_span_t;

static void report_chunk(void *context, const char *stage, size_t done, size_t total)
{
    const chunk_span_t *span = context;
    progress_report(span->progress, stage, span->first + span->n * done / MAX(total, 1),
                    span->total);
}

/* `positions` are places in `given` less `offset`. */
static int vectors_for(const featurizer_t *featurizer, const strings_t *texts,
                       const vectors_t *given, size_t offset, const uint32_t *positions,
                       chunk_span_t span, vectors_t **vectors, err_t *err)
{
    OWNED(vectors) *own = given ? vectors_new(NULL, 0, given->dim) : NULL;
    for (size_t i = 0; own && i < texts->n; i++)
        vectors_add(own, given, offset + positions[i]);
    return featurizer_vectors(featurizer, texts, own, &(progress_t){report_chunk, &span}, vectors,
                              err);
}

static void gather_pool(dataset_t *self, sparse_kind_t sparse)
{
    self->pool = pool_new();
    for (size_t c = 0; c < self->file->chunks->len; c++) {
        pool_chunk_t *chunk = self->file->chunks->pdata[c];
        pool_add(self->pool, g_steal_pointer(&chunk->features));
    }
    OWNED(pool) *seed = pool_featurize(self->labeled->items->texts, NULL, sparse);
    for (size_t s = 0; s < seed->n_shards; s++)
        pool_add(self->pool, g_steal_pointer(&seed->shards[s]));
}

static void find_first_rows(dataset_t *self)
{
    const pool_t *pool = self->pool;
    OWNED(fingerprint_set) *seen = fingerprint_set_new(pool->n);
    self->is_first = g_new0(bool, pool->n + 1);
    for (size_t s = 0; s < pool->n_shards; s++)
        fingerprint_set_add(seen, pool->shards[s]->fingerprints, pool->shards[s]->n, NULL,
                            self->is_first + pool->first_rows[s]);
    for (size_t row = 0; row < pool->n; row++)
        self->n_different += self->is_first[row];
}

static int add_vectors(dataset_t *self, const vectors_t *given, const progress_t *progress,
                       err_t *err)
{
    const labeled_files_t *labeled = self->labeled;
    const strings_t *texts = labeled->items->texts;
    pool_t *pool = self->pool;
    size_t total = labeled->n_read + self->file->n_read, n_chunks = self->file->chunks->len;
    if (given && featurizer_check_count(given, total, err) < 0)
        return -1;
    for (size_t c = 0; c < n_chunks; c++) {
        const pool_chunk_t *chunk = self->file->chunks->pdata[c];
        chunk_span_t span = {progress, pool->first_rows[c], chunk->texts->n, total};
        if (vectors_for(self->featurizer, chunk->texts, given, labeled->n_read, chunk->positions,
                        span, &pool->shards[c]->vectors, err) < 0)
            return -1;
    }
    size_t first = pool->first_rows[n_chunks];
    OWNED(vectors) *vectors = NULL;
    if (vectors_for(self->featurizer, texts, given, 0, (uint32_t *)labeled->positions->data,
                    (chunk_span_t){progress, first, texts->n, total}, &vectors, err) < 0)
        return -1;
    for (size_t s = n_chunks; vectors && s < pool->n_shards; s++) {
        pool->shards[s]->vectors = vectors_new(NULL, 0, vectors->dim);
        for (size_t row = pool->first_rows[s]; row < pool->first_rows[s + 1]; row++)
            vectors_add(pool->shards[s]->vectors, vectors, row - first);
    }
    pool_finish(pool, self->featurizer->sparse, vectors ? vectors->dim : 0);
    return 0;
}

static void make_partial_spaces(dataset_t *self)
{
    const featurizer_t *featurizer = self->featurizer;
    OWNED(doc_counts) *counts = doc_counts_new();
    shards_count(self->pool->shards, self->pool->n_shards, counts);
    pool_use_space(self->pool, space_new(SPARSE_NGRAMS, counts, 0));
    self->partial_space =
        space_new(featurizer->sparse, counts, (uint32_t)encoder_dimension(featurizer->encoder));
}

static void mark_eligible(dataset_t *self)
{
    const pool_t *pool = self->pool;
    size_t n_chunks = self->file->chunks->len;
    OWNED(fingerprint_set) *seen = fingerprint_set_new(pool->n);
    self->eligible = g_new0(bool, pool->n + 1);
    for (size_t s = n_chunks; s < pool->n_shards; s++)
        fingerprint_set_add(seen, pool->shards[s]->fingerprints, pool->shards[s]->n, NULL, NULL);
    for (size_t s = 0; s < n_chunks; s++) {
        const pool_chunk_t *chunk = self->file->chunks->pdata[s];
        fingerprint_set_add(seen, pool->shards[s]->fingerprints, pool->shards[s]->n, chunk->matches,
                            self->eligible + pool->first_rows[s]);
    }
}

static int build_examples(dataset_t *self, const progress_t *progress, err_t *err)
{
    const items_t *items = self->labeled->items;
    g_autofree uint32_t *rows = g_new(uint32_t, items->n + 1);
    for (size_t i = 0; i < items->n; i++)
        rows[i] = (uint32_t)(self->pool->n - items->n + i);
    OWNED(examples) *votes = self->partial_space
                                 ? featurizer_examples(self->featurizer, items->texts, NULL,
                                                       &self->partial_space, progress, err)
                                 : examples_from_pool(self->pool, rows, items->n, NULL);
    if (!votes)
        return -1;
    votes->targets = g_steal_pointer(&self->labeled->targets);
    votes->texts = strings_copy(items->texts);
    size_t ties;
    self->examples = consensus_of_duplicates(votes, &ties);
    if (ties)
        progress_note(progress, "left out of training, because their labels disagree: %zu text%s",
                      ties, ties == 1 ? "" : "s");
    return 0;
}

/* Gives the labels the classes of --class-file too, and embeds their names. */
static int name_classes(dataset_t *self, const json_t *options, const featurizer_t *featurizer,
                        const progress_t *progress, err_t *err)
{
    labeled_files_t *labeled = self->labeled;
    task_t task = labeled->targets->task;
    if (!task_type(task)->has_classes)
        return err_set(err, ERR_USAGE, "--class-file names classes, and the labels are scores");
    OWNED(class_file) *file = class_file_read(options, progress, err);
    if (!file)
        return -1;
    OWNED(strings) *used = labeled->classes;
    labeled->classes = class_file_classes(file, used, progress);
    targets_destroy(&labeled->targets);
    if (!(labeled->targets =
              labels_to_targets(labeled->items->labels, NULL, task, labeled->classes, err)))
        return -1;
    if (!featurizer->encoder)
        progress_note(progress, "without --encoder, the names in --class-file teach nothing");
    OWNED(strings) *phrases = class_file_phrases(file, labeled->classes);
    return class_vectors(featurizer, phrases, &self->names, err);
}

dataset_t *dataset_load(const json_t *options, const progress_t *progress, err_t *err)
{
    const char *path = params_string(options, "pool");
    const json_t *vector_paths = json_object_get(options, "vectors");
    read_options_t reading = read_options(options, READ_POOL);
    OWNED(dataset) *self = g_new0(dataset_t, 1);
    OWNED(where) *where = where_new(json_object_get(options, "where"), err);
    if (!where || !(self->labeled = labeled_files_read(json_object_get(options, "labeled"), options,
                                                       progress, err)))
        return NULL;
    OWNED(items) *skipped =
        skipped_files_read(json_object_get(options, "skipped"), options, progress, err);
    if (!skipped)
        return NULL;
    OWNED(reader) *reader = reader_open(path, &reading, err);
    OWNED(vectors) *given = NULL;
    if (!reader || (vector_paths && !(given = item_file_vectors(vector_paths, err))))
        return NULL;
    json_auto_t *description = reader_describe(reader);
    bool has_pairs = g_strcmp0(params_string(description, "format"), "libsvm") == 0;
    featurizer_t *featurizer = self->featurizer =
        featurizer_open(options, given != NULL, has_pairs, progress, err);
    if (!featurizer || (params_string(options, "class_file") &&
                        name_classes(self, options, featurizer, progress, err) < 0))
        return NULL;
    featurizer_use_cache(featurizer);
    bool may_be_partial = featurizer->encoder && !params_flag(options, "exact");
    sparse_kind_t sparse = may_be_partial ? SPARSE_NGRAMS : featurizer->sparse;
    self->file = pool_file_read(reader, path, self->labeled, where, sparse, progress, err);
    reader_destroy(&reader);
    if (!self->file)
        return NULL;
    gather_pool(self, sparse);
    if (featurizer->encoder)
        find_first_rows(self);
    if (may_be_partial && self->n_different > PARTIAL_ABOVE)
        make_partial_spaces(self);
    else if (add_vectors(self, given, progress, err) < 0)
        return NULL;
    mark_eligible(self);
    if (build_examples(self, progress, err) < 0)
        return NULL;
    if (skipped->n > 0 && !(self->skipped = skipped_examples(
                                skipped->texts, self->examples, self->pool, self->partial_space,
                                self->eligible, featurizer, progress, err)))
        return NULL;
    return g_steal_pointer(&self);
}

void dataset_destroy(dataset_t **self_p)
{
    dataset_t *self = *self_p;
    if (!self)
        return;
    labeled_files_destroy(&self->labeled);
    pool_file_destroy(&self->file);
    pool_destroy(&self->pool);
    g_free(self->eligible);
    examples_destroy(&self->examples);
    examples_destroy(&self->skipped);
    vectors_destroy(&self->names);
    featurizer_destroy(&self->featurizer);
    space_destroy(&self->partial_space);
    g_free(self->is_first);
    g_clear_pointer(self_p, g_free);
}

static const pool_chunk_t *locate(const dataset_t *self, size_t *row)
{
    size_t s = pool_shard_of(self->pool, *row);
    *row -= self->pool->first_rows[s];
    return self->file->chunks->pdata[s];
}

const char *dataset_id(const dataset_t *self, size_t row)
{
    const pool_chunk_t *chunk = locate(self, &row);
    return strings_get(chunk->ids, row);
}

const char *dataset_text(const dataset_t *self, size_t row)
{
    size_t first_labeled = self->pool->first_rows[self->file->chunks->len];
    if (row >= first_labeled)
        return strings_get(self->labeled->items->texts, row - first_labeled);
    const pool_chunk_t *chunk = locate(self, &row);
    return strings_get(chunk->texts, row);
}
