#include "sampler/cli/projects/session.h"

#include "sampler/cli/connection.h"
#include "sampler/cli/notes.h"

#include <signal.h>
#include <sys/eventfd.h>

struct session {
    transfer_t transfer;
    client_t *client;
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

/* The signal may also have ended the program that feeds us, so what was read may be a fragment.
 * From then on, nothing but a discard may go out. */
static message_t *request(void *client, const char *op, json_t *params, GPtrArray *frames,
                          err_t *err)
{
    bool discards = strcmp(op, "discard") == 0;
    if (caught && !discards) {
        json_decref(params);
        err_set(err, ERR_CANCELED, "interrupted");
        return NULL;
    }
    client_interrupt_on(client, discards ? -1 : wakeup_fd);
    return client_request(client, op, params, frames, NULL, err);
}

session_t *session_open(const args_t *args, const char *project, err_t *err)
{
    client_t *client = NULL;
    if (!params_flag(args->options, "dry_run")) {
        if (!(client = connection_open(args, err)))
            return NULL;
        wakeup_fd = eventfd(0, EFD_CLOEXEC);
        catch_signal(SIGINT);
        catch_signal(SIGTERM);
    }
    session_t *self = g_new(session_t, 1);
    self->client = client;
    self->remote = (remote_t){request, client};
    self->project = project ? g_utf8_make_valid(project, -1) : NULL;
    self->transfer = (transfer_t){&self->remote, self->project, strings_new(), &terminal_progress};
    return self;
}

void session_destroy(session_t **self_p)
{
    session_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    notes_print(self->transfer.notes);
    strings_destroy(&self->transfer.notes);
    client_destroy(&self->client);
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
