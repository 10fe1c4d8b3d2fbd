/* A rewrite opens a new increment as it begins, and drops all earlier files as it ends. So one that
 * began after now has ended when the last increment of now is gone. */
#include "sampler/server/stack/log_rewrite.h"

#include "sampler/server/data/disk.h"
#include "sampler/server/data/ledger.h"
#include "sampler/server/stack/redis_process.h"

#include <glib/gstdio.h>

enum {
    PAUSE_US = 10 * 1000,
    CLEANUP_SECONDS = 30, /* for Redis and the ledger to drop the old files */
};

static uint64_t figure_in(const char *info, const char *name)
{
    g_autofree char *start = g_strconcat("\n", name, ":", NULL);
    const char *line = strstr(info, start);
    return line ? g_ascii_strtoull(line + strlen(start), NULL, 10) : 0;
}

static bool is_rewriting(const char *info)
{
    return figure_in(info, "aof_rewrite_in_progress") || figure_in(info, "aof_rewrite_scheduled");
}

/* Redis's INFO, once no rewrite is under way. Caller frees. */
static char *await_calm(const char *socket, const int *stopping, err_t *err)
{
    for (; !g_atomic_int_get(stopping); g_usleep(PAUSE_US)) {
        g_autofree char *info = redis_reply_to(socket, "INFO memory persistence");
        if (!info || figure_in(info, "loading"))
            break;
        if (!is_rewriting(info))
            return g_steal_pointer(&info);
    }
    err_set(err, ERR_UNAVAILABLE, "Redis is away");
    return NULL;
}

/* What a rewrite that was killed has left. */
static void remove_drafts(const char *folder)
{
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, "temp-rewriteaof-"))
            g_unlink(path);
    }
}

static bool has_any_of(const GArray *files, const GArray *old)
{
    for (unsigned i = 0; i < old->len; i++)
        if (log_files_find(files, g_array_index(old, log_file_t, i).name))
            return true;
    return false;
}

/* Whether the folder has a file that is older than those of the manifest. */
static bool has_older(const char *home, const char *folder, const GArray *listed)
{
    g_autofree char *path = g_build_filename(home, folder, NULL);
    g_autoptr(GArray) files = log_files_in(path);
    for (unsigned i = 0; i < files->len && listed->len > 1; i++) {
        const log_file_t *file = &g_array_index(files, log_file_t, i);
        if (file->number < g_array_index(listed, log_file_t, file->is_base ? 0 : 1).number)
            return true;
    }
    return false;
}

static int await_cleanup(const char *home, const GArray *listed, const int *stopping, err_t *err)
{
    int64_t deadline = g_get_monotonic_time() + CLEANUP_SECONDS * G_TIME_SPAN_SECOND;
    for (; has_older(home, LOG_FOLDER, listed) || has_older(home, LEDGER_FOLDER, listed);
         g_usleep(PAUSE_US))
        if (g_atomic_int_get(stopping) || g_get_monotonic_time() > deadline)
            return err_set(err, ERR_SYSTEM, "old files of Redis's log are still in %s", home);
    return 0;
}

int log_rewrite(const char *home, const char *socket, const int *stopping, err_t *err)
{
    g_autofree char *folder = g_build_filename(home, "redis", NULL);
    g_autofree char *before = await_calm(socket, stopping, err);
    g_autoptr(GArray) old = before ? manifest_read(home, err) : NULL;
    if (!old)
        return -1;
    remove_drafts(folder);
    /* Redis dies of a full disk. The new file is smaller than the data is in memory. */
    if (disk_room(folder) < figure_in(before, "used_memory_dataset"))
        return err_set(err, ERR_SYSTEM, "the disk has no room to write Redis's log anew");
    g_free(redis_reply_to(socket, "BGREWRITEAOF"));
    g_autofree char *after = await_calm(socket, stopping, err);
    g_autoptr(GArray) new = after ? manifest_read(home, err) : NULL;
    if (!new)
        return -1;
    if (has_any_of(new, old))
        return err_set(err, ERR_SYSTEM, "Redis did not write its log anew: see %s/redis.log", home);
    return await_cleanup(home, new, stopping, err);
}
