#include "sampler/server/stack/backups.h"

#include "proto/log.h"
#include "sampler/formats/file.h"
#include "sampler/server/data/disk.h"
#include "sampler/server/data/rotation.h"
#include "sampler/transfer/transfer.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    LOOK_SECONDS = 30,
    SPARED_ROOM = 64 << 20, /* backups must not be what fills the disk */
    NICENESS = 10,
};

const param_t backup_params[] = {
    {"backup_size", PARAM_INT, "MB", "Room for the rotating backups in --home; 0 makes none",
     "1024", .max = 1e9},
    {"backup_every", PARAM_REAL, "SECONDS", "How often a project that changes is backed up", "900",
     .min = 0.1, .max = 1e8},
    {0},
};

struct backups {
    char *home;
    service_t *service;
    const local_redis_t *redis;
    uint64_t size;
    double interval;
    unsigned timer;
    int stopping; /* atomic */

    /* While there is a thread, the rest is its own. */
    GThread *thread;
    log_position_t position;
    GHashTable *failures; /* by project: when its backup last failed, and why */
    FILE *draft;
};

typedef struct {
    int64_t time;
    err_t err;
} failure_t;

static int64_t seconds_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static int check_room(const backups_t *self, err_t *err)
{
    if (g_atomic_int_get(&self->stopping))
        return err_set(err, ERR_UNAVAILABLE, "the server is stopping");
    if (disk_room(self->home) < SPARED_ROOM)
        return err_set(err, ERR_SYSTEM, "the disk has less than %d MB left", SPARED_ROOM >> 20);
    if (self->draft && (uint64_t)lseek(fileno(self->draft), 0, SEEK_CUR) > self->size)
        return err_set(err, ERR_LIMIT, "it is larger than --backup-size");
    return 0;
}

static message_t *request(void *backups, const char *op, json_t *params, GPtrArray *frames,
                          err_t *err)
{
    const backups_t *self = backups;
    json_auto_t *owned = params;
    if (!g_str_equal(op, "discard") && check_room(self, err) < 0)
        return NULL;
    service_request_t call = {.op = op, .params = owned, .frames = frames, .trusted = true};
    return service_wait(self->service, &call, err);
}

/* The draft is opened before the snapshot is taken: see shelf_forget. */
static int write_draft(backups_t *self, const char *path, backup_file_t *file, err_t *err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) < 0 || !(self->draft = fopen(path, "wbe")))
        return file_error(err, "write", path);
    OWNED(strings) *notes = strings_new();
    remote_t remote = {.request = request, .context = self};
    transfer_t transfer = {.remote = &remote, .project = file->project, .notes = notes};
    json_auto_t *summary = transfer_backup(&transfer, self->draft, err);
    int status = summary ? 0 : -1;
    if (summary && (fflush(self->draft) != 0 || fsync(fileno(self->draft)) < 0))
        status = file_error(err, "write", path);
    file->size = (uint64_t)lseek(fileno(self->draft), 0, SEEK_END);
    fclose(g_steal_pointer(&self->draft));
    return status;
}

static int back_up(backups_t *self, rotation_t *rotation, backup_file_t *file, err_t *err)
{
    g_autofree char *draft = shelf_draft_path(self->home, file->project);
    g_autofree char *folder = g_path_get_dirname(draft);
    int status = check_room(self, err) < 0 || write_draft(self, draft, file, err) < 0
                     ? -1
                     : rotation_add(rotation, file, err);
    if (status == 0)
        log_event(LOG_LEVEL_INFO, "backup_done", "{s:s, s:I}", "project", file->project, "bytes",
                  (json_int_t)file->size);
    unlink(draft);
    rmdir(folder); /* if nothing else is in it */
    return status;
}

static bool has_passed(const backups_t *self, int64_t time)
{
    int64_t now = seconds_now();
    return time > now || (double)(now - time) >= self->interval; /* the clock may be set back */
}

static void tend(backups_t *self, rotation_t *rotation, const json_t *project, GHashTable *earlier)
{
    g_autofree char *state = json_dumps(project, JSON_COMPACT | JSON_SORT_KEYS);
    backup_file_t file = {.project = (char *)params_string(project, "project"),
                          .time = seconds_now(),
                          .position = self->position,
                          .mark = g_str_hash(state)};
    const backup_file_t *newest = rotation_newest(rotation, file.project);
    if (newest && (newest->mark == file.mark || !has_passed(self, newest->time)))
        return;
    failure_t failure = {.time = file.time};
    const failure_t *last = g_hash_table_lookup(earlier, file.project);
    if (last && !has_passed(self, last->time))
        failure = *last;
    else if (back_up(self, rotation, &file, &failure.err) == 0)
        return;
    /* The others come of Redis being away, or of the project being erased meanwhile. */
    if (failure.err.code == ERR_SYSTEM || failure.err.code == ERR_LIMIT)
        g_hash_table_insert(self->failures, g_strdup(file.project),
                            g_memdup2(&failure, sizeof failure));
}

static GHashTable *failures_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void tend_all(backups_t *self, const json_t *projects)
{
    g_autoptr(GHashTable) earlier = self->failures;
    self->failures = failures_new();
    shelf_remove_drafts(self->home);
    OWNED(rotation) *rotation = rotation_new(self->home, self->size);
    for (size_t i = 0; i < json_array_size(projects); i++)
        rotation_protect(rotation, params_string(json_array_get(projects, i), "project"));
    rotation_trim(rotation);
    for (size_t i = 0; i < json_array_size(projects) && !g_atomic_int_get(&self->stopping); i++)
        tend(self, rotation, json_array_get(projects, i), earlier);
}

static gboolean on_tended(void *backups)
{
    backups_t *self = backups;
    g_thread_join(g_steal_pointer(&self->thread));
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->failures);
    void *project, *failure;
    if (g_hash_table_iter_next(&each, &project, &failure)) {
        g_autofree char *detail =
            g_strdup_printf("project %s has no new backup: %s", (char *)project,
                            ((failure_t *)failure)->err.message);
        faults_raise(service_faults(self->service), FAULT_BACKUP_FAILED, detail);
    } else {
        faults_clear(service_faults(self->service), FAULT_BACKUP_FAILED);
    }
    return G_SOURCE_REMOVE;
}

static void *run(void *backups)
{
    backups_t *self = backups;
    setpriority(PRIO_PROCESS, (id_t)gettid(), NICENESS);
    json_auto_t *listing = service_ask(self->service, "projects", NULL, &(err_t){0});
    if (listing)
        tend_all(self, json_object_get(listing, "projects"));
    g_idle_add_full(G_PRIORITY_DEFAULT, on_tended, self, NULL);
    return NULL;
}

static gboolean look(void *backups)
{
    backups_t *self = backups;
    if (!self->thread) {
        self->position = local_redis_position(self->redis);
        self->thread = g_thread_new("backups", run, self);
    }
    return G_SOURCE_CONTINUE;
}

backups_t *backups_start(const char *home, const json_t *options, service_t *service,
                         const local_redis_t *redis)
{
    backups_t *self = g_new(backups_t, 1);
    *self = (backups_t){.home = g_strdup(home),
                        .service = service,
                        .redis = redis,
                        .size = (uint64_t)params_int(options, "backup_size") << 20,
                        .interval = params_real(options, "backup_every"),
                        .failures = failures_new()};
    if (self->size > 0)
        self->timer =
            g_timeout_add((unsigned)(MIN(self->interval, LOOK_SECONDS) * 1000), look, self);
    return self;
}

void backups_stop(backups_t *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_atomic_int_set(&self->stopping, true);
    while (self->thread)
        g_main_context_iteration(NULL, TRUE);
}

void backups_destroy(backups_t **self_p)
{
    g_autofree backups_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->failures);
    g_free(self->home);
}
