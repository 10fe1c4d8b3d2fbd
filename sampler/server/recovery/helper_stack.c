#include "sampler/server/recovery/helper_stack.h"

#include "sampler/console/connection.h"
#include "sampler/console/home.h"
#include "sampler/server/stack/child.h"

#include <signal.h>

struct helper_stack {
    child_t *server;
    client_t *client;
    remote_t remote;
    bool has_ended;
};

static void on_exit_of(void *self, int wait_status G_GNUC_UNUSED)
{
    ((helper_stack_t *)self)->has_ended = true;
}

helper_stack_t *helper_stack_start(const char *home, err_t *err)
{
    OWNED(helper_stack) *self = g_new0(helper_stack_t, 1);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    const char *argv[] = {"env",   "-u",          "CARTAL_REDIS",    "CARTAL_LOG=error", program,
                          "serve", "--workers=0", "--backup-size=0", "--home",           home,
                          NULL};
    child_options_t options = {.name = "the recovered stack",
                               .argv = argv,
                               .orphan_signal = SIGTERM,
                               .on_exit = on_exit_of,
                               .context = self};
    if (!(self->server = child_start(&options, err)))
        return NULL;
    g_autofree char *socket = g_build_filename(home, "server.sock", NULL);
    while (!g_file_test(socket, G_FILE_TEST_EXISTS)) {
        g_usleep(2 * G_TIME_SPAN_MILLISECOND);
        g_main_context_iteration(NULL, FALSE);
        if (self->has_ended) {
            err_set(err, ERR_SYSTEM,
                    "Redis does not load what is left of the log: see %s/redis.log", home);
            return NULL;
        }
    }
    g_autofree char *endpoint = home_endpoint(home);
    self->client = client_new(&(client_options_t){.endpoint = endpoint}, err);
    self->remote = connection_remote(self->client);
    return self->client ? g_steal_pointer(&self) : NULL;
}

void helper_stack_destroy(helper_stack_t **self_p)
{
    g_autofree helper_stack_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    client_destroy(&self->client);
    child_destroy(&self->server);
}

const remote_t *helper_stack_remote(const helper_stack_t *self)
{
    return &self->remote;
}
