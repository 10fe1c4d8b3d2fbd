#include "sampler/store/regrouping.h"

#include "proto/message.h"
#include "sampler/store/pages.h"
#include "sampler/store/rounds.h"

enum {
    HASHES_PER_CALL = 128
};

/* The rows of a fingerprint that gains or loses some. Each number is ROW_REMOVED for none. */
typedef struct {
    uint64_t fingerprint;
    uint32_t group;  /* before */
    uint32_t head;   /* its first row afterwards */
    uint32_t stayer; /* the first of those that had the text before, and keep it */
    bool loses;
} family_t;

typedef struct {
    uint32_t row;
    const family_t *family;
} stayer_t;

typedef struct {
    edit_t *edit;
    const GArray *movers;
    GPtrArray *families;
    GHashTable *by_fingerprint, *by_group;
    GArray *stayers;
} regrouping_t;

static json_t *hash_json(uint64_t hash)
{
    return json_sprintf("%016" G_GINT64_MODIFIER "x", hash);
}

static json_t *row_or_false(uint32_t row)
{
    return row == ROW_REMOVED ? json_false() : json_integer(row);
}

uint32_t *regrouping_look_up(const edit_t *edit, const GArray *hashes, err_t *err)
{
    json_auto_t *args = json_pack("{s:[]}", "hashes");
    for (size_t i = 0; i < hashes->len; i++)
        json_array_append_new(json_object_get(args, "hashes"),
                              hash_json(g_array_index(hashes, uint64_t, i)));
    OWNED(store_reply) *reply =
        pages_wait(edit->upload.store, &(store_call_t){"index_find", edit->upload.project, args},
                   &(paging_t){.list = "hashes", .window = HASHES_PER_CALL}, err);
    if (!reply)
        return NULL;
    uint32_t *values = g_new0(uint32_t, hashes->len + 1);
    for (size_t page = 0, n = 0; page < reply->blobs->len; page++)
        for (unpack_t in = frames_unpack(reply->blobs, page); in.left > 0;)
            values[n++] = unpack_u32(&in);
    return values;
}

int regrouping_set_entry(edit_t *edit, uint64_t hash, uint32_t value, uint32_t text, err_t *err)
{
    return edit_add_step(
        edit,
        json_pack("[s, o, o, I]", "index", hash_json(hash), row_or_false(value), (json_int_t)text),
        err);
}

static family_t *family_of(regrouping_t *self, uint64_t fingerprint)
{
    family_t *family = g_hash_table_lookup(self->by_fingerprint, &fingerprint);
    if (family)
        return family;
    family = g_new(family_t, 1);
    *family = (family_t){fingerprint, ROW_REMOVED, ROW_REMOVED, ROW_REMOVED};
    g_ptr_array_add(self->families, family);
    g_hash_table_insert(self->by_fingerprint, &family->fingerprint, family);
    return family;
}

static const mover_t *mover_at(const regrouping_t *self, size_t i)
{
    return &g_array_index(self->movers, mover_t, i);
}

static int find_families(regrouping_t *self, err_t *err)
{
    for (size_t i = 0; i < self->movers->len; i++) {
        const mover_t *mover = mover_at(self, i);
        if (mover->group != ROW_REMOVED) {
            family_t *left = family_of(self, mover->before);
            left->group = mover->group;
            left->loses = true;
        }
        if (mover->is_in_pool) {
            family_t *joined = family_of(self, mover->after);
            joined->head = MIN(joined->head, mover->row);
        }
    }
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < self->families->len; i++) {
        const family_t *family = self->families->pdata[i];
        if (!family->loses)
            g_array_append_val(unknown, family->fingerprint);
    }
    g_autofree uint32_t *groups = regrouping_look_up(self->edit, unknown, err);
    for (size_t i = 0, n = 0; groups && i < self->families->len; i++) {
        family_t *family = self->families->pdata[i];
        family->group = family->loses ? family->group : groups[n++];
        if (family->group != ROW_REMOVED)
            g_hash_table_insert(self->by_group, GUINT_TO_POINTER(family->group), family);
    }
    return groups ? 0 : -1;
}

static int compare_with_mover(const void *row, const void *mover)
{
    uint32_t a = *(const uint32_t *)row, b = ((const mover_t *)mover)->row;
    return (a > b) - (a < b);
}

static void note_member(regrouping_t *self, uint32_t row, uint32_t group)
{
    family_t *family = g_hash_table_lookup(self->by_group, GUINT_TO_POINTER(group));
    if (!family ||
        bsearch(&row, self->movers->data, self->movers->len, sizeof(mover_t), compare_with_mover))
        return;
    family->stayer = MIN(family->stayer, row);
    family->head = MIN(family->head, row);
    g_array_append_vals(self->stayers, &(stayer_t){row, family}, 1);
}

/* Nothing lists a group's rows, so a pool with duplicates is read through. */
static int find_stayers(regrouping_t *self, const pool_info_t *pool, err_t *err)
{
    if (pool->n_groups == pool->n_items) {
        for (size_t i = 0; i < self->families->len; i++) {
            const family_t *family = self->families->pdata[i];
            note_member(self, family->group, family->group);
        }
        return 0;
    }
    const upload_t *upload = &self->edit->upload;
    for (size_t s = 0; s < pool->n_shards; s++) {
        OWNED(shard) *shard = store_read_groups(upload->store, upload->project, s, err);
        if (!shard)
            return -1;
        for (size_t i = 0; i < shard->n; i++)
            note_member(self, (uint32_t)(s * SHARD_ROWS + i), shard_group(shard, s, i));
    }
    return 0;
}

static int add_move(const regrouping_t *self, uint32_t row, uint32_t group, uint32_t heir,
                    err_t *err)
{
    return edit_add_step(
        self->edit,
        json_pack("[s, I, I, o]", "move", (json_int_t)row, (json_int_t)group, row_or_false(heir)),
        err);
}

/* The stayers come first, so that their votes are in place when it is asked whether they have any.
 */
static int add_steps(regrouping_t *self, err_t *err)
{
    for (size_t i = 0; i < self->stayers->len; i++) {
        const stayer_t *stayer = &g_array_index(self->stayers, stayer_t, i);
        if (stayer->family->head != stayer->family->group &&
            add_move(self, stayer->row, stayer->family->head, ROW_REMOVED, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < self->movers->len; i++) {
        const mover_t *mover = mover_at(self, i);
        uint32_t group = mover->is_in_pool ? family_of(self, mover->after)->head : ROW_REMOVED;
        uint32_t heir =
            mover->group != ROW_REMOVED ? family_of(self, mover->before)->stayer : ROW_REMOVED;
        if ((group != mover->group || heir != ROW_REMOVED) &&
            add_move(self, mover->row, group, heir, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < self->families->len; i++) {
        const family_t *family = self->families->pdata[i];
        if (family->head != family->group &&
            regrouping_set_entry(self->edit, family->fingerprint, family->head, 0, err) < 0)
            return -1;
    }
    return 0;
}

int64_t regrouping_plan(edit_t *edit, const pool_info_t *pool, const GArray *movers, err_t *err)
{
    if (movers->len == 0)
        return 0;
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_fingerprint = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) by_group = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) stayers = g_array_new(FALSE, FALSE, sizeof(stayer_t));
    regrouping_t self = {edit, movers, families, by_fingerprint, by_group, stayers};
    if (find_families(&self, err) < 0 || find_stayers(&self, pool, err) < 0 ||
        add_steps(&self, err) < 0)
        return -1;
    int64_t n_left_behind = 0;
    for (size_t i = 0; i < stayers->len; i++)
        n_left_behind += g_array_index(stayers, stayer_t, i).family->loses;
    return n_left_behind;
}
