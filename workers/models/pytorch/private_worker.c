#include "workers/models/pytorch/private_worker.h"

#include "proto/params.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zmq.h>

enum {
    LIVENESS_CHECK_MS = 200
};

struct private_worker {
    char *folder;
    void *context, *socket;
    GPid pid;     /* 0 once it has ended */
    int lifeline; /* its stdin, whose end tells it that we are gone */
};

char *private_worker_path(const private_worker_t *self, const char *name)
{
    return g_build_filename(self->folder, name, NULL);
}

/* Where the advice installs it. Debian's pip installs only into such an environment. */
static char *own_environment(void)
{
    return g_build_filename(g_get_user_data_dir(), "cartal-pytorch", NULL);
}

/* The folder that holds proto/python and workers/pytorch: that of an install, or of a build. */
static char *source_folder(void)
{
    static const char *const places[] = {"../../share/cartal", "../.."};
    g_autofree char *binary = g_file_read_link("/proc/self/exe", NULL);
    for (size_t i = 0; binary && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_canonicalize_filename(places[i], binary);
        g_autofree char *sign = g_build_filename(folder, "workers/pytorch/pyproject.toml", NULL);
        if (g_file_test(sign, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

static int advise_install(const char *program, err_t *err)
{
    g_autofree char *environment = own_environment(), *folder = source_folder();
    g_autofree char *into = g_shell_quote(environment), *from = g_shell_quote(folder ?: ".");
    return err_set(
        err, ERR_NOT_FOUND,
        "it needs the PyTorch worker, and %s does not start. Set CARTAL_PYTORCH to its command, "
        "or install it%s with: python3 -m venv %s && %s/bin/pip install %s/proto/python "
        "%s/workers/pytorch",
        program, folder ? "" : " in cartal's source", into, into, from, from);
}

/* As a shell would read it. Caller frees. */
static char *worker_command(void)
{
    const char *given = g_getenv("CARTAL_PYTORCH");
    if (given && *given)
        return g_strdup(given);
    g_autofree char *on_path = g_find_program_in_path("cartal-pytorch");
    g_autofree char *environment = own_environment();
    g_autofree char *own = g_build_filename(environment, "bin/cartal-pytorch", NULL);
    return g_shell_quote(!on_path && g_file_test(own, G_FILE_TEST_EXISTS) ? own : "cartal-pytorch");
}

static int spawn(private_worker_t *self, const char *endpoint, err_t *err)
{
    g_autofree char *command = worker_command();
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, &error))
        return err_set(err, ERR_USAGE, "CARTAL_PYTORCH: %s", error->message);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, "--connect", endpoint, "--private", self->folder, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL;
    if (!g_spawn_async_with_pipes(NULL, argv, NULL, flags, NULL, NULL, &self->pid, &self->lifeline,
                                  NULL, NULL, &error))
        return advise_install(argv[0], err);
    return 0;
}

private_worker_t *private_worker_start(err_t *err)
{
    OWNED(private_worker) *self = g_new0(private_worker_t, 1);
    self->lifeline = -1;
    g_autoptr(GError) error = NULL;
    self->folder = g_dir_make_tmp("cartal-XXXXXX", &error);
    if (!self->folder) {
        err_set(err, ERR_SYSTEM, "%s", error->message);
        return NULL;
    }
    g_autofree char *endpoint = g_strconcat("ipc://", self->folder, "/socket", NULL);
    self->context = zmq_ctx_new();
    self->socket = zmq_socket(self->context, ZMQ_ROUTER);
    zmq_setsockopt(self->socket, ZMQ_LINGER, &(int){0}, sizeof(int));
    if (zmq_bind(self->socket, endpoint) < 0) {
        err_set(err, ERR_SYSTEM, "cannot listen on %s: %s", endpoint, zmq_strerror(errno));
        return NULL;
    }
    return spawn(self, endpoint, err) < 0 ? NULL : g_steal_pointer(&self);
}

static void remove_folder(const private_worker_t *self)
{
    g_autoptr(GDir) folder = g_dir_open(self->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = private_worker_path(self, name);
        g_unlink(path);
    }
    g_rmdir(self->folder);
}

void private_worker_destroy(private_worker_t **self_p)
{
    private_worker_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    if (self->pid) {
        kill(self->pid, SIGKILL);
        waitpid(self->pid, NULL, 0);
    }
    if (self->lifeline >= 0)
        close(self->lifeline);
    if (self->folder) {
        zmq_close(self->socket);
        zmq_ctx_term(self->context);
        remove_folder(self);
    }
    g_free(self->folder);
    g_free(self);
}

static int check_alive(private_worker_t *self, err_t *err)
{
    int status = 0;
    if (self->pid && waitpid(self->pid, &status, WNOHANG) == 0)
        return 0;
    self->pid = 0;
    if (WIFSIGNALED(status))
        return err_set(err, ERR_SYSTEM, "the PyTorch worker ended: %s%s",
                       g_strsignal(WTERMSIG(status)),
                       WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
    return err_set(err, ERR_SYSTEM, "the PyTorch worker ended with status %d", WEXITSTATUS(status));
}

static message_t *await_request(private_worker_t *self, GBytes **route, err_t *err)
{
    for (;;) {
        message_t *message = NULL;
        int received = message_receive(self->socket, route, &message, err);
        if (received != 0 || check_alive(self, err) < 0)
            return message;
        zmq_poll(&(zmq_pollitem_t){.socket = self->socket, .events = ZMQ_POLLIN}, 1,
                 LIVENESS_CHECK_MS);
    }
}

/* Takes `result`. */
static int answer(private_worker_t *self, GBytes *route, const request_head_t *request,
                  json_t *result, GPtrArray *frames, err_t *err)
{
    OWNED(message) *reply = message_reply(request->id, result, frames);
    return message_send(reply, self->socket, route, err);
}

static void pass_on_progress(const json_t *beat, const progress_t *progress)
{
    if (params_string(beat, "stage"))
        progress_report(progress, params_string(beat, "stage"), (size_t)params_int(beat, "done"),
                        (size_t)params_int(beat, "total"));
}

/* Between jobs nothing reads the socket, so the child's next poll simply waits. */
GPtrArray *private_worker_run(private_worker_t *self, const char *kind, json_t *params,
                              GPtrArray *inputs, const progress_t *progress, err_t *err)
{
    for (;;) {
        g_autoptr(GBytes) route = NULL;
        OWNED(message) *message = await_request(self, &route, err);
        request_head_t request;
        if (!message || message_parse_request(message, &request, err) < 0)
            return NULL;
        bool polls = g_str_equal(request.op, "worker_poll");
        const json_t *done = polls ? json_object_get(request.params, "done") : NULL;
        bool wants_job = polls && !done;
        json_t *result =
            wants_job ? json_pack("{s:s, s:s, s:O}", "job", "own", "kind", kind, "params", params)
                      : json_object();
        if (answer(self, route, &request, result, wants_job ? inputs : NULL, err) < 0)
            return NULL;
        if (json_object_get(done, "error")) {
            message_error_parse(json_object_get(done, "error"), err);
            return NULL;
        }
        if (done)
            return g_ptr_array_ref(message->frames);
        pass_on_progress(request.params, progress);
    }
}
