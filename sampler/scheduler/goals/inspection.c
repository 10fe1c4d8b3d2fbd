#include "sampler/scheduler/goals/inspection.h"

#include "sampler/scheduler/goals/answers.h"

enum {
    MOST_DRAWS = 100000 /* each round of an audit reads them all */
};

static void free_guesses(void *guesses)
{
    guesses_destroy((guesses_t **)&guesses);
}

static int store_guesses(const errand_t *errand, const json_t *claim, size_t shard,
                         const guesses_t *guesses, err_t *err)
{
    json_auto_t *args = json_deep_copy(claim);
    json_object_set_new(args, "shard", json_integer((json_int_t)shard));
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, PACKED(guesses_pack, guesses));
    OWNED(store_reply) *reply = store_wait(
        errand->workshop->store, &(store_call_t){"goal_freeze", errand->project, args, blobs}, err);
    return reply ? 0 : -1;
}

/* The guesses of each shard. Copies of a text get one answer, since one draw stands for them all.
 */
static GPtrArray *freeze(const pool_view_t *view, const project_model_t *model, const json_t *claim,
                         err_t *err)
{
    const errand_t *errand = &view->errand;
    OWNED(understudy) *understudy = NULL;
    if (understudy_new(model, view, &understudy, err) < 0)
        return NULL;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_guesses);
    for (size_t s = 0; s < view->pool.n_shards; s++) {
        progress_report(errand->progress, "freezing the model's labels", s, view->pool.n_shards);
        OWNED(shard) *shard =
            store_read_shard(errand->workshop->store, errand->project, s, false, err);
        guesses_t *guesses =
            shard ? guesses_make(model, understudy, view, s, shard->texts, err) : NULL;
        if (!guesses)
            return NULL;
        g_ptr_array_add(all, guesses);
        for (size_t i = 0; shard->groups && i < shard->n; i++) {
            const guesses_t *first = all->pdata[MIN(shard->groups[i] / SHARD_ROWS, s)];
            if (shard->groups[i] % SHARD_ROWS < first->n)
                guesses_copy_row(guesses, i, first, shard->groups[i] % SHARD_ROWS);
        }
        if (store_guesses(errand, claim, s, guesses, err) < 0)
            return NULL;
    }
    return g_steal_pointer(&all);
}

static void draw(inspection_t *self, const pool_census_t *census, const labels_t *labels,
                 size_t count)
{
    uint8_t *settled = g_malloc0(census->n_rows / 8);
    g_autofree uint32_t *open = g_new(uint32_t, census->n_groups + 1);
    g_autofree uint32_t *rows = g_new(uint32_t, census->n_groups + 1);
    size_t n_open = 0;
    for (uint32_t group = 0; group < census->n_rows; group++) {
        if (!census->copies[group])
            continue;
        if (answer_of(labels, group)) {
            row_bits_set(settled, group);
        } else {
            open[n_open] = group;
            rows[n_open++] = census->copies[group];
        }
    }
    self->settled = g_bytes_new_take(settled, census->n_rows / 8);
    self->n = MIN(MIN(count, MOST_DRAWS), n_open);
    /* Not the round's seed: nobody may know the draws before the labels are frozen. */
    uint64_t seed = (uint64_t)g_random_int() << 32 | g_random_int();
    g_autofree uint32_t *order = audit_draw(rows, n_open, self->n, seed);
    self->groups = g_new(uint32_t, self->n + 1);
    self->rows = g_new(uint32_t, self->n + 1);
    for (size_t i = 0; i < self->n; i++) {
        self->groups[i] = open[order[i]];
        self->rows[i] = rows[order[i]];
    }
}

inspection_t *inspection_begin(const fitting_t *fitting, const pool_census_t *census,
                               const project_model_t *model, size_t count, const json_t *claim,
                               err_t *err)
{
    g_autoptr(GPtrArray) frozen = model ? freeze(fitting->view, model, claim, err) : NULL;
    if (model && !frozen)
        return NULL;
    inspection_t *self = g_new0(inspection_t, 1);
    draw(self, census, fitting->labels, count);
    self->expected = strings_new();
    for (size_t i = 0; frozen && i < self->n; i++)
        strings_add(self->expected, guesses_get(frozen->pdata[self->groups[i] / SHARD_ROWS],
                                                self->groups[i] % SHARD_ROWS));
    return self;
}

void inspection_destroy(inspection_t **self_p)
{
    g_autofree inspection_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->groups);
    g_free(self->rows);
    strings_destroy(&self->expected);
    g_bytes_unref(self->settled);
}

static void pack_details(const inspection_t *self, GByteArray *out)
{
    pack_array(out, self->rows, self->n, sizeof *self->rows);
    strings_pack(self->expected, out);
}

void inspection_add_blobs(const inspection_t *self, GPtrArray *blobs)
{
    size_t size = g_bytes_get_size(self->settled);
    uint8_t *drawn = g_malloc0(size);
    for (size_t i = 0; i < self->n; i++)
        row_bits_set(drawn, self->groups[i]);
    g_ptr_array_add(blobs, g_bytes_new(self->groups, self->n * sizeof *self->groups));
    g_ptr_array_add(blobs, PACKED(pack_details, self));
    g_ptr_array_add(blobs, g_bytes_ref(self->settled));
    g_ptr_array_add(blobs, g_bytes_new_take(drawn, size));
}

inspection_t *inspection_from_blobs(const GPtrArray *blobs, err_t *err)
{
    OWNED(inspection) *self = g_new0(inspection_t, 1);
    unpack_t groups = frames_unpack(blobs, 0), details = frames_unpack(blobs, 1),
             settled = frames_unpack(blobs, 2);
    self->n = groups.left / sizeof *self->groups;
    self->groups = unpack_array(&groups, self->n, sizeof *self->groups);
    self->rows = unpack_array(&details, self->n, sizeof *self->rows);
    self->expected = strings_unpack(&details);
    self->settled = g_bytes_new(settled.next, settled.left);
    return unpack_finish(&details, "audit", err) < 0 ? NULL : g_steal_pointer(&self);
}

draw_t *inspection_results(const inspection_t *self, const labels_t *labels, const char *target)
{
    draw_t *draws = g_new(draw_t, self->n + 1);
    for (size_t i = 0; i < self->n; i++) {
        const char *answer = answer_of(labels, self->groups[i]);
        const char *expected = i < self->expected->n ? strings_get(self->expected, i) : "";
        bool is_miss =
            answer && (target ? answer_has(answer, target) : !g_str_equal(answer, expected));
        draws[i] = (draw_t){.result = !answer   ? DRAW_PENDING
                                      : is_miss ? DRAW_MISS
                                                : DRAW_FINE,
                            .rows = self->rows[i]};
    }
    return draws;
}

size_t inspection_owed(const inspection_t *self, const labels_t *labels, uint32_t *first)
{
    size_t owed = 0, n_rows = 8 * g_bytes_get_size(self->settled);
    for (uint32_t group = 0; group < n_rows; group++)
        if (row_bits_get(self->settled, group) && !answer_of(labels, group) && owed++ == 0)
            *first = group;
    return owed;
}
