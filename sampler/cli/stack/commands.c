/* up, down, recover, serve, worker and workers. */
#include "sampler/console/connection.h"
#include "sampler/console/credentials.h"
#include "sampler/console/home.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/doors/http/http.h"
#include "sampler/doors/zeromq/network_door.h"
#include "sampler/server/background.h"
#include "sampler/server/recovery/recovery.h"
#include "sampler/server/server.h"
#include "sampler/server/stack/backups.h"
#include "sampler/server/stack/local_workers.h"
#include "sampler/server/stack/served_models.h"
#include "workers/process/worker.h"

#include <unistd.h>

#define SERVER_OPTIONS                                                                       \
    {                                                                                        \
        local_worker_params, server_params, backup_params, http_params, network_door_params, \
            policy_params                                                                    \
    }

static int run_up(const args_t *args, err_t *err)
{
    g_autofree char *home = home_path(params_string(args->options, "home"));
    if (home_server(home) != 0) {
        terminal_note("a stack already runs in %s; to change its options, `cartal down` first",
                      home);
        return 0;
    }
    json_auto_t *description = background_start(home, args->options, err);
    if (!description)
        return -1;
    if (params_string(description, "warning"))
        terminal_note("%s", params_string(description, "warning"));
    json_object_del(description, "warning");
    table_print_record(args->json, description);
    return 0;
}

static const command_t up = {
    .name = "up",
    .summary = "Start the local stack in the background: Redis, a server and workers",
    .details = "Projects are kept in --home, and the log is server.log there.",
    .example = "cartal up\ncartal up --workers 2 --http 127.0.0.1:8080",
    .options = SERVER_OPTIONS,
    .run = run_up,
};

static const param_t home_param[] = {
    {"home", PARAM_STRING, "DIR", HOME_HELP, .env = "CARTAL_HOME"},
    {0},
};

static int run_down(const args_t *args, err_t *err)
{
    g_autofree char *home = home_path(params_string(args->options, "home"));
    if (home_server(home) != 0)
        return background_stop(home, err);
    terminal_note("no stack is running in %s", home);
    return 0;
}

static const command_t down = {
    .name = "down",
    .summary = "Stop the local stack; its projects stay",
    .example = "cartal down",
    .options = {home_param},
    .run = run_down,
};

static int run_recover(const args_t *args, err_t *err)
{
    g_autofree char *home = home_path(params_string(args->options, "home"));
    g_autofree char *target = home_path(args->operands[0]);
    OWNED(strings) *notes = strings_new();
    json_auto_t *projects = recover_home(home, target, notes, err);
    if (!projects)
        return -1;
    table_print(args->json, "project source items labeled had_items had_labeled last_event",
                projects);
    for (size_t i = 0; i < notes->n; i++)
        terminal_note("%s", strings_get(notes, i));
    g_autofree char *quoted = g_shell_quote(target);
    terminal_note("start the copy with `cartal up --home %s`, or put it in the old one's place",
                  quoted);
    return 0;
}

static const command_t recover = {
    .name = "recover",
    .operands = "NEW_HOME",
    .summary = "Copy all that is left of a damaged local stack into a new home",
    .details =
        "It mends the log where it can, fills in from the rotating backups, and says what is "
        "missing. The damaged home is only read.",
    .example = "cartal recover ~/cartal-recovered\ncartal up --home ~/cartal-recovered",
    .options = {home_param},
    .run = run_recover,
};

static int run_serve(const args_t *args, err_t *err)
{
    return server_run(args->options, NULL, NULL, err);
}

static const command_t serve = {
    .name = "serve",
    .summary = "Run a server in the foreground",
    .details = "It logs to stderr, one JSON object a line, and stops on SIGINT or SIGTERM. Any "
               "number of servers may share one --redis. --workers 0 is a server alone.",
    .example =
        "cartal serve --redis redis://127.0.0.1:6379 --bind tcp://127.0.0.1:7733 --workers 0",
    .options = SERVER_OPTIONS,
    .run = run_serve,
};

static const param_t worker_params[] = {
    {"connect", PARAM_STRING, "ENDPOINT", "The server, such as tcp://host:7733", .required = true,
     .env = "CARTAL_SERVER"},
    {"name", PARAM_STRING, "NAME", "What logs and `cartal workers` call it (default HOST-PID)"},
    {"without", PARAM_STRINGS, "JOB", "Leave these jobs to other workers; may be repeated",
     .choices = "embed|simulate"},
    {"threads", PARAM_INT, "N", "Cores to use (default all)", .min = 1, .max = 1024},
    {"memory", PARAM_INT, "MB", "Its memory budget; features past it are read from disk", "4096",
     .max = 1e8},
    {"cache", PARAM_STRING, "DIR",
     "Where features are kept on disk (default ~/.cache/cartal/features)"},
    {"cache_size", PARAM_INT, "MB", "Features to keep on disk; 0 for none", "8192", .max = 1e9},
    {"nice", PARAM_INT, "N", "Lower the priority of its jobs by this much", "0", .max = 19},
    {"model", PARAM_STRINGS, "FILE",
     "Serve this model from `cartal train`, and do no other jobs; may be repeated"},
    CREDENTIAL_PARAMS,
    {0},
};

static int run_worker(const args_t *args, err_t *err)
{
    json_t *values = args->options;
    g_autofree char *own_name = g_strdup_printf("%s-%d", g_get_host_name(), getpid());
    g_autofree char *own_cache =
        g_build_filename(g_get_user_cache_dir(), "cartal", "features", NULL);
    const char *name = params_string(values, "name"), *cache = params_string(values, "cache");
    if (params_int(values, "threads")) {
        g_autofree char *threads = g_strdup_printf("%d", (int)params_int(values, "threads"));
        g_setenv("CARTAL_THREADS", threads, TRUE);
    }
    g_autoptr(GHashTable) models = served_models_open(json_object_get(values, "model"), err);
    if (!models)
        return -1;
    worker_options_t options = {.server = {.endpoint = params_string(values, "connect")},
                                .name = name ? name : own_name,
                                .without = json_object_get(values, "without"),
                                .nice = (int)params_int(values, "nice"),
                                .memory = (size_t)params_int(values, "memory") << 20,
                                .cache_folder = cache ? cache : own_cache,
                                .cache_size = (size_t)params_int(values, "cache_size") << 20,
                                .models = models};
    return credentials_read(values, &options.server, err) < 0 ? -1 : worker_run(&options, err);
}

static const command_t worker = {
    .name = "worker",
    .summary = "Do a server's jobs, from this or another machine",
    .details = "It needs no access to Redis, may join or leave in the middle of a round, and waits "
               "for a server that is away.",
    .example = "cartal worker --connect tcp://127.0.0.1:7733 --memory 2048",
    .options = {worker_params},
    .run = run_worker,
};

static int run_workers(const args_t *args, err_t *err)
{
    json_auto_t *result = connection_call(args, "workers", NULL, err);
    if (!result)
        return -1;
    table_print(args->json, "name job project jobs_done shards",
                json_object_get(result, "workers"));
    return 0;
}

static const command_t workers = {
    .name = "workers",
    .summary = "List a server's workers and what each is doing",
    .example = "cartal workers",
    .options = {connection_params},
    .run = run_workers,
};

const command_group_t stack_commands = {
    "Running the service",
    (const command_t *const[]){&up, &down, &recover, &serve, &worker, &workers, NULL},
};
