#include "sampler/store/rounds.h"

#include "proto/message.h"
#include "proto/params.h"
#include "sampler/store/label_changes.h"
#include "sampler/store/pages.h"

shard_t *store_read_groups(store_t *store, const char *project, size_t number, err_t *err)
{
    json_auto_t *args = json_pack("{s:I}", "shard", (json_int_t)number);
    OWNED(store_reply) *reply =
        store_wait(store, &(store_call_t){"shard_groups", project, args}, err);
    if (!reply)
        return NULL;
    shard_t *shard = g_new0(shard_t, 1);
    shard->n = (size_t)params_int(reply->result, "rows");
    unpack_t in = frames_unpack(reply->blobs, 0);
    shard->groups = unpack_array(&in, shard->n, sizeof *shard->groups);
    return shard;
}

strings_t *store_read_answers(store_t *store, const char *project, int64_t first, int64_t last)
{
    json_auto_t *args =
        json_pack("{s:I, s:I}", "first", (json_int_t)MAX(first, 1), "last", (json_int_t)last);
    OWNED(store_reply) *reply =
        pages_wait(store, &(store_call_t){"answers_of_events", project, args}, NULL, &(err_t){0});
    if (!reply)
        return NULL;
    strings_t *changes = strings_new();
    for (size_t page = 0; page < reply->blobs->len; page++) {
        size_t size;
        const char *fields = g_bytes_get_data(reply->blobs->pdata[page], &size);
        for (size_t at = 0; at < size; at += strlen(fields + at) + 1)
            strings_add(changes, fields + at);
    }
    return changes;
}

void labels_pack(const labels_t *self, GByteArray *out)
{
    strings_pack(self->labels, out);
    pack_array(out, self->groups, self->n, sizeof *self->groups);
    pack_u32(out, (uint32_t)self->n_skipped);
    pack_array(out, self->skipped, self->n_skipped, sizeof *self->skipped);
}

static labels_t *labels_unpack(unpack_t *in)
{
    labels_t *self = g_new0(labels_t, 1);
    self->labels = strings_unpack(in);
    self->n = self->labels ? self->labels->n : 0;
    self->groups = unpack_array(in, self->n, sizeof *self->groups);
    self->n_skipped = in->left > 0 ? unpack_u32(in) : 0; /* the first release kept none */
    self->skipped = unpack_array(in, self->n_skipped, sizeof *self->skipped);
    return self;
}

/* Blob 1 has them whole, or those of an earlier round and blob 3 the changes. */
static labels_t *read_labels(const GPtrArray *blobs, err_t *err)
{
    OWNED(labels) *whole = UNPACKED(labels, blobs, 1, err);
    if (!whole || g_bytes_get_size(blobs->pdata[3]) == 0)
        return g_steal_pointer(&whole);
    OWNED(strings) *changes = UNPACKED(strings, blobs, 3, err);
    labels_t *labels = changes ? labels_changed(whole, changes) : NULL;
    if (labels)
        labels->n_tied = 0;
    return labels;
}

stored_round_t *store_read_round(store_t *store, const char *project, int64_t number, err_t *err)
{
    json_auto_t *args = json_pack("{s:b, s:o*}", "latest", number == ROUND_LATEST, "round",
                                  number > 0 ? json_integer(number) : NULL);
    OWNED(store_reply) *reply =
        store_wait(store, &(store_call_t){"round_training", project, args}, err);
    if (!reply)
        return NULL;
    GBytes **blobs = (GBytes **)reply->blobs->pdata;
    OWNED(stored_round) *self = g_new(stored_round_t, 1);
    *self = (stored_round_t){.record = json_incref(reply->result),
                             .map = g_bytes_ref(blobs[0]),
                             .map_is_left_out = params_flag(reply->result, "map_is_left_out"),
                             .space = g_bytes_ref(blobs[2])};
    if (g_bytes_get_size(blobs[1]) > 0) {
        if (!(self->labels = read_labels(reply->blobs, err)))
            return NULL;
        g_strlcpy(self->labels->task, params_string(self->record, "task"),
                  sizeof self->labels->task);
    }
    return g_steal_pointer(&self);
}

void stored_round_destroy(stored_round_t **self_p)
{
    g_autofree stored_round_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->record);
    labels_destroy(&self->labels);
    g_bytes_unref(self->map);
    g_bytes_unref(self->space);
}
