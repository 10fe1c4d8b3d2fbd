#include "sampler/server/stack/census.h"

#include "sampler/server/data/ledger.h"

#include <xxhash.h>

enum {
    PAUSE_SECONDS = 10
};

struct census {
    char *path;
    service_t *service;
    const local_redis_t *redis;
    log_position_t counted_at;
    bool is_counting;
    unsigned timer;
};

static char *path_in(const char *home)
{
    return g_build_filename(home, LEDGER_FOLDER, "projects.json", NULL);
}

static json_t *check_of(const json_t *census)
{
    g_autofree char *text = json_dumps(census, JSON_COMPACT | JSON_SORT_KEYS);
    return json_sprintf("%016llx", (unsigned long long)XXH3_64bits(text, strlen(text)));
}

/* Not synced, like the ledger: its check shows a flaw, and it is then done without. */
static void on_counted(void *census, json_t *result, GPtrArray *frames G_GNUC_UNUSED,
                       const err_t *failure G_GNUC_UNUSED)
{
    census_t *self = census;
    self->is_counting = false;
    if (!result)
        return;
    json_auto_t *count =
        json_pack("{s:I, s:O}", "time", (json_int_t)(g_get_real_time() / G_USEC_PER_SEC),
                  "projects", json_object_get(result, "projects"));
    json_object_set_new(count, "check", check_of(count));
    if (json_dump_file(count, self->path, JSON_COMPACT) == 0)
        self->counted_at = local_redis_position(self->redis);
}

static gboolean count(void *census)
{
    census_t *self = census;
    if (!self->is_counting &&
        log_position_is_after(local_redis_position(self->redis), self->counted_at)) {
        self->is_counting = true;
        service_call(self->service, &(service_request_t){.op = "projects", .trusted = true},
                     on_counted, self);
    }
    return G_SOURCE_CONTINUE;
}

census_t *census_start(const char *home, service_t *service, const local_redis_t *redis)
{
    census_t *self = g_new(census_t, 1);
    *self = (census_t){.path = path_in(home), .service = service, .redis = redis};
    self->timer = g_timeout_add_seconds(PAUSE_SECONDS, count, self);
    return self;
}

void census_destroy(census_t **self_p)
{
    g_autofree census_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_source_remove(self->timer);
    count(self);
    while (self->is_counting)
        g_main_context_iteration(NULL, TRUE);
    g_free(self->path);
}

json_t *census_read(const char *home)
{
    g_autofree char *path = path_in(home);
    json_auto_t *census = json_load_file(path, 0, NULL);
    json_auto_t *stated = json_incref(json_object_get(census, "check"));
    if (!stated)
        return NULL;
    json_object_del(census, "check");
    json_auto_t *check = check_of(census);
    return json_equal(stated, check) ? g_steal_pointer(&census) : NULL;
}
