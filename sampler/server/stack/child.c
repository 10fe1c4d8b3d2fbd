#include "sampler/server/stack/child.h"

#include "proto/log.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_PAUSE_MS = 50,
    LONGEST_PAUSE_MS = 5000,
    HEALTHY_AFTER_SECONDS = 10,
};

struct child {
    child_options_t options; /* with copies of its strings */
    GPid parent, process;    /* process is 0 between runs */
    unsigned source;         /* the watch on the process, or the timer until the next run */
    unsigned pause_ms;
    int64_t started;
    bool stopping, stopped_cleanly;
};

static void prepare_process(void *data)
{
    const child_t *self = data;
    /* Ctrl-C must reach the server alone, which then stops its children in order. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, self->options.orphan_signal);
    if (getppid() != self->parent)
        _exit(1);
    if (self->options.shared_fd)
        fcntl(self->options.shared_fd, F_SETFD, 0);
}

static void on_exit_of(GPid process, int status, void *data);

static int spawn(child_t *self, err_t *err)
{
    if (self->options.prepare && self->options.prepare(self->options.context, err) < 0)
        return -1;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async(self->options.folder, (char **)self->options.argv, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_process, self,
                       &self->process, &error)) {
        self->process = 0;
        return err_set(err, ERR_SYSTEM, "cannot start %s: %s", self->options.name, error->message);
    }
    self->started = g_get_monotonic_time();
    self->source = g_child_watch_add(self->process, on_exit_of, self);
    return 0;
}

static gboolean restart(void *data)
{
    child_t *self = data;
    err_t err;
    if (spawn(self, &err) < 0) {
        log_event(LOG_LEVEL_ERROR, "process_not_started", "{s:s}", "error", err.message);
        self->source = g_timeout_add(LONGEST_PAUSE_MS, restart, self);
    }
    return G_SOURCE_REMOVE;
}

static void on_exit_of(GPid process G_GNUC_UNUSED, int status, void *data)
{
    child_t *self = data;
    self->process = 0;
    self->source = 0;
    self->stopped_cleanly = self->stopping && status == 0;
    if (self->stopping)
        return;
    bool killed = WIFSIGNALED(status);
    log_event(LOG_LEVEL_WARNING, "process_ended", "{s:s, s:i}", "name", self->options.name,
              killed ? "signal" : "status", killed ? WTERMSIG(status) : WEXITSTATUS(status));
    if (g_get_monotonic_time() - self->started > HEALTHY_AFTER_SECONDS * G_TIME_SPAN_SECOND)
        self->pause_ms = 0;
    self->pause_ms = CLAMP(2 * self->pause_ms, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    self->source = g_timeout_add(self->pause_ms, restart, self);
    if (self->options.on_exit)
        self->options.on_exit(self->options.context, status);
}

child_t *child_start(const child_options_t *options, err_t *err)
{
    OWNED(child) *self = g_new0(child_t, 1);
    self->options = *options;
    self->options.name = g_strdup(options->name);
    self->options.folder = g_strdup(options->folder);
    self->options.argv = (const char *const *)g_strdupv((char **)options->argv);
    self->parent = getpid();
    return spawn(self, err) < 0 ? NULL : g_steal_pointer(&self);
}

void child_set_argv(child_t *self, const char *const *argv)
{
    g_strfreev((char **)self->options.argv);
    self->options.argv = (const char *const *)g_strdupv((char **)argv);
}

void child_signal(const child_t *self, int signal)
{
    if (self->process)
        kill(self->process, signal);
}

void child_ask_to_stop(child_t *self)
{
    if (self->stopping)
        return;
    self->stopping = true;
    if (self->process) {
        kill(self->process, SIGTERM);
        kill(self->process, SIGCONT);
    } else if (self->source) {
        g_source_remove(self->source);
    }
}

bool child_stop(child_t *self)
{
    child_ask_to_stop(self);
    while (self->process)
        g_main_context_iteration(NULL, TRUE);
    return self->stopped_cleanly;
}

void child_destroy(child_t **self_p)
{
    child_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    child_stop(self);
    g_free((char *)self->options.name);
    g_free((char *)self->options.folder);
    g_strfreev((char **)self->options.argv);
    g_free(self);
}
