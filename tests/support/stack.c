#include "tests/support/stack.h"

#include "sampler/console/home.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char log_name[] = "stack.log";
static GPid server;
static client_t *client;

static void die_with_test(void *data G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

GPid stack_spawn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *command = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line =
        g_strdup_printf("PATH=\"${CARTAL_BIN%%/*}:$PATH\"; exec %s >>%s 2>&1", command, log_name);
    GPid process;
    ck_assert(g_spawn_async(NULL, (char *[]){"/bin/sh", "-c", line, NULL}, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD, die_with_test, NULL, &process, NULL));
    return process;
}

int stack_kill(GPid process, int signal)
{
    int status;
    kill(process, signal);
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    if (process == server)
        server = 0;
    return status;
}

static const char *log_tail(void)
{
    const char *log = read_file(log_name);
    return log + strlen(log) - MIN(strlen(log), 2500);
}

const char *stack_endpoint(void)
{
    return test_keep(home_endpoint(getenv("CARTAL_HOME")));
}

const char *stack_redis_socket(void)
{
    return test_keep(home_socket(getenv("CARTAL_HOME"), "redis.sock"));
}

static bool server_answers(void)
{
    ck_assert_msg(waitpid(server, NULL, WNOHANG) == 0, "the server ended: %s", log_tail());
    err_t err;
    OWNED(client) *probe =
        client_new(&(client_options_t){.endpoint = stack_endpoint(), .retry = 0.2}, &err);
    json_auto_t *result = client_call(probe, "workers", NULL, &err);
    return result || err.code != ERR_UNAVAILABLE;
}

GPid stack_start(const char *options)
{
    ck_assert_msg(!server, "a stack is running already");
    /* On a busy machine, workers at low priority would hardly run. */
    setenv("CARTAL_WORKER_NICE", "0", false);
    test_at_end(stack_stop);
    server = stack_spawn("cartal serve %s", options);
    wait_for(server_answers());
    return server;
}

void stack_stop(void)
{
    client_destroy(&client);
    if (!server)
        return;
    int status = stack_kill(server, SIGTERM);
    const char *log = read_file(log_name);
    const char *report = strstr(log, "Sanitizer");
    report = report ? report : strstr(log, "runtime error:");
    ck_assert_msg(!report, "%.3000s", report);
    ck_assert_msg(status == 0, "the server ended with wait status %d: %s", status, log_tail());
}

__attribute__((format(printf, 3, 0))) static json_t *call(err_t *err, const char *op,
                                                          const char *format, va_list args)
{
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(format, args), "'", '"');
    json_t *params = json_loads(text, 0, NULL);
    ck_assert_msg(params, "not JSON: %.500s", text);
    if (!client)
        client = client_new(&(client_options_t){.endpoint = stack_endpoint()}, err);
    json_t *result = client_call(client, op, params, err);
    test_keep((char *)result);
    return result;
}

json_t *stack_try(err_t *err, const char *op, const char *params, ...)
{
    va_list args;
    va_start(args, params);
    json_t *result = call(err, op, params, args);
    va_end(args);
    return result;
}

json_t *stack_call(const char *op, const char *params, ...)
{
    err_t err;
    va_list args;
    va_start(args, params);
    json_t *result = call(&err, op, params, args);
    va_end(args);
    ck_assert_msg(result, "%s failed: %s", op, err.message);
    return result;
}

int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(fd, (struct sockaddr *)&address, size) == 0);
    ck_assert(getsockname(fd, (struct sockaddr *)&address, &size) == 0);
    close(fd);
    return ntohs(address.sin_port);
}
