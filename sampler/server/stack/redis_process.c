#include "sampler/server/stack/redis_process.h"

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

enum {
    LAST_WORDS_BYTES = 4096,
    REPLY_SECONDS = 10,
};

ASSET(redis_settings, "deploy/redis.conf");

/* Relative to HOME/redis, which keeps the socket's path short. Redis must never cut its log: it
 * cannot tell a torn write from damage, and `prepare` can. */
static const char private_settings[] = "port 0\n"
                                       "unixsocket ../redis.sock\n"
                                       "unixsocketperm 600\n"
                                       "logfile ../redis.log\n"
                                       "aof-load-truncated no\n";

struct redis_process {
    redis_process_options_t options;
    char *program, *folder, *socket, *url;
    child_t *child;
    int lock;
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

/* Only where they differ, so that a full disk does not stop the start. */
static int write_settings(const char *folder, err_t *err)
{
    g_autofree char *path = g_build_filename(folder, "redis.conf", NULL);
    g_autofree char *settings = g_strconcat(redis_settings, "\n", private_settings, NULL);
    g_autofree char *present = NULL;
    gsize size;
    if (g_file_get_contents(path, &present, &size, NULL) && size == strlen(settings) &&
        g_str_equal(present, settings))
        return 0;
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

static int prepare(void *redis_process, err_t *err)
{
    const redis_process_t *self = redis_process;
    if (self->options.prepare(self->options.context, err) < 0)
        return -1;
    return write_settings(self->folder, err);
}

static void on_exit_of(void *redis_process, int wait_status)
{
    const redis_process_t *self = redis_process;
    self->options.on_exit(self->options.context, wait_status);
}

/* Redis 8 does not start in a locale that is not installed, and cartal needs none of it. */
static char **command_line(const redis_process_t *self, bool refusing)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "env", "LC_ALL=C", self->program, "./redis.conf", NULL);
    if (refusing)
        g_strv_builder_add_many(words, "--maxmemory", "1", NULL);
    return g_strv_builder_end(words);
}

redis_process_t *redis_process_start(const redis_process_options_t *options, err_t *err)
{
    OWNED(redis_process) *self = g_new(redis_process_t, 1);
    *self = (redis_process_t){
        .options = *options,
        .program = find_program(err),
        .folder = g_build_filename(options->home, "redis", NULL),
        .socket = home_socket(options->home, "redis.sock"),
        .lock = -1,
    };
    g_autofree char *escaped = g_uri_escape_string(self->socket, "/", FALSE);
    self->url = g_strconcat("unix://", escaped, NULL);
    if (!self->program || (self->lock = lock_folder(self->folder, err)) < 0)
        return NULL;
    g_auto(GStrv) argv = command_line(self, options->refusing);
    self->child = child_start(&(child_options_t){.name = "redis-server",
                                                 .argv = (const char *const *)argv,
                                                 .folder = self->folder,
                                                 .orphan_signal = SIGTERM,
                                                 .shared_fd = self->lock,
                                                 .prepare = prepare,
                                                 .on_exit = on_exit_of,
                                                 .context = self},
                              err);
    return self->child ? g_steal_pointer(&self) : NULL;
}

bool redis_process_stop(redis_process_t *self)
{
    return child_stop(self->child);
}

void redis_process_destroy(redis_process_t **self_p)
{
    g_autofree redis_process_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    child_destroy(&self->child);
    if (self->lock >= 0)
        close(self->lock);
    g_free(self->program);
    g_free(self->folder);
    g_free(self->socket);
    g_free(self->url);
}

const char *redis_process_url(const redis_process_t *self)
{
    return self->url;
}

static bool send_to(int fd, const char *path, const char *command)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
           send(fd, command, strlen(command), MSG_NOSIGNAL) >= 0;
}

/* Waits for no answer. */
static bool tell(const redis_process_t *self, const char *command)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool told = send_to(fd, self->socket, command);
    close(fd);
    return told;
}

char *redis_reply_to(const char *path, const char *command)
{
    g_autofree char *lines = g_strconcat(command, "\r\nQUIT\r\n", NULL);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval patience = {.tv_sec = REPLY_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    GString *reply = g_string_new(NULL);
    char bytes[4096];
    ssize_t n = send_to(fd, path, lines) ? 1 : -1;
    while (n > 0 && (n = read(fd, bytes, sizeof bytes)) > 0)
        g_string_append_len(reply, bytes, n);
    close(fd);
    return g_string_free(reply, n < 0 || reply->len == 0);
}

bool redis_process_is_listening(const redis_process_t *self)
{
    return tell(self, "");
}

bool redis_process_refuse(redis_process_t *self, bool refusing)
{
    g_auto(GStrv) argv = command_line(self, refusing);
    child_set_argv(self->child, (const char *const *)argv);
    return tell(self, refusing ? "CONFIG SET maxmemory 1\r\n" : "CONFIG SET maxmemory 0\r\n");
}

char *redis_last_words(const char *home)
{
    g_autofree char *log = g_build_filename(home, "redis.log", NULL);
    char tail[LAST_WORDS_BYTES + 1] = {0};
    int fd = open(log, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t n =
        pread(fd, tail, LAST_WORDS_BYTES, MAX(lseek(fd, 0, SEEK_END) - LAST_WORDS_BYTES, 0));
    close(fd);
    const char *mark = n > 0 ? g_strrstr(tail, " # ") : NULL;
    return mark ? g_utf8_make_valid(mark + 3, (gssize)strcspn(mark + 3, "\n")) : NULL;
}
