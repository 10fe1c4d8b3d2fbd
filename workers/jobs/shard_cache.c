#include "workers/jobs/shard_cache.h"

#include "cartography/base/parallel.h"
#include "proto/params.h"
#include "workers/jobs/disk_cache.h"

enum {
    SHARDS_PER_CORE = 4, /* loaded at once */
    MOST_AT_ONCE = 32,
    /* Of the budget, for what is not a shard: the program, each thread's scratch space, and the
     * forms that a job makes of its input, which is mostly the model. */
    BASE_BYTES = 96 << 20,
    BYTES_PER_CORE = 8 << 20,
    COPIES_OF_INPUT = 8,
};

typedef struct {
    features_t *features;
    char *pool;    /* the project, the uid and the kind of sparse features */
    char *vectors; /* which ones features->vectors are, or NULL */
    size_t size;   /* as counted in the cache's total; 0 while it only passes through */
    uint64_t used; /* the last visit */
    uint32_t number;
} entry_t;

struct shard_cache {
    GHashTable *entries; /* by entry_name */
    disk_cache_t *disk;
    size_t budget, room, held; /* `room` is the part of the budget that shards may take */
    uint64_t n_visits;
};

/* One job's way through its shards. */
typedef struct {
    shard_cache_t *cache;
    job_t *job;
    const char *pool, *vectors;
    sparse_kind_t sparse;
    GPtrArray *loading; /* of entries that lack something */
    GPtrArray *ready;   /* of entries that wait to be visited */
    size_t n_passing;   /* of those, how many the cache cannot keep */
    GMutex lock;        /* for the job's client, and the failure */
    err_t failure;
} walk_t;

static void entry_free(void *data)
{
    entry_t *entry = data;
    features_destroy(&entry->features);
    g_free(entry->pool);
    g_free(entry->vectors);
    g_free(entry);
}

static char *entry_name(const char *pool, uint32_t number)
{
    return g_strdup_printf("%s/%u", pool, number);
}

shard_cache_t *shard_cache_new(size_t memory, const char *folder, size_t folder_size)
{
    shard_cache_t *self = g_new0(shard_cache_t, 1);
    self->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    self->disk = disk_cache_new(folder, folder_size);
    self->budget = memory;
    return self;
}

void shard_cache_destroy(shard_cache_t **self_p)
{
    shard_cache_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->entries);
    disk_cache_destroy(&self->disk);
    g_free(self);
}

static void evict(shard_cache_t *self, const entry_t *entry)
{
    g_autofree char *name = entry_name(entry->pool, entry->number);
    self->held -= entry->size;
    g_hash_table_remove(self->entries, name);
}

int shard_cache_forget(shard_cache_t *self, const char *project, err_t *err)
{
    g_autofree char *start = g_strconcat(project, "/", NULL);
    g_autoptr(GList) entries = g_hash_table_get_values(self->entries);
    for (const GList *link = entries; link; link = link->next)
        if (g_str_has_prefix(((const entry_t *)link->data)->pool, start))
            evict(self, link->data);
    const char *folder = disk_cache_folder(self->disk);
    return folder ? disk_cache_forget(folder, project, err) : 0;
}

/* Spares the shards of `pool`, unless that is NULL. A pool must not displace its own: a scan reads
 * them all in turn, so each would be dropped just before it is needed again. */
static bool make_room(shard_cache_t *self, const char *pool, size_t size)
{
    while (self->held + size > self->room) {
        entry_t *entry, *oldest = NULL;
        GHashTableIter entries;
        g_hash_table_iter_init(&entries, self->entries);
        while (g_hash_table_iter_next(&entries, NULL, (void **)&entry))
            if (g_strcmp0(entry->pool, pool) != 0 && (!oldest || entry->used < oldest->used))
                oldest = entry;
        if (!oldest)
            return false;
        evict(self, oldest);
    }
    return true;
}

static void set_room(shard_cache_t *self, const job_t *job)
{
    size_t reserved = BASE_BYTES + (size_t)parallel_threads() * BYTES_PER_CORE;
    for (size_t i = 0; i < job->inputs->len; i++)
        reserved += COPIES_OF_INPUT * job_input(job, i).left;
    self->room = self->budget - MIN(reserved, self->budget);
    make_room(self, NULL, 0);
}

/* While one thread waits for the server, the others featurize. */
static message_t *fetch(walk_t *walk, const entry_t *entry, const char *vectors, err_t *err)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&walk->lock);
    if (walk->failure.code) {
        *err = walk->failure;
        return NULL;
    }
    const json_t *params = walk->job->params;
    return client_request(walk->job->client, "worker_fetch",
                          json_pack("{s:s?, s:s?, s:I, s:s*}", "project",
                                    params_string(params, "project"), "uid",
                                    params_string(params, "uid"), "shard",
                                    (json_int_t)entry->number, "vectors", vectors),
                          NULL, NULL, err);
}

static int load_features(walk_t *walk, entry_t *entry, err_t *err)
{
    g_autofree char *name = entry_name(entry->pool, entry->number);
    if (entry->features || (entry->features = disk_cache_read(walk->cache->disk, name)))
        return 0;
    OWNED(message) *reply = fetch(walk, entry, NULL, err);
    OWNED(strings) *texts = reply ? UNPACKED(strings, reply->frames, 0, err) : NULL;
    if (!texts)
        return -1;
    if (texts->n > SHARD_ROWS)
        return err_set(err, ERR_INPUT, "the server sent too large a shard");
    entry->features = features_new(texts, walk->sparse);
    disk_cache_write(walk->cache->disk, name, entry->features);
    return 0;
}

static int load_vectors(walk_t *walk, entry_t *entry, err_t *err)
{
    OWNED(message) *reply = fetch(walk, entry, walk->vectors, err);
    OWNED(vectors) *vectors = reply ? UNPACKED(vectors, reply->frames, 0, err) : NULL;
    if (!vectors)
        return -1;
    if (vectors->n != entry->features->n)
        return err_set(err, ERR_INPUT, "the server sent vectors of another shard");
    vectors_destroy(&entry->features->vectors);
    entry->features->vectors = g_steal_pointer(&vectors);
    entry->features->prepared_for = 0;
    g_free(entry->vectors);
    entry->vectors = g_strdup(walk->vectors);
    return 0;
}

static void load_entry(void *context, size_t i, unsigned lane G_GNUC_UNUSED)
{
    walk_t *walk = context;
    entry_t *entry = walk->loading->pdata[i];
    err_t err;
    if (load_features(walk, entry, &err) < 0 ||
        (walk->vectors && load_vectors(walk, entry, &err) < 0)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&walk->lock);
        walk->failure = err;
    }
}

/* Moves the entries from `loading` to `ready`. */
static int load(walk_t *walk, err_t *err)
{
    parallel_for(walk->loading->len, load_entry, walk);
    disk_cache_prune(walk->cache->disk);
    if (walk->failure.code) {
        *err = walk->failure;
        return -1;
    }
    for (unsigned i = 0; i < walk->loading->len; i++) {
        entry_t *entry = walk->loading->pdata[i];
        g_ptr_array_add(walk->ready, entry);
        size_t size = features_size(entry->features);
        if (make_room(walk->cache, walk->pool, size))
            walk->cache->held += entry->size = size;
        else
            walk->n_passing++;
    }
    g_ptr_array_set_size(walk->loading, 0);
    return 0;
}

static void look_up(walk_t *walk, uint32_t number)
{
    shard_cache_t *cache = walk->cache;
    g_autofree char *name = entry_name(walk->pool, number);
    entry_t *entry = g_hash_table_lookup(cache->entries, name);
    if (!entry) {
        entry = g_new(entry_t, 1);
        *entry = (entry_t){.pool = g_strdup(walk->pool), .number = number};
        g_hash_table_insert(cache->entries, g_steal_pointer(&name), entry);
    } else if (entry->used == cache->n_visits) {
        return;
    }
    entry->used = cache->n_visits;
    bool complete =
        entry->features && (!walk->vectors || !g_strcmp0(walk->vectors, entry->vectors));
    if (!complete) {
        cache->held -= entry->size;
        entry->size = 0;
    }
    g_ptr_array_add(complete ? walk->ready : walk->loading, entry);
}

static void release(walk_t *walk, GPtrArray *entries)
{
    for (unsigned i = 0; i < entries->len; i++)
        if (((entry_t *)entries->pdata[i])->size == 0)
            evict(walk->cache, entries->pdata[i]);
    g_ptr_array_set_size(entries, 0);
}

static int visit_ready(walk_t *walk, shard_visit_fn *visit, void *context, err_t *err)
{
    size_t n = walk->ready->len;
    g_autofree features_t **shards = g_new(features_t *, n + 1);
    g_autofree uint32_t *numbers = g_new(uint32_t, n + 1);
    for (size_t i = 0; i < n; i++) {
        const entry_t *entry = walk->ready->pdata[i];
        shards[i] = entry->features;
        numbers[i] = entry->number;
    }
    int status = visit(context, shards, numbers, n, err);
    release(walk, walk->ready);
    walk->n_passing = 0;
    return status;
}

static int walk_units(walk_t *walk, shard_visit_fn *visit, void *context, err_t *err)
{
    size_t at_once = MIN(SHARDS_PER_CORE * parallel_threads(), MOST_AT_ONCE);
    const json_t *units = json_object_get(walk->job->params, "units");
    for (size_t i = 0; i < json_array_size(units); i++) {
        look_up(walk, (uint32_t)json_integer_value(json_array_get(units, i)));
        if (walk->loading->len < at_once)
            continue;
        progress_report(walk->job->progress, "reading shards", i, json_array_size(units));
        if (job_canceled(walk->job))
            return err_set(err, ERR_CANCELED, "canceled");
        if (load(walk, err) < 0 || (walk->n_passing && visit_ready(walk, visit, context, err) < 0))
            return -1;
    }
    return load(walk, err) < 0 ? -1 : visit_ready(walk, visit, context, err);
}

int shard_cache_visit(shard_cache_t *self, job_t *job, shard_visit_fn *visit, void *context,
                      err_t *err)
{
    const char *project = params_string(job->params, "project");
    const char *uid = params_string(job->params, "uid");
    int64_t sparse = params_int(job->params, "sparse");
    if (!project || !uid || sparse < SPARSE_NONE || sparse > SPARSE_PAIRS)
        return err_set(err, ERR_USAGE, "the job names no pool");
    g_autofree char *pool = g_strdup_printf("%s/%s/%d", project, uid, (int)sparse);
    g_autoptr(GPtrArray) loading = g_ptr_array_new();
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    walk_t walk = {.cache = self,
                   .job = job,
                   .pool = pool,
                   .vectors = params_string(job->params, "vectors"),
                   .sparse = (sparse_kind_t)sparse,
                   .loading = loading,
                   .ready = ready};
    set_room(self, job);
    self->n_visits++;
    int status = walk_units(&walk, visit, context, err);
    release(&walk, loading);
    release(&walk, ready);
    return status;
}
