/* cartal label-studio */
#include "sampler/console/connection.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/doors/label_studio/sync.h"

static const param_t sync_params[] = {
    {"url", PARAM_STRING, "URL", "Label Studio's address", .required = true,
     .env = "LABEL_STUDIO_URL"},
    {"api_key", PARAM_STRING, "KEY", "Your access token there, from Account & Settings",
     .required = true, .env = "LABEL_STUDIO_API_KEY"},
    {"into", PARAM_INT, "ID",
     "The number of a project there. Without it, \"cartal: PROJECT\" is found or created", .min = 1,
     .max = G_MAXINT32},
    {"count", PARAM_INT, "N", "How many tasks to keep open; 0 only takes labels back",
     .fallback = "20", .min = 0, .max = 1000, .letter = 'n'},
    {"interval", PARAM_REAL, "SECONDS", "The pause between looks", .fallback = "5", .min = 0.1,
     .max = 86400},
    {"once", PARAM_FLAG, NULL, "Look once and stop"},
    {0},
};

static void report(const args_t *args, const ls_sync_t *sync, const ls_sync_step_t *step)
{
    if (!args->json) {
        printf("%" G_GINT64_FORMAT " taken back, %" G_GINT64_FORMAT " pushed, %" G_GINT64_FORMAT
               " open\n",
               step->pulled, step->pushed, step->open);
    } else {
        json_auto_t *row =
            json_pack("{s:I, s:I, s:I, s:I}", "into", (json_int_t)ls_sync_project(sync), "pulled",
                      (json_int_t)step->pulled, "pushed", (json_int_t)step->pushed, "open",
                      (json_int_t)step->open);
        table_print_record(true, row);
    }
    fflush(stdout);
}

static int keep_in_step(const args_t *args, ls_sync_t *sync, err_t *err)
{
    bool once = params_flag(args->options, "once"), failing = false;
    for (bool first = true;; first = false) {
        ls_sync_step_t step;
        bool failed = ls_sync_step(sync, params_int(args->options, "count"), &step, err) < 0;
        if (failed && (once || err->code != ERR_UNAVAILABLE))
            return -1;
        if (failed && !failing)
            terminal_note("%s; trying again", err->message);
        if (!failed && (first || failing || step.pulled || step.pushed))
            report(args, sync, &step);
        if (once)
            return 0;
        failing = failed;
        g_usleep((gulong)(params_real(args->options, "interval") * G_USEC_PER_SEC));
    }
}

static int run_sync(const args_t *args, err_t *err)
{
    OWNED(client) *client = connection_open(args, err);
    if (!client)
        return -1;
    remote_t remote = connection_remote(client);
    const char *url = params_string(args->options, "url");
    OWNED(ls_api) *api = ls_api_new(url, params_string(args->options, "api_key"));
    OWNED(ls_sync) *sync = ls_sync_new(&remote, args->operands[0], api,
                                       params_int(args->options, "into"), &terminal_progress, err);
    if (!sync)
        return -1;
    terminal_note("label at %s%sprojects/%" G_GINT64_FORMAT, url,
                  g_str_has_suffix(url, "/") ? "" : "/", ls_sync_project(sync));
    return keep_in_step(args, sync, err);
}

static const command_t label_studio_command = {
    .name = "label-studio",
    .operands = "PROJECT",
    .summary = "Push batches into Label Studio and take the labels back",
    .details = "Runs until it is interrupted, and picks up where it left off. Whenever half of the "
               "tasks are answered, it tops them up from the latest ranking. Annotations that are "
               "changed or deleted there are changed or withdrawn here.",
    .example = "cartal label-studio reviews --url http://localhost:8080 -n 20",
    .options = {sync_params, connection_params},
    .run = run_sync,
};

const command_group_t label_studio_commands = {
    "Other annotation tools",
    (const command_t *const[]){&label_studio_command, NULL},
};
