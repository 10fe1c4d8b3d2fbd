#include "sampler/server/stack/local_redis.h"

#include "proto/log.h"
#include "sampler/server/data/disk.h"
#include "sampler/server/data/inspection.h"
#include "sampler/server/stack/redis_process.h"

#include <sys/wait.h>

enum {
    TICK_MS = 250,
    CATCH_UP_BYTES = 8 << 20, /* a tick */
    NO_ROOM = 64 << 10,
    LITTLE_ROOM = 256 << 20, /* a Redis that fails with less has probably run out of it */
    NEW_ROOM = 256 << 10,
    RESPITE_SECONDS = 10,
};

struct local_redis {
    char *home, *folder;
    ledger_t *ledger;
    redis_process_t *process;
    store_t *store;
    char *note;
    unsigned timer;
    bool is_ready, has_ended;
    err_t damage; /* that keeps it from starting again */

    bool refusing;
    int64_t failed_at; /* when it last died for want of room, or 0 */
    uint64_t room_then;
};

static bool is_disk_full(const local_redis_t *self)
{
    uint64_t room = disk_room(self->folder);
    int64_t since = g_get_monotonic_time() - self->failed_at;
    /* A write may have been too large for room that is enough for labels. */
    return room < NO_ROOM || (self->failed_at && since < RESPITE_SECONDS * G_TIME_SPAN_SECOND &&
                              room < self->room_then + NEW_ROOM);
}

static void assess(local_redis_t *self)
{
    bool full = is_disk_full(self);
    if ((full || self->refusing) && (redis_process_refuse(self->process, full) || full))
        self->refusing = full;
    if (self->damage.code == ERR_INPUT)
        store_blame(self->store, TROUBLE_DAMAGE,
                    "the stored data is damaged, so Redis stays down; "
                    "the server's log says what to do");
    else if (self->refusing)
        store_blame(self->store, TROUBLE_DISK, "the server's disk is full; retry once it has room");
    else
        store_blame(self->store, TROUBLE_NONE, NULL);
}

static gboolean tick(void *local_redis)
{
    local_redis_t *self = local_redis;
    assess(self);
    if (store_is_ready(self->store))
        ledger_catch_up(self->ledger, CATCH_UP_BYTES);
    return G_SOURCE_CONTINUE;
}

static int inspect(void *local_redis, err_t *err)
{
    local_redis_t *self = local_redis;
    g_autofree char *note = NULL;
    self->damage = (err_t){0};
    if (inspect_log(self->home, self->ledger, &note, err) < 0) {
        self->damage = *err;
        return -1;
    }
    if (note)
        log_event(LOG_LEVEL_WARNING, "log_repaired", "{s:s}", "detail", note);
    if (!self->note)
        self->note = g_steal_pointer(&note);
    return 0;
}

/* With appendfsync always, Redis exits when it cannot write its log. */
static void on_exit_of(void *local_redis, int wait_status)
{
    local_redis_t *self = local_redis;
    self->has_ended = true;
    uint64_t room = disk_room(self->folder);
    if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) != 0 && room < LITTLE_ROOM) {
        self->failed_at = g_get_monotonic_time();
        self->room_then = room;
    }
    if (self->is_ready)
        assess(self);
}

static int explain_failed_start(const local_redis_t *self, err_t *err)
{
    g_autofree char *words = redis_last_words(self->home);
    g_autofree char *advice = recovery_advice(self->home);
    if (disk_room(self->folder) < NO_ROOM)
        return err_set(err, ERR_SYSTEM, "redis-server cannot start: the disk of %s is full",
                       self->home);
    return err_set(err, ERR_SYSTEM,
                   "redis-server stopped at once (%.200s): see %s/redis.log. If its data is "
                   "damaged, %s",
                   words ? words : "without a word", self->home, advice);
}

/* A long log takes its time to load, so there is no limit but Redis's own life. */
static int connect_store(local_redis_t *self, int wait_replicas, err_t *err)
{
    while (!self->has_ended && !redis_process_is_listening(self->process)) {
        g_usleep(2 * G_TIME_SPAN_MILLISECOND);
        g_main_context_iteration(NULL, FALSE);
    }
    store_options_t options = {
        .url = redis_process_url(self->process),
        .wait_replicas = wait_replicas,
        .witness = {.look = ledger_look, .confirm = ledger_confirm, .context = self->ledger},
    };
    if (!(self->store = store_new(&options, err)))
        return -1;
    while (!self->has_ended) {
        if (store_await(self->store, 0.01, err) == 0)
            return 0;
        if (err->code != ERR_UNAVAILABLE)
            return -1;
    }
    return explain_failed_start(self, err);
}

local_redis_t *local_redis_start(const char *home, int wait_replicas, err_t *err)
{
    OWNED(local_redis) *self = g_new0(local_redis_t, 1);
    self->home = g_strdup(home);
    self->folder = g_build_filename(home, "redis", NULL);
    self->ledger = ledger_new(home);
    self->refusing = is_disk_full(self);
    redis_process_options_t options = {.home = home,
                                       .refusing = self->refusing,
                                       .prepare = inspect,
                                       .on_exit = on_exit_of,
                                       .context = self};
    if (!(self->process = redis_process_start(&options, err)) ||
        connect_store(self, wait_replicas, err) < 0)
        return NULL;
    self->is_ready = true;
    ledger_seal(self->ledger);
    assess(self);
    self->timer = g_timeout_add(TICK_MS, tick, self);
    return g_steal_pointer(&self);
}

void local_redis_destroy(local_redis_t **self_p)
{
    g_autofree local_redis_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    bool was_ready = self->is_ready;
    self->is_ready = false;
    g_clear_handle_id(&self->timer, g_source_remove);
    store_destroy(&self->store);
    if (self->process && redis_process_stop(self->process) && was_ready)
        ledger_seal(self->ledger);
    redis_process_destroy(&self->process);
    ledger_destroy(&self->ledger);
    g_free(self->note);
    g_free(self->folder);
    g_free(self->home);
}

store_t *local_redis_store(const local_redis_t *self)
{
    return self->store;
}

const char *local_redis_note(const local_redis_t *self)
{
    return self->note;
}

log_position_t local_redis_position(const local_redis_t *self)
{
    return ledger_position(self->ledger);
}
