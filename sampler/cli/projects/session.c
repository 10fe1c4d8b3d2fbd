#include "sampler/cli/projects/session.h"

#include "sampler/console/connection.h"
#include "sampler/console/notes.h"

#include <signal.h>
#include <sys/eventfd.h>

struct session {
    transfer_t transfer;
    const args_t *args;
    GAsyncQueue *clients; /* those that no thread is using. Its lock also guards `args`. */
    remote_t remote;
    char *project;
};

/* A signal handler can reach nothing else. */
static volatile sig_atomic_t caught, wakeup_fd;

static void on_signal(int number)
{
    caught = number;
    eventfd_write(wakeup_fd, 1);
}

/* Without SA_RESTART, so that a read from a silent pipe ends too. A second signal kills at once. */
static void catch_signal(int number)
{
    struct sigaction before, action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

static client_t *take_client(session_t *self, err_t *err)
{
    g_async_queue_lock(self->clients);
    client_t *client = g_async_queue_try_pop_unlocked(self->clients);
    client = client ? client : connection_open(self->args, err);
    g_async_queue_unlock(self->clients);
    return client;
}

/* The signal may also have ended the program that feeds us, so what was read may be a fragment.
 * From then on, nothing but a discard may go out. */
static message_t *request(void *session, const char *op, json_t *params, GPtrArray *frames,
                          err_t *err)
{
    session_t *self = session;
    json_auto_t *owned = params;
    bool discards = strcmp(op, "discard") == 0;
    if (caught && !discards) {
        err_set(err, ERR_CANCELED, "interrupted");
        return NULL;
    }
    client_t *client = take_client(self, err);
    if (!client)
        return NULL;
    client_interrupt_on(client, discards ? -1 : wakeup_fd);
    message_t *reply = client_request(client, op, g_steal_pointer(&owned), frames, NULL, err);
    g_async_queue_push(self->clients, client);
    return reply;
}

static void free_client(void *client)
{
    client_destroy(&(client_t *){client});
}

session_t *session_open(const args_t *args, const char *project, err_t *err)
{
    OWNED(session) *self = g_new(session_t, 1);
    *self = (session_t){.args = args,
                        .clients = g_async_queue_new_full(free_client),
                        .remote = {request, self, .concurrent = true},
                        .project = project ? g_utf8_make_valid(project, -1) : NULL};
    self->transfer = (transfer_t){&self->remote, self->project, strings_new(), &terminal_progress};
    if (params_flag(args->options, "dry_run"))
        return g_steal_pointer(&self);
    client_t *client = connection_open(args, err);
    if (!client)
        return NULL;
    g_async_queue_push(self->clients, client);
    wakeup_fd = eventfd(0, EFD_CLOEXEC);
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    return g_steal_pointer(&self);
}

void session_destroy(session_t **self_p)
{
    session_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    notes_print(self->transfer.notes);
    strings_destroy(&self->transfer.notes);
    g_async_queue_unref(self->clients);
    g_free(self->project);
    g_free(self);
    if (caught) {
        terminal_end_progress();
        fflush(stdout);
        raise(caught);
    }
}

transfer_t *session_transfer(session_t *self)
{
    return &self->transfer;
}
