/* What an edit keeps for its undoing is a piece for each shard: a u32 fate, the texts and the
 * metadata as strings, and a u32 row for each of those. */
#include "sampler/store/revision.h"

#include "cartography/text/fold.h"
#include "proto/params.h"
#include "sampler/store/index.h"
#include "sampler/store/regrouping.h"

#include <xxhash.h>

enum {
    VECTORS_PER_STEP = 64
};

typedef struct {
    edit_t *edit;
    fate_t fate;
    pool_info_t pool;
    GChecksum *sha1;
    GArray *movers;
    size_t n_changed, n_new_texts, n_displaced;
} revision_t;

/* The changes to one shard. */
typedef struct {
    size_t number;
    const shard_t *shard;
    const row_change_t *changes;
    size_t n;
} part_t;

static uint64_t id_hash(const revision_t *self, const shard_t *shard, size_t i)
{
    return index_hash(self->sha1, strings_get(shard->ids, i), strings_length(shard->ids, i));
}

static bool rewrites(fate_t fate)
{
    return fate == FATE_CORRECT || fate == FATE_ERASE;
}

static int rewrite(const revision_t *self, const part_t *part, err_t *err)
{
    const shard_t *old = part->shard;
    OWNED(strings) *ids = strings_new();
    OWNED(strings) *texts = strings_new();
    OWNED(strings) *metadata = strings_new();
    const row_change_t *next = part->changes;
    for (size_t i = 0; i < old->n; i++) {
        bool is_due = next < part->changes + part->n && next->row % SHARD_ROWS == i;
        const row_change_t *change = is_due ? next++ : NULL;
        bool is_erased = change && self->fate == FATE_ERASE;
        strings_add(ids, is_erased ? "" : strings_get(old->ids, i));
        strings_add(texts, is_erased ? "" : change ? change->text : strings_get(old->texts, i));
        strings_add(metadata, is_erased ? ""
                              : change  ? change->metadata
                                        : strings_get(old->metadata, i));
        if (is_erased && old->vectors)
            memset(old->vectors + i * old->dimension, 0, old->dimension * sizeof(float));
    }
    if (old->vectors &&
        edit_replace(self->edit, "vectors", part->number,
                     g_bytes_new(old->vectors, old->n * old->dimension * sizeof(float)), err) < 0)
        return -1;
    return edit_replace(self->edit, "shard", part->number, shard_pack(ids, texts, metadata), err);
}

static int keep_for_undo(const revision_t *self, const part_t *part, err_t *err)
{
    if (self->fate == FATE_ERASE || json_object_get(self->edit->plan, "undoes"))
        return 0;
    bool corrects = self->fate == FATE_CORRECT;
    OWNED(strings) *texts = strings_new();
    OWNED(strings) *metadata = strings_new();
    for (size_t k = 0; k < part->n; k++) {
        size_t i = part->changes[k].row % SHARD_ROWS;
        strings_add(texts, corrects ? strings_get(part->shard->texts, i) : "");
        strings_add(metadata, corrects ? strings_get(part->shard->metadata, i) : "");
    }
    GByteArray *out = g_byte_array_new();
    pack_u32(out, corrects ? FATE_CORRECT : FATE_RESTORE);
    strings_pack(texts, out);
    strings_pack(metadata, out);
    for (size_t k = 0; k < part->n; k++)
        pack_u32(out, part->changes[k].row);
    return edit_add_before(self->edit, g_byte_array_free_to_bytes(out), err);
}

/* For each change, the row that now has its id. Caller frees. */
static uint32_t *find_holders(const revision_t *self, const part_t *part, err_t *err)
{
    g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t k = 0; k < part->n; k++) {
        uint64_t hash = id_hash(self, part->shard, part->changes[k].row % SHARD_ROWS);
        g_array_append_val(hashes, hash);
    }
    return regrouping_look_up(self->edit, hashes, err);
}

/* Notes where the row goes, and adds the step for its id. */
static int move_row(revision_t *self, const part_t *part, const row_change_t *change, err_t *err)
{
    size_t i = change->row % SHARD_ROWS;
    const char *before = strings_get(part->shard->texts, i);
    const char *after = self->fate == FATE_CORRECT ? change->text : before;
    mover_t mover = {.row = change->row,
                     .group = shard_group(part->shard, part->number, i),
                     .is_in_pool = self->fate == FATE_CORRECT || self->fate == FATE_RESTORE,
                     .before = text_fingerprint(before, strlen(before)),
                     .after = text_fingerprint(after, strlen(after))};
    /* The id of a row that is out of the pool may be another's by now. */
    if (mover.group == ROW_REMOVED && self->fate != FATE_RESTORE)
        return 0;
    if (self->fate != FATE_CORRECT || mover.before != mover.after)
        g_array_append_val(self->movers, mover);
    return regrouping_set_entry(self->edit, id_hash(self, part->shard, i),
                                mover.is_in_pool ? mover.row : ROW_REMOVED,
                                (uint32_t)XXH3_64bits(after, strlen(after)), err);
}

static int forget_vectors(revision_t *self, size_t shard, const json_t *rows, err_t *err)
{
    size_t n = json_array_size(rows);
    if (n > 0 && self->n_new_texts == 0 &&
        edit_add_step(self->edit, json_pack("[s, {}]", "find_encoders"), err) < 0)
        return -1;
    self->n_new_texts += n;
    for (size_t first = 0; first < n; first += VECTORS_PER_STEP) {
        json_t *some = json_array();
        for (size_t k = first; k < MIN(first + VECTORS_PER_STEP, n); k++)
            json_array_append(some, json_array_get(rows, k));
        json_t *step = json_pack("[s, I, o]", "forget_vectors", (json_int_t)shard, some);
        if (edit_add_step(self->edit, step, err) < 0)
            return -1;
    }
    return 0;
}

static int plan_rows(revision_t *self, const part_t *part, err_t *err)
{
    g_autofree uint32_t *holders = NULL;
    if (self->fate == FATE_RESTORE && !(holders = find_holders(self, part, err)))
        return -1;
    json_auto_t *rewritten = json_array();
    for (size_t k = 0; k < part->n; k++) {
        const row_change_t *change = &part->changes[k];
        if (holders && holders[k] != ROW_REMOVED) {
            self->n_displaced++;
            continue;
        }
        self->n_changed++;
        const char *text = strings_get(part->shard->texts, change->row % SHARD_ROWS);
        if (self->fate == FATE_CORRECT && g_str_equal(change->text, text))
            continue;
        if (rewrites(self->fate))
            json_array_append_new(rewritten, json_integer(change->row));
        if (move_row(self, part, change, err) < 0 ||
            (self->fate == FATE_ERASE &&
             edit_add_step(self->edit, json_pack("[s, I]", "forget_flags", (json_int_t)change->row),
                           err) < 0))
            return -1;
    }
    return forget_vectors(self, part->number, rewritten, err);
}

static int plan_shard(revision_t *self, const row_change_t *changes, size_t n, err_t *err)
{
    const upload_t *upload = &self->edit->upload;
    size_t number = changes->row / SHARD_ROWS;
    OWNED(shard) *shard =
        store_read_shard(upload->store, upload->project, number, self->fate == FATE_ERASE, err);
    if (!shard)
        return -1;
    if (changes[n - 1].row % SHARD_ROWS >= shard->n)
        return err_set(err, ERR_CONFLICT, "the project was replaced during the edit");
    part_t part = {number, shard, changes, n};
    if (plan_rows(self, &part, err) < 0 || keep_for_undo(self, &part, err) < 0)
        return -1;
    return rewrites(self->fate) ? rewrite(self, &part, err) : 0;
}

static void describe(const revision_t *self, int64_t n_left_behind)
{
    edit_t *edit = self->edit;
    json_object_update_new(
        edit->plan, json_pack("{s:I, s:b, s:b}", "changed", (json_int_t)self->n_changed,
                              "alters_texts", self->movers->len + self->n_new_texts > 0, "removes",
                              self->fate == FATE_REMOVE || self->fate == FATE_ERASE));
    if (n_left_behind > 0 && !json_object_get(edit->plan, "undoes"))
        edit_notice(edit, "the same text stays in %" G_GINT64_FORMAT " other item%s", n_left_behind,
                    n_left_behind == 1 ? "" : "s");
    if (self->n_displaced > 0)
        edit_notice(edit, "%zu of them stay removed, because their ids were imported again",
                    self->n_displaced);
    if (self->fate == FATE_CORRECT && self->n_new_texts > 0 && self->pool.dimension > 0)
        edit_notice(edit, "their imported vectors stay as they were");
}

static int compare_changes(const void *a, const void *b)
{
    uint32_t x = ((const row_change_t *)a)->row, y = ((const row_change_t *)b)->row;
    return (x > y) - (x < y);
}

int revision_plan(edit_t *edit, fate_t fate, GArray *changes, err_t *err)
{
    g_autoptr(GChecksum) sha1 = g_checksum_new(G_CHECKSUM_SHA1);
    g_autoptr(GArray) movers = g_array_new(FALSE, FALSE, sizeof(mover_t));
    revision_t self = {.edit = edit, .fate = fate, .sha1 = sha1, .movers = movers};
    if (store_read_pool(edit->upload.store, edit->upload.project, &self.pool, err) < 0)
        return -1;
    g_array_sort(changes, compare_changes);
    const row_change_t *all = (const row_change_t *)(void *)changes->data;
    for (size_t first = 0, end = 0; first < changes->len; first = end) {
        while (end < changes->len && all[end].row / SHARD_ROWS == all[first].row / SHARD_ROWS)
            end++;
        if (plan_shard(&self, all + first, end - first, err) < 0)
            return -1;
    }
    int64_t n_left_behind = regrouping_plan(edit, &self.pool, movers, err);
    if (n_left_behind < 0)
        return -1;
    describe(&self, n_left_behind);
    return 0;
}

/* `strings` keeps the texts of the changes. */
static int unpack_piece(GBytes *piece, fate_t *fate, GArray *changes, GStringChunk *strings,
                        err_t *err)
{
    unpack_t in = unpack_start(g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    *fate = unpack_u32(&in) == FATE_CORRECT ? FATE_CORRECT : FATE_RESTORE;
    OWNED(strings) *texts = strings_unpack(&in);
    OWNED(strings) *metadata = strings_unpack(&in);
    unpack_require(&in, texts && metadata && texts->n == metadata->n);
    for (size_t i = 0; texts && metadata && !in.failed && i < texts->n; i++) {
        row_change_t change = {unpack_u32(&in),
                               g_string_chunk_insert(strings, strings_get(texts, i)),
                               g_string_chunk_insert(strings, strings_get(metadata, i))};
        g_array_append_val(changes, change);
    }
    return unpack_finish(&in, "record of an edit", err);
}

int revision_plan_undo(edit_t *edit, int64_t number, err_t *err)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(row_change_t));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    fate_t fate = FATE_RESTORE;
    for (size_t i = 0;; i++) {
        g_autoptr(GBytes) piece = edit_read_before(edit, number, i, err);
        if (piece && g_bytes_get_size(piece) == 0)
            return revision_plan(edit, fate, changes, err);
        if (!piece || unpack_piece(piece, &fate, changes, strings, err) < 0)
            return -1;
    }
}
