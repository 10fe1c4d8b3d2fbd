#include "sampler/scheduler/training/pool_census.h"

#include "cartography/base/rng.h"
#include "cartography/blend/blend.h"
#include "sampler/scheduler/training/scouting.h"
#include "sampler/store/rounds.h"

enum {
    SAMPLE_BYTES = 16 << 20, /* of text; long documents make the sample smaller */
    ROWS_PER_READ = 250,
};

static void clear_census(void *data)
{
    g_free(((pool_census_t *)data)->copies);
}

void pool_census_destroy(pool_census_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear_census);
}

pool_census_t *pool_census_of(const errand_t *errand, pool_notes_t *notes, size_t n_shards,
                              err_t *err)
{
    g_autofree char *key = g_strdup_printf("%zu", n_shards);
    OWNED(pool_census) *self = pool_notes_recall(notes, "census", key);
    if (self)
        return g_steal_pointer(&self);
    self = g_atomic_rc_box_new0(pool_census_t);
    self->n_rows = n_shards * SHARD_ROWS;
    self->copies = g_new0(uint32_t, self->n_rows);
    for (size_t s = 0; s < n_shards; s++) {
        OWNED(shard) *shard = store_read_groups(errand->workshop->store, errand->project, s, err);
        if (!shard)
            return NULL;
        for (size_t i = 0, row = s * SHARD_ROWS; i < MIN(shard->n, SHARD_ROWS); i++, row++) {
            uint32_t group = shard_group(shard, s, i);
            if (group == ROW_REMOVED)
                continue;
            self->n_groups += self->copies[MIN(group, row)]++ == 0;
            self->n_items++;
        }
    }
    pool_notes_keep(notes, "census", key, self, clear_census);
    return g_steal_pointer(&self);
}

static void clear_sample(void *data)
{
    pool_sample_t *self = data;
    g_free(self->groups);
    g_bytes_unref(self->texts);
    g_bytes_unref(self->vectors);
}

void pool_sample_destroy(pool_sample_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear_sample);
}

uint32_t *pool_census_shuffle(const pool_census_t *census)
{
    uint32_t *groups = g_new(uint32_t, census->n_groups + 1);
    for (size_t row = 0, n = 0; row < census->n_rows; row++)
        if (census->copies[row])
            groups[n++] = (uint32_t)row;
    rng_t rng = rng_seeded(0, "pool sample");
    rng_shuffle(&rng, groups, census->n_groups);
    return groups;
}

static strings_t *read_some(const errand_t *errand, const uint32_t *groups, size_t most, err_t *err)
{
    OWNED(strings) *texts = strings_new();
    for (size_t bytes = 0; texts->n < most && bytes < SAMPLE_BYTES;) {
        size_t n = MIN(most - texts->n, ROWS_PER_READ);
        OWNED(shard) *read = store_read_rows(errand->workshop->store, errand->project,
                                             groups + texts->n, n, false, err);
        if (!read)
            return NULL;
        for (size_t i = 0; i < n && bytes < SAMPLE_BYTES; i++) {
            strings_add(texts, strings_get(read->texts, i));
            bytes += strings_length(read->texts, i);
        }
    }
    return g_steal_pointer(&texts);
}

static pool_sample_t *sample_of(const uint32_t *groups, const strings_t *texts,
                                const vectors_t *vectors)
{
    pool_sample_t *self = g_atomic_rc_box_new(pool_sample_t);
    *self = (pool_sample_t){.n = texts->n,
                            .groups = g_memdup2(groups, texts->n * sizeof *groups),
                            .texts = PACKED(strings_pack, texts),
                            .vectors = vectors ? PACKED(vectors_pack, vectors) : NULL};
    return self;
}

pool_sample_t *pool_sample_new(const pool_view_t *view, const uint32_t *groups, size_t n,
                               err_t *err)
{
    OWNED(strings) *texts = read_some(&view->errand, groups, n, err);
    OWNED(vectors) *vectors = NULL;
    if (!texts || (view->vectors && !(vectors = pool_view_vectors(view, groups, texts->n, err))))
        return NULL;
    return sample_of(groups, texts, vectors);
}

static pool_sample_t *draw_sample(const pool_view_t *view, const pool_census_t *census, err_t *err)
{
    g_autofree uint32_t *groups = pool_census_shuffle(census);
    return pool_sample_new(view, groups, MIN(census->n_groups, BLEND_POOL_ROWS), err);
}

/* Rounds embed nearly the same texts, and an import replaces only its share of them. */
static pool_sample_t *scout_sample(const pool_view_t *view, const pool_census_t *census, err_t *err)
{
    uint8_t *bits = g_malloc0(census->n_rows / 8);
    for (size_t row = 0; row < census->n_rows; row++)
        bits[row / 8] |= (uint8_t)((census->copies[row] > 0) << row % 8);
    g_autoptr(GBytes) groups = g_bytes_new_take(bits, census->n_rows / 8);
    scouting_t scouting = {.view = view, .eligible = groups};
    partial_pool_t pool = scouting_pool(&scouting);
    OWNED(portion) *sample = partial_sample(&pool, err);
    return sample ? sample_of(sample->rows, sample->texts, sample->vectors) : NULL;
}

pool_sample_t *pool_sample_of(const pool_view_t *view, err_t *err)
{
    g_autofree char *key = g_strdup_printf("%zu %d %s", view->pool.n_shards, view->is_partial,
                                           view->vectors ? view->vectors : "");
    OWNED(pool_sample) *self = pool_notes_recall(view->notes, "sample", key);
    OWNED(pool_census) *census = self ? NULL : pool_census_of_view(view, err);
    if (!census)
        return g_steal_pointer(&self);
    self = view->is_partial ? scout_sample(view, census, err) : draw_sample(view, census, err);
    if (!self)
        return NULL;
    self->beyond = 1 - (float)self->n / (float)census->n_groups;
    pool_notes_keep(view->notes, "sample", key, self, clear_sample);
    return g_steal_pointer(&self);
}

examples_t *pool_sample_examples(const pool_sample_t *self, const pool_view_t *view, err_t *err)
{
    g_autoptr(GPtrArray) frames = frames_new();
    g_ptr_array_add(frames, g_bytes_ref(self->texts));
    if (self->vectors)
        g_ptr_array_add(frames, g_bytes_ref(self->vectors));
    OWNED(strings) *texts = UNPACKED(strings, frames, 0, err);
    OWNED(vectors) *vectors = NULL;
    if (!texts || (self->vectors && !(vectors = UNPACKED(vectors, frames, 1, err))))
        return NULL;
    examples_t *examples = pool_view_featurize(view, texts, vectors, err);
    if (examples)
        examples->texts = g_steal_pointer(&texts);
    return examples;
}
