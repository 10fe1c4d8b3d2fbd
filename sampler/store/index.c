#include "sampler/store/index.h"

#include "proto/message.h"
#include "proto/params.h"

enum {
    BUCKET_ENTRIES = 48, /* on average, at most */
    BUCKETS_PER_CALL = 256,
};

struct index {
    GArray *entries;  /* those of the runs that stay, then those of the new run */
    size_t n_staying; /* entries */
    size_t kept_runs;
    uint32_t *slots; /* open addressing: 1 + a position in entries, or 0 */
    size_t mask;
};

uint64_t index_hash(GChecksum *sha1, const char *name, size_t length)
{
    uint64_t digest[3];
    gsize size = sizeof digest;
    g_checksum_reset(sha1);
    g_checksum_update(sha1, (const guchar *)name, (gssize)length);
    g_checksum_get_digest(sha1, (guint8 *)digest, &size);
    return GUINT64_FROM_BE(digest[0]);
}

static uint32_t bucket_of(uint64_t hash, unsigned bits)
{
    return (uint32_t)(hash >> 32 >> (32 - bits));
}

static const index_entry_t *entries(const index_t *self)
{
    return (const index_entry_t *)(void *)self->entries->data;
}

/* The slot that holds the hash, or the empty one where it belongs. */
static uint32_t *slot_of(const index_t *self, uint64_t hash)
{
    size_t at = hash & self->mask;
    while (self->slots[at] && entries(self)[self->slots[at] - 1].hash != hash)
        at = (at + 1) & self->mask;
    return &self->slots[at];
}

/* The buckets of these keys, or every bucket for NULL. */
static GArray *wanted_buckets(unsigned bits, const row_key_t *keys, size_t n)
{
    g_autofree bool *wanted = g_new0(bool, (size_t)1 << bits);
    for (size_t i = 0; keys && i < n; i++)
        wanted[bucket_of(keys[i].id, bits)] = wanted[bucket_of(keys[i].fingerprint, bits)] = true;
    GArray *buckets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t bucket = 0; bucket < 1u << bits; bucket++)
        if (!keys || wanted[bucket])
            g_array_append_val(buckets, bucket);
    return buckets;
}

static int read_run(index_t *self, const upload_t *upload, const json_t *run, const row_key_t *keys,
                    size_t n, err_t *err)
{
    g_autoptr(GArray) buckets = wanted_buckets((unsigned)params_int(run, "bits"), keys, n);
    for (size_t first = 0; first < buckets->len; first += BUCKETS_PER_CALL) {
        g_autoptr(GPtrArray) blobs = frames_new();
        g_ptr_array_add(blobs, g_bytes_new(buckets->data + 4 * first,
                                           4 * MIN(buckets->len - first, BUCKETS_PER_CALL)));
        OWNED(store_reply) *reply = upload_call(
            upload, "index_get", json_pack("{s:I}", "run", params_int(run, "name")), blobs, err);
        if (!reply)
            return -1;
        size_t size;
        const void *found = g_bytes_get_data(reply->blobs->pdata[0], &size);
        g_array_append_vals(self->entries, found, (guint)(size / sizeof(index_entry_t)));
    }
    return 0;
}

static size_t runs_to_keep(const json_t *runs, size_t n_new)
{
    size_t kept = json_array_size(runs);
    for (; kept > 0; kept--) {
        size_t size = (size_t)params_int(json_array_get(runs, kept - 1), "entries");
        if (size > 2 * n_new)
            break;
        n_new += size;
    }
    return kept;
}

index_t *index_read(const upload_t *upload, const json_t *runs, const row_key_t *keys, size_t n,
                    err_t *err)
{
    OWNED(index) *self = g_new0(index_t, 1);
    self->entries = g_array_sized_new(FALSE, FALSE, sizeof(index_entry_t), (guint)(2 * n));
    self->kept_runs = runs_to_keep(runs, 2 * n);
    for (size_t r = 0; r < json_array_size(runs) && n > 0; r++) {
        bool stays = r < self->kept_runs;
        if (read_run(self, upload, json_array_get(runs, r), stays ? keys : NULL, n, err) < 0)
            return NULL;
        if (stays)
            self->n_staying = self->entries->len;
    }
    self->mask = ((size_t)1 << g_bit_storage((self->entries->len + 2 * n) * 3 / 2)) - 1;
    self->slots = g_new0(uint32_t, self->mask + 1);
    for (uint32_t i = 0; i < self->entries->len; i++)
        *slot_of(self, entries(self)[i].hash) = i + 1;
    return g_steal_pointer(&self);
}

void index_destroy(index_t **self_p)
{
    if (!*self_p)
        return;
    g_array_unref((*self_p)->entries);
    g_free((*self_p)->slots);
    g_clear_pointer(self_p, g_free);
}

const index_entry_t *index_find(const index_t *self, uint64_t hash)
{
    uint32_t slot = *slot_of(self, hash);
    return slot ? &entries(self)[slot - 1] : NULL;
}

void index_prefetch(const index_t *self, const row_key_t *key)
{
    __builtin_prefetch(&self->slots[key->id & self->mask]);
    __builtin_prefetch(&self->slots[key->fingerprint & self->mask]);
}

void index_add(index_t *self, index_entry_t entry)
{
    g_array_append_val(self->entries, entry);
    *slot_of(self, entry.hash) = self->entries->len;
}

/* Under a name that no id can have. Lua adds up the counts of all imports. */
void index_add_duplicates(index_t *self, uint32_t group, uint32_t count)
{
    char name[16] = "";
    size_t length = 1 + (size_t)g_snprintf(name + 1, sizeof name - 1, "%u", group);
    g_autoptr(GChecksum) sha1 = g_checksum_new(G_CHECKSUM_SHA1);
    index_entry_t entry = {index_hash(sha1, name, length), count};
    g_array_append_val(self->entries, entry);
}

int index_write(const index_t *self, const upload_t *upload, const char *attempt, json_t *args,
                err_t *err)
{
    const index_entry_t *run = entries(self) + self->n_staying;
    size_t n = self->entries->len - self->n_staying;
    unsigned bits = n < BUCKET_ENTRIES ? 0 : g_bit_storage(n / BUCKET_ENTRIES);
    size_t n_buckets = (size_t)1 << bits;

    /* A counting sort, after which bucket b runs from starts[b] to starts[b + 1]. */
    g_autofree uint32_t *starts = g_new0(uint32_t, n_buckets + 2);
    g_autofree index_entry_t *sorted = g_new(index_entry_t, n);
    for (size_t i = 0; i < n; i++)
        starts[bucket_of(run[i].hash, bits) + 2]++;
    for (size_t b = 2; b < n_buckets + 2; b++)
        starts[b] += starts[b - 1];
    for (size_t i = 0; i < n; i++)
        sorted[starts[bucket_of(run[i].hash, bits) + 1]++] = run[i];

    for (size_t first = 0; first < n_buckets; first += BUCKETS_PER_CALL) {
        g_autoptr(GPtrArray) blobs = frames_new();
        for (size_t b = first; b < MIN(first + BUCKETS_PER_CALL, n_buckets); b++)
            g_ptr_array_add(blobs,
                            g_bytes_new_static(sorted + starts[b],
                                               sizeof *sorted * (starts[b + 1] - starts[b])));
        json_t *put = json_pack("{s:s, s:I}", "attempt", attempt, "first", (json_int_t)first);
        OWNED(store_reply) *reply = upload_call(upload, "index_put", put, blobs, err);
        if (!reply)
            return -1;
    }
    return json_object_update_new(args,
                                  json_pack("{s:I, s:i, s:I}", "entries", (json_int_t)n, "bits",
                                            bits, "kept_runs", (json_int_t)self->kept_runs));
}
