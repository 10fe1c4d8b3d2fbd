#include "sampler/server/stack/local_redis.h"

#include "cartography/base/asset.h"
#include "sampler/console/home.h"
#include "sampler/server/stack/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

ASSET(redis_settings, "deploy/redis.conf");

/* Relative to HOME/redis, which keeps the socket's path short. */
static const char private_settings[] = "port 0\n"
                                       "unixsocket ../redis.sock\n"
                                       "unixsocketperm 600\n"
                                       "logfile ../redis.log\n";

struct local_redis {
    child_t *process;
    char *url;
    int lock;
    bool ended;
};

static char *find_program(err_t *err)
{
    char *program = g_find_program_in_path("redis-server");
    if (!program)
        program = g_find_program_in_path("valkey-server");
    if (!program)
        err_set(err, ERR_NOT_FOUND, "redis-server is not installed: install it, or give --redis");
    return program;
}

static int write_settings(const char *folder, err_t *err)
{
    g_autofree char *path = g_build_filename(folder, "redis.conf", NULL);
    g_autofree char *settings = g_strconcat(redis_settings, "\n", private_settings, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, settings, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
        return err_set(err, ERR_SYSTEM, "%s", error->message);
    return 0;
}

/* Redis inherits this lock. The Redis of a server that was killed may still be writing the log,
 * and a second one must wait for it. */
static int lock_folder(const char *folder, err_t *err)
{
    int fd = g_mkdir_with_parents(folder, 0700) == 0 ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return err_set(err, ERR_SYSTEM, "cannot use the folder %s: %s", folder, g_strerror(errno));
    for (int tries = 0; flock(fd, LOCK_EX | LOCK_NB) < 0; tries++) {
        if (tries == 3000) {
            close(fd);
            return err_set(err, ERR_CONFLICT, "another redis-server still uses %s", folder);
        }
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
    return fd;
}

static bool accepts_connections(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
    close(fd);
    return connected;
}

static void note_exit(void *context, int wait_status G_GNUC_UNUSED)
{
    ((local_redis_t *)context)->ended = true;
}

local_redis_t *local_redis_start(const char *home, err_t *err)
{
    g_autofree char *folder = g_build_filename(home, "redis", NULL);
    g_autofree char *program = find_program(err);
    if (!program)
        return NULL;
    OWNED(local_redis) *self = g_new0(local_redis_t, 1);
    self->lock = lock_folder(folder, err);
    if (self->lock < 0 || write_settings(folder, err) < 0)
        return NULL;
    self->process =
        child_start(&(child_options_t){.name = "redis-server",
                                       .argv = (const char *[]){program, "./redis.conf", NULL},
                                       .folder = folder,
                                       .orphan_signal = SIGTERM,
                                       .shared_fd = self->lock,
                                       .on_exit = note_exit,
                                       .context = self},
                    err);
    if (!self->process)
        return NULL;

    g_autofree char *path = home_socket(home, "redis.sock");
    while (!accepts_connections(path)) {
        g_usleep(2 * G_TIME_SPAN_MILLISECOND);
        g_main_context_iteration(NULL, FALSE);
        if (self->ended) {
            err_set(err, ERR_SYSTEM, "redis-server stopped at once: see %s/redis.log", home);
            return NULL;
        }
    }
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    self->url = g_strconcat("unix://", escaped, NULL);
    return g_steal_pointer(&self);
}

void local_redis_destroy(local_redis_t **self_p)
{
    local_redis_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    child_destroy(&self->process);
    if (self->lock >= 0)
        close(self->lock);
    g_free(self->url);
    g_free(self);
}

const char *local_redis_url(const local_redis_t *self)
{
    return self->url;
}
