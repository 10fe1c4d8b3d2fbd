/* Model files, and the binary frames that travel between server and workers. */
#include "cartography/model/model.h"
#include "cartography/round/round.h"
#include "proto/message.h"
#include "sampler/service/operations/item_frame.h"
#include "tests/fuzz/fuzz.h"

enum {
    N_LABELED = 6,
    MODEL_HEADER = 20, /* up to the end of the checksum */
};

/* They are LIBSVM rows too. That space has no table of idf, which keeps the seeds small. */
static strings_t *some_texts(void)
{
    return strings_of(
        (const char *[]){"1:1", "2:1", "1:1 3:1", "2:1 3:1", "1:2", "2:2", "1:1 2:1", "3:1", NULL});
}

static vectors_t *some_vectors(size_t n, uint32_t dim)
{
    g_autofree float *values = g_new(float, n *dim);
    for (size_t i = 0; i < n * dim; i++)
        values[i] = (float)(i % 3);
    return dim ? vectors_new(values, n, dim) : NULL;
}

static targets_t *some_targets(task_t task)
{
    targets_t *targets = targets_new(task, N_LABELED, task == TASK_REGRESS ? 1 : 2);
    for (uint32_t i = 0; i < N_LABELED; i++)
        if (task == TASK_CLASSIFY)
            targets->classes[i] = i % 2;
        else
            targets->values[(size_t)i * targets->width] = (float)(i % 2);
    return targets;
}

static void add_models(void)
{
    OWNED(strings) *texts = some_texts();
    OWNED(strings) *classes = strings_of((const char *[]){"a", "b", NULL});
    OWNED(vectors) *vectors = some_vectors(texts->n, 2);
    OWNED(pool) *pool = pool_from_texts(texts, vectors, SPARSE_PAIRS);
    for (task_t task = TASK_CLASSIFY; task <= TASK_REGRESS; task++)
        for (method_t method = METHOD_LINEAR; method <= METHOD_RBF; method++) {
            OWNED(examples) *labeled =
                examples_from_pool(pool, NULL, N_LABELED, some_targets(task));
            OWNED(model) *model = model_new(labeled->targets, classes);
            err_t err;
            model->space = space_copy(pool->space);
            model->predictor =
                predictor_train(&(training_t){method, .cost = 1}, labeled, NULL, &err);
            if (!model->predictor) /* libsvm has no multilabel task */
                continue;
            g_autoptr(GBytes) file = model_pack(model);
            fuzz_add_seed(
                g_bytes_new_from_bytes(file, MODEL_HEADER, g_bytes_get_size(file) - MODEL_HEADER));
        }
}

/* A model that loads must be safe to apply. */
FUZZ_TARGET(model, add_models)
{
    size_t size;
    const void *bytes = g_bytes_get_data(input, &size);
    err_t err = {0};
    OWNED(model) *model = model_unpack(bytes, size, &err);
    if (!model && !(model = model_unpack_body(bytes, size, &err)))
        fuzz_check_refusal(&err);
    if (!model || model->learner)
        return;
    OWNED(strings) *texts = some_texts();
    OWNED(vectors) *vectors = some_vectors(texts->n, model->space->dense_dim);
    OWNED(examples) *examples = examples_from_texts(model->space, texts, vectors, NULL);
    g_free(predictor_apply(model->predictor, NULL, examples, &err));
}

/* A frame's first byte is its place in this list. */
#define EACH_FRAME(X) \
    X(strings)        \
    X(vectors) X(space) X(features) X(examples) X(data_map) X(fit) X(candidates) X(ranking)
#define AS_KIND(type) KIND_##type,

typedef enum {
    EACH_FRAME(AS_KIND) KIND_ITEMS,
} kind_t;

static void add_frame(kind_t kind, GBytes *frame)
{
    GByteArray *seed = g_bytes_unref_to_array(frame);
    fuzz_add_seed(g_byte_array_free_to_bytes(g_byte_array_prepend(seed, &(uint8_t){kind}, 1)));
}

#define ADD_FRAME(type, object) add_frame(KIND_##type, PACKED(type##_pack, object))

static void add_round(const pool_t *pool, const char *strategy, task_t task)
{
    OWNED(examples) *labeled = examples_from_pool(pool, NULL, N_LABELED, some_targets(task));
    round_spec_t spec = round_spec_defaults();
    spec.strategy = strategy;
    spec.count = 1;
    err_t err;
    OWNED(fit) *fit = round_fit(&spec, labeled, NULL, &err);
    OWNED(candidates) *candidates =
        round_scan(&spec, fit, pool->space, &(scan_shard_t){pool->shards[0]}, 1);
    OWNED(ranking) *ranking = round_select(&spec, fit, labeled, candidates, NULL, &err);
    ADD_FRAME(examples, labeled);
    ADD_FRAME(data_map, fit->map);
    ADD_FRAME(fit, fit);
    ADD_FRAME(candidates, candidates);
    ADD_FRAME(ranking, ranking);
}

static void add_frames(void)
{
    OWNED(strings) *texts = some_texts();
    OWNED(vectors) *vectors = some_vectors(2, 2);
    OWNED(features) *ngrams = features_new(texts, SPARSE_NGRAMS);
    OWNED(pool) *pool = pool_from_texts(texts, NULL, SPARSE_PAIRS);
    OWNED(items) *items = items_new();
    items_add(items, &(item_t){"id", "text", "label", "{}", "annotator"});
    ADD_FRAME(strings, texts);
    ADD_FRAME(vectors, vectors);
    ADD_FRAME(space, pool->space);
    ADD_FRAME(features, ngrams);
    ADD_FRAME(features, pool->shards[0]);
    add_frame(KIND_ITEMS, item_frame_pack(items));
    add_round(pool, "cal", TASK_CLASSIFY);
    add_round(pool, "margin", TASK_MULTILABEL);
}

/* Packing again reads every byte that the object claims to have. */
#define AS_CASE(type)                                           \
    case KIND_##type: {                                         \
        OWNED(type) *object = UNPACKED(type, frames, 0, &err);  \
        repacked = object ? PACKED(type##_pack, object) : NULL; \
        break;                                                  \
    }

FUZZ_TARGET(frames, add_frames)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(input, &size);
    if (!size)
        return;
    g_autoptr(GPtrArray) frames = frames_new();
    g_ptr_array_add(frames, g_bytes_new(bytes + 1, size - 1));
    g_autoptr(GBytes) repacked = NULL;
    err_t err = {0};
    switch (bytes[0]) {
        EACH_FRAME(AS_CASE)
    default: {
        OWNED(items) *items = item_frame_unpack(frames->pdata[0], &err);
        repacked = items ? item_frame_pack(items) : NULL;
    }
    }
    if (!repacked)
        fuzz_check_refusal(&err);
}
