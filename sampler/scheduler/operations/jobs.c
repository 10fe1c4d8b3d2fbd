#include "sampler/scheduler/operations/lists.h"

#include "sampler/scheduler/jobs/dispatcher.h"

static const param_t worker_param[] = {
    {"worker", PARAM_STRING, "ID", "A random name that the worker keeps until it ends",
     .required = true},
    {0},
};

static void poll_for_job(call_t *call)
{
    dispatcher_poll(dispatcher_of(call), call);
}

static const operation_t worker_poll = {
    .name = "worker_poll",
    .summary = "Hand in a job's outcome, and wait a second for the next job",
    .params = {worker_param,
               (const param_t[]){
                   {"name", PARAM_STRING, "NAME", "For people to read", .fallback = "unnamed"},
                   {"can", PARAM_STRINGS, "KIND", "The kinds of job that it does",
                    .required = true},
                   {"done", PARAM_OBJECT, .help = "The last job, with its result or error"},
                   {0},
               }},
    .result =
        (const param_t[]){
            {"job", PARAM_STRING, .help = "Names this try; absent where there is no job"},
            {"kind", PARAM_STRING, .help = "The kind of job"},
            {"params", PARAM_OBJECT, .help = "Its parameters; the frames are its inputs"},
            {"beat", PARAM_REAL, .help = "Seconds between heartbeats"},
            {"reuse", PARAM_ARRAY, .help = "Inputs to take from the last job's frames"},
            {0},
        },
    .roles = ROLE_WORKER,
    .binary = true,
    .start = poll_for_job,
};

static void beat(call_t *call)
{
    dispatcher_beat(dispatcher_of(call), call);
}

static const operation_t worker_beat = {
    .name = "worker_beat",
    .summary = "Say that a job is still being worked on",
    .params = {worker_param,
               (const param_t[]){
                   {"job", PARAM_STRING, "ID", "The job", .required = true},
                   {"stage", PARAM_STRING, "TEXT", "What it is doing"},
                   {"done", PARAM_INT, "N", "Steps done", "0", .max = 1e15},
                   {"total", PARAM_INT, "N", "Steps in all, or 0", "0", .max = 1e15},
                   {0},
               }},
    .result =
        (const param_t[]){
            {"canceled", PARAM_FLAG, .help = "The job is no longer wanted", .required = true},
            {"hung", PARAM_FLAG, .help = "Because it made no progress", .required = true},
            {0},
        },
    .roles = ROLE_WORKER,
    .binary = true,
    .start = beat,
};

static void leave(call_t *call)
{
    dispatcher_leave(dispatcher_of(call), call);
}

static const operation_t worker_leave = {
    .name = "worker_leave",
    .summary = "Give any job back, and leave",
    .params = {worker_param},
    .result = (const param_t[]){{0}},
    .roles = ROLE_WORKER,
    .binary = true,
    .start = leave,
};

static void list_workers(call_t *call)
{
    call_reply(call, json_pack("{s:o}", "workers", dispatcher_list(dispatcher_of(call))));
}

static const operation_t workers = {
    .name = "workers",
    .summary = "List the workers of this server",
    .result =
        (const param_t[]){
            {"workers", PARAM_ARRAY,
             .help = "Each one's name, can, job, project, jobs_done, shards", .required = true},
            {0},
        },
    .read_only = true,
    .start = list_workers,
};

static json_t *run_job(call_t *call, err_t *err)
{
    job_request_t request = {.kind = params_string(call->params, "kind"),
                             .params = json_object_get(call->params, "params"),
                             .inputs = call->frames};
    OWNED(message) *reply = dispatcher_run(dispatcher_of(call), &request, err);
    if (!reply)
        return NULL;
    frames_append(call->output, reply->frames);
    return json_incref(message_result(reply));
}

static const operation_t job_run = {
    .name = "job_run",
    .summary = "Have a worker run one job on the request's frames, and give its result and frames",
    .params = {(const param_t[]){
        {"kind", PARAM_STRING, "KIND", "The kind of job", .required = true},
        {"params", PARAM_OBJECT, .help = "Its parameters"},
        {0},
    }},
    .result = (const param_t[]){{0}},
    .binary = true,
    .work = run_job,
};

const operation_t *const job_operations[] = {
    &worker_poll, &worker_beat, &worker_leave, &workers, &job_run, NULL,
};
