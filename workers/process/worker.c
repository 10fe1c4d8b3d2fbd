/* Two threads, each with a connection of its own: one polls for jobs and runs them, and the main
 * one sends heartbeats and waits for signals. */
#include "workers/process/worker.h"

#include "proto/log.h"
#include "proto/params.h"
#include "workers/jobs/model_jobs.h"
#include "workers/jobs/parcels.h"
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/table.h"
#include "workers/jobs/workbench.h"

#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    CALL_TIMEOUT_SECONDS = 30,
    BEAT_TIMEOUT_SECONDS = 1,
    WIND_DOWN_MS = 2000,
    KEPT_HEAP_BYTES = 32 << 20,
};

typedef struct {
    const worker_options_t *options;
    char *id;
    client_t *job_client, *beat_client;
    workbench_t *bench;
    GPtrArray *last_frames; /* inputs, then outputs */
    int stop_fd, ended_fd;  /* events to and from the job thread */
    int started_fd;         /* tells the main thread of a new pace of heartbeats */
    err_t failure;
    int canceled;

    GMutex lock; /* for what follows */
    char *job, *stage;
    size_t done, total;
    int beat_ms;
} worker_t;

static void note_progress(void *context, const char *stage, size_t done, size_t total)
{
    worker_t *self = context;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_free(self->stage);
    self->stage = g_strdup(stage);
    self->done = done;
    self->total = total;
}

/* A job lasts until the server has answered its outcome, which may take long to send. */
static void set_job(worker_t *self, const json_t *order)
{
    note_progress(self, NULL, 0, 0);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_free(self->job);
    self->job = g_strdup(params_string(order, "job"));
    g_atomic_int_set(&self->canceled, false);
    int beat_ms = (int)CLAMP(params_real(order, "beat") * 1000, 10, 1000);
    if (self->job && beat_ms != self->beat_ms) {
        self->beat_ms = beat_ms;
        eventfd_write(self->started_fd, 1);
    }
}

static void restore_reused_frames(const worker_t *self, const message_t *order)
{
    size_t i;
    const json_t *pair;
    json_array_foreach (json_object_get(message_result(order), "reuse"), i, pair) {
        size_t to = (size_t)json_integer_value(json_array_get(pair, 0));
        size_t from = (size_t)json_integer_value(json_array_get(pair, 1));
        if (to < order->frames->len && from < self->last_frames->len) {
            g_bytes_unref(order->frames->pdata[to]);
            order->frames->pdata[to] = g_bytes_ref(self->last_frames->pdata[from]);
        }
    }
}

static bool is_left_out(const worker_options_t *options, const char *kind)
{
    for (size_t i = 0; i < json_array_size(options->without); i++)
        if (g_str_equal(json_string_value(json_array_get(options->without, i)), kind))
            return true;
    return false;
}

/* Gives the next poll's "done", and its frames. */
static message_t *run_job(worker_t *self, const message_t *order)
{
    const json_t *head = message_result(order);
    restore_reused_frames(self, order);
    json_auto_t *result = json_object();
    g_autoptr(GPtrArray) outputs = frames_new();
    job_t job = {.bench = self->bench,
                 .client = self->job_client,
                 .params = json_object_get(head, "params"),
                 .inputs = order->frames,
                 .progress = &(progress_t){note_progress, self},
                 .canceled = &self->canceled,
                 .result = result,
                 .outputs = outputs};
    err_t err;
    int64_t started = g_get_monotonic_time();
    bool failed = job_run_kind(params_string(head, "kind"), &job, &err) < 0;
    log_event(LOG_LEVEL_DEBUG, "job_done", "{s:s?, s:f, s:b}", "kind", params_string(head, "kind"),
              "seconds", (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC, "failed",
              failed);

    g_ptr_array_set_size(self->last_frames, 0);
    frames_append(frames_append(self->last_frames, order->frames), outputs);
    return message_new(json_pack("{s:O, s:o}", "job", json_object_get(head, "job"),
                                 failed ? "error" : "result",
                                 failed ? message_error_json(&err) : json_incref(result)),
                       failed ? NULL : outputs);
}

static json_t *abilities(const worker_t *self)
{
    if (g_hash_table_size(self->options->models))
        return model_abilities(self->options->models);
    json_t *can = json_pack("[s, s, s]", "reuse", ROUND_JOBS_TAG, PARCELS_TAG);
    for (const job_kind_t *kind = job_kinds; kind->name; kind++)
        if (!is_left_out(self->options, kind->name))
            json_array_append_new(can, json_string(kind->name));
    return can;
}

static message_t *poll_server(worker_t *self, const message_t *done, err_t *err)
{
    json_t *params =
        json_pack("{s:s, s:s, s:o, s:O*}", "worker", self->id, "name", self->options->name, "can",
                  abilities(self), "done", done ? done->head : NULL);
    return client_request(self->job_client, "worker_poll", params, done ? done->frames : NULL, NULL,
                          err);
}

/* On Linux both settings belong to this thread and to those it starts, so heartbeats keep their
 * priority. A batch thread never preempts the server on waking. */
static void lower_priority(int steps)
{
    if (steps > 0 && nice(steps) != -1)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

static void *run_jobs(void *data)
{
    worker_t *self = data;
    lower_priority(self->options->nice);
    OWNED(message) *done = NULL;
    for (bool first = true, absent = false, idle = true;; first = false) {
        OWNED(message) *order = poll_server(self, done, &self->failure);
        if (!order && self->failure.code != ERR_UNAVAILABLE)
            break;
        if (!order && !absent)
            log_event(LOG_LEVEL_WARNING, "server_absent", "{s:s}", "error", self->failure.message);
        if (order && (first || absent))
            log_event(LOG_LEVEL_INFO, "server_reached", "{s:s}", "worker", self->options->name);
        absent = !order;
        if (absent)
            continue;
        bool was_idle = idle;
        idle = !params_string(message_result(order), "job");
        message_destroy(&done);
        set_job(self, message_result(order));
        if (!idle)
            done = run_job(self, order);
        else if (!was_idle)
            malloc_trim(0);
    }
    set_job(self, NULL);
    eventfd_write(self->ended_fd, 1);
    return NULL;
}

static json_t *beat_params(worker_t *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->job ? json_pack("{s:s, s:s, s:s*, s:I, s:I}", "worker", self->id, "job", self->job,
                                 "stage", self->stage, "done", (json_int_t)self->done, "total",
                                 (json_int_t)self->total)
                     : NULL;
}

static void beat(worker_t *self)
{
    json_auto_t *params = beat_params(self);
    json_auto_t *reply =
        params ? client_call(self->beat_client, "worker_beat", json_incref(params), &(err_t){0})
               : NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (!reply || g_strcmp0(self->job, params_string(params, "job")) != 0)
        return;
    if (params_flag(reply, "canceled"))
        g_atomic_int_set(&self->canceled, true);
    if (params_flag(reply, "hung")) {
        log_event(LOG_LEVEL_ERROR, "job_hung", "{s:s?}", "stage", self->stage);
        _exit(1);
    }
}

static void beat_until_the_end(worker_t *self, int signal_fd)
{
    struct pollfd events[] = {
        {signal_fd, POLLIN}, {self->ended_fd, POLLIN}, {self->started_fd, POLLIN}};
    while (!events[0].revents && !events[1].revents) {
        g_mutex_lock(&self->lock);
        int pause_ms = self->beat_ms;
        g_mutex_unlock(&self->lock);
        if (poll(events, G_N_ELEMENTS(events), pause_ms) == 0)
            beat(self);
        else if (events[2].revents)
            eventfd_read(self->started_fd, &(eventfd_t){0});
    }
}

static void wind_down(worker_t *self, GThread *job_thread)
{
    g_atomic_int_set(&self->canceled, true);
    eventfd_write(self->stop_fd, 1);
    struct pollfd ended = {self->ended_fd, POLLIN};
    /* The job thread gets a moment to stop first, so that no poll of its follows the farewell. */
    poll(&ended, 1, WIND_DOWN_MS / 10);
    json_decref(client_call(self->beat_client, "worker_leave",
                            json_pack("{s:s}", "worker", self->id), &(err_t){0}));
    if (poll(&ended, 1, WIND_DOWN_MS) == 0)
        _exit(0); /* the job is another worker's by now */
    g_thread_join(job_thread);
}

static int connect_both(worker_t *self, err_t *err)
{
    client_options_t options = self->options->server;
    options.timeout = CALL_TIMEOUT_SECONDS;
    self->job_client = client_new(&options, err);
    options.timeout = options.retry = BEAT_TIMEOUT_SECONDS;
    self->beat_client = self->job_client ? client_new(&options, err) : NULL;
    if (!self->beat_client)
        return -1;
    client_interrupt_on(self->job_client, self->stop_fd);
    return 0;
}

static int catch_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

int worker_run(const worker_options_t *options, err_t *err)
{
    /* Each round needs the same few megabytes again, and fresh pages would cost it a fault each. */
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    int signal_fd = catch_signals();
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(GPtrArray) last_frames = frames_new();
    shard_cache_t *shards =
        shard_cache_new(options->memory, options->cache_folder, options->cache_size);
    OWNED(workbench) *bench = workbench_new(shards, options->models);
    worker_t self = {.options = options,
                     .id = id,
                     .bench = bench,
                     .last_frames = last_frames,
                     .stop_fd = eventfd(0, EFD_CLOEXEC),
                     .ended_fd = eventfd(0, EFD_CLOEXEC),
                     .started_fd = eventfd(0, EFD_CLOEXEC),
                     .beat_ms = 1000};
    if (connect_both(&self, &self.failure) == 0) {
        GThread *job_thread = g_thread_new("jobs", run_jobs, &self);
        beat_until_the_end(&self, signal_fd);
        wind_down(&self, job_thread);
    }
    client_destroy(&self.job_client);
    client_destroy(&self.beat_client);
    g_free(self.job);
    g_free(self.stage);
    const int descriptors[] = {signal_fd, self.stop_fd, self.ended_fd, self.started_fd};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        close(descriptors[i]);
    *err = self.failure;
    return err->code == ERR_CANCELED ? 0 : -1;
}
