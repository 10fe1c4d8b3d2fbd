#include "sampler/editing/likeness.h"

#include "cartography/geometry/similarity.h"
#include "sampler/scheduler/training/embedding.h"
#include "sampler/scheduler/training/pool_view.h"
#include "sampler/service/operations/round_options.h"
#include "sampler/store/vectors.h"

typedef struct {
    const pool_view_t *view;
    const similarity_t *query;
    uint32_t own_row; /* or ROW_REMOVED */
    size_t most;
    GArray *nearest;
} finder_t;

static pool_view_t *open_view(const errand_t *errand, err_t *err)
{
    json_auto_t *stored = store_ask(errand->workshop->store, "options", errand->project, NULL, err);
    json_t *options = json_object_get(stored, "current");
    if (!stored || round_options_complete(options, err) < 0 ||
        policy_check_models(errand->workshop->policy, options, err) < 0)
        return NULL;
    OWNED(pool_view) *view = pool_view_new(errand, options, true, err);
    /* An encoder is not made to read all of a large pool for this. */
    return view && view->is_partial ? pool_view_new(errand, options, false, err)
                                    : g_steal_pointer(&view);
}

static examples_t *featurize_item(const pool_view_t *view, const char *id, uint32_t *row,
                                  err_t *err)
{
    const errand_t *errand = &view->errand;
    json_auto_t *ids = json_pack("[s]", id);
    g_autofree uint32_t *rows = sieve_find_ids(errand, ids, err);
    OWNED(shard) *item =
        rows ? store_read_rows(errand->workshop->store, errand->project, rows, 1, false, err)
             : NULL;
    OWNED(vectors) *vectors = NULL;
    if (!item || (view->vectors && !(vectors = pool_view_vectors(view, rows, 1, err))))
        return NULL;
    *row = *rows;
    return pool_view_featurize(view, item->texts, vectors, err);
}

static examples_t *featurize_text(const pool_view_t *view, const char *text, err_t *err)
{
    if (g_strcmp0(view->vectors, IMPORTED_VECTORS) == 0) {
        err_set(err, ERR_CONFLICT,
                "the project compares imported vectors, so give an id, not a text");
        return NULL;
    }
    OWNED(strings) *texts = strings_of((const char *[]){text, NULL});
    OWNED(vectors) *vectors = NULL;
    if (view->vectors && !(vectors = embedding_of_texts(&view->errand, view->vectors, texts,
                                                        view->space->dense_dim, err)))
        return NULL;
    return pool_view_featurize(view, texts, vectors, err);
}

static void note_cosine(void *all, size_t i, const float *cosines)
{
    ((float *)all)[i] = cosines[0];
}

static int nearest_first(const void *a, const void *b)
{
    float x = ((const neighbor_t *)a)->cosine, y = ((const neighbor_t *)b)->cosine;
    return (x < y) - (x > y);
}

static int compare_page(void *finder, const sieve_page_t *page, err_t *err)
{
    finder_t *self = finder;
    const errand_t *errand = &self->view->errand;
    OWNED(shard) *shard =
        store_read_shard(errand->workshop->store, errand->project, page->shard, false, err);
    OWNED(examples) *examples =
        shard ? pool_view_examples(self->view, page->shard, shard->texts, err) : NULL;
    if (!examples)
        return -1;
    float cosines[SHARD_ROWS];
    similarity_each(self->query, examples->rows, note_cosine, cosines);
    GArray *nearest = self->nearest;
    float bar =
        nearest->len == self->most ? g_array_index(nearest, neighbor_t, self->most - 1).cosine : 0;
    for (size_t k = 0; k < page->n; k++) {
        neighbor_t neighbor = {page->rows[k], page->groups[k], cosines[page->rows[k] % SHARD_ROWS]};
        if (neighbor.cosine > bar && neighbor.row != self->own_row)
            g_array_append_val(nearest, neighbor);
    }
    g_array_sort(nearest, nearest_first);
    g_array_set_size(nearest, (unsigned)MIN(nearest->len, self->most));
    return 1;
}

GArray *likeness_find(const errand_t *errand, const sieve_t *sieve, const json_t *params,
                      size_t most, err_t *err)
{
    OWNED(pool_view) *view = open_view(errand, err);
    if (!view)
        return NULL;
    g_autoptr(GArray) nearest = g_array_new(FALSE, FALSE, sizeof(neighbor_t));
    finder_t self = {.view = view, .own_row = ROW_REMOVED, .most = most, .nearest = nearest};
    const char *id = params_string(params, "like");
    OWNED(examples) *example = id ? featurize_item(view, id, &self.own_row, err)
                                  : featurize_text(view, params_string(params, "like_text"), err);
    if (!example)
        return NULL;
    OWNED(similarity) *query = similarity_new(example->rows);
    self.query = query;
    if (sieve_walk(sieve, 0, false, compare_page, &self, err) < 0)
        return NULL;
    return g_steal_pointer(&nearest);
}
