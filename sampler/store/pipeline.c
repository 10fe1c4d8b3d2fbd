/* hiredis's own GLib adapter wakes the loop for every command and reads 16 KB a turn, so this
 * does the socket's part itself and leaves the parsing to hiredis. */
#include "sampler/store/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

/* A Redis that owes an answer and stays silent this long counts as gone. */
#define SILENCE_LIMIT (10 * G_TIME_SPAN_SECOND)

struct pipeline {
    GSource source;
    redisContext *redis;
    pipeline_handler_t handler;
    void *watch;
    GString *output;
    size_t written;
    bool blocked; /* the socket took less than all the output */
    GQueue tags;
    int64_t heard; /* when bytes last moved, or the wait began */
    const char *failure;
    char input[256 << 10];
};

static int64_t patience(const pipeline_t *self)
{
    return self->heard + SILENCE_LIMIT - g_get_monotonic_time();
}

static void write_output(pipeline_t *self)
{
    ssize_t n = send(self->redis->fd, self->output->str + self->written,
                     self->output->len - self->written, MSG_NOSIGNAL);
    if (n < 0 && errno != EAGAIN && errno != EINTR)
        self->failure = g_strerror(errno);
    self->written += (size_t)MAX(n, 0);
    if (self->written >= self->output->len / 2) {
        g_string_erase(self->output, 0, (gssize)self->written);
        self->written = 0;
    }
    if (self->blocked != (self->output->len > 0)) {
        self->blocked = !self->blocked;
        g_source_modify_unix_fd(&self->source, self->watch,
                                G_IO_IN | (self->blocked ? G_IO_OUT : 0));
    }
}

static void read_replies(pipeline_t *self)
{
    ssize_t n = recv(self->redis->fd, self->input, sizeof self->input, 0);
    if (n <= 0) {
        if (n == 0 || (errno != EAGAIN && errno != EINTR))
            self->failure = n == 0 ? "it closed the connection" : g_strerror(errno);
        return;
    }
    self->heard = g_get_monotonic_time();
    redisReaderFeed(self->redis->reader, self->input, (size_t)n);
    for (;;) {
        g_autoptr(redisReply) reply = NULL;
        if (redisReaderGetReply(self->redis->reader, (void **)&reply) != REDIS_OK ||
            (reply && g_queue_is_empty(&self->tags))) {
            self->failure = "it sent something that is no reply";
            return;
        }
        if (!reply)
            return;
        self->handler.reply(self->handler.context, g_queue_pop_head(&self->tags), reply);
    }
}

static gboolean prepare(GSource *source, int *timeout)
{
    pipeline_t *self = (pipeline_t *)source;
    *timeout = self->tags.length ? (int)MAX(patience(self) / 1000 + 1, 0) : -1;
    return self->failure || *timeout == 0 || (self->output->len > 0 && !self->blocked);
}

static gboolean dispatch(GSource *source, GSourceFunc callback G_GNUC_UNUSED,
                         void *data G_GNUC_UNUSED)
{
    pipeline_t *self = (pipeline_t *)source;
    bool overdue = self->tags.length && patience(self) <= 0;
    if (self->output->len > 0)
        write_output(self);
    /* It may be this process that was stopped, so look for the answer before blaming Redis. */
    if (overdue || g_source_query_unix_fd(source, self->watch) & (G_IO_IN | G_IO_HUP | G_IO_ERR))
        read_replies(self);
    if (overdue && patience(self) <= 0)
        self->failure = "it does not answer";
    if (self->failure)
        self->handler.broken(self->handler.context, self->failure);
    return G_SOURCE_CONTINUE;
}

static const GSourceFuncs source_functions = {.prepare = prepare, .dispatch = dispatch};

pipeline_t *pipeline_new(redisContext *redis, const pipeline_handler_t *handler)
{
    GSource *source = g_source_new((GSourceFuncs *)&source_functions, sizeof(pipeline_t));
    pipeline_t *self = (pipeline_t *)source;
    self->redis = redis;
    self->handler = *handler;
    self->output = g_string_new(NULL);
    fcntl(redis->fd, F_SETFL, O_NONBLOCK);
    fcntl(redis->fd, F_SETFD, FD_CLOEXEC);
    self->watch = g_source_add_unix_fd(source, redis->fd, G_IO_IN);
    g_source_attach(source, NULL);
    return self;
}

void pipeline_close(pipeline_t *self, GQueue *unanswered)
{
    while (self->tags.length)
        g_queue_push_tail(unanswered, g_queue_pop_head(&self->tags));
    g_source_destroy(&self->source);
    redisFree(self->redis);
    g_string_free(self->output, TRUE);
    g_source_unref(&self->source);
}

void pipeline_send(pipeline_t *self, const char *command, size_t size, void *tag)
{
    if (self->tags.length == 0)
        self->heard = g_get_monotonic_time();
    g_string_append_len(self->output, command, (gssize)size);
    g_queue_push_tail(&self->tags, tag);
}

size_t pipeline_unanswered(const pipeline_t *self)
{
    return self->tags.length;
}

void pipeline_abandon(pipeline_t *self, const char *reason)
{
    self->failure = reason;
}
