#include "sampler/service/faults.h"

#include "proto/log.h"
#include "sampler/service/metrics.h"

#define EVENT_SHOWS_FOR G_TIME_SPAN_MINUTE

static const struct {
    const char *cause, *message;
} kinds[N_FAULTS] = {
    [FAULT_DATA_DAMAGED] = {"data_damaged", "the stored data is damaged; see the server's log"},
    [FAULT_DISK_FULL] = {"disk_full", "Redis's disk is full, or cannot be written"},
    [FAULT_MEMORY_FULL] = {"memory_full", "Redis is out of memory"},
    [FAULT_REDIS_CONNECTIONS] = {"redis_connections", "Redis has too many connections"},
    [FAULT_REDIS_AWAY] = {"redis_away", "Redis is not ready"},
    [FAULT_WORKER_STUCK] = {"worker_stuck", "a worker was stuck"},
    [FAULT_CONNECTIONS] = {"too_many_connections", "the server had too many connections"},
    [FAULT_BACKUP_FAILED] = {"backup_failed", "a project could not be backed up"},
};

struct faults {
    int64_t shows_until[N_FAULTS];
    uint64_t times[N_FAULTS];
};

faults_t *faults_new(void)
{
    return g_new0(faults_t, 1);
}

void faults_destroy(faults_t **self_p)
{
    g_clear_pointer(self_p, g_free);
}

static bool shows(const faults_t *self, fault_t fault)
{
    return self->shows_until[fault] > g_get_monotonic_time();
}

static bool stops_labels(fault_t fault)
{
    return fault <= FAULT_REDIS_AWAY;
}

static void show_until(faults_t *self, fault_t fault, const char *detail, int64_t time)
{
    if (!shows(self, fault)) {
        self->times[fault]++;
        log_event(stops_labels(fault) ? LOG_LEVEL_ERROR : LOG_LEVEL_WARNING, "fault", "{s:s, s:s}",
                  "cause", kinds[fault].cause, "detail", detail);
    }
    self->shows_until[fault] = MAX(self->shows_until[fault], time);
}

void faults_raise(faults_t *self, fault_t fault, const char *detail)
{
    show_until(self, fault, detail, G_MAXINT64);
}

void faults_note(faults_t *self, fault_t fault, const char *detail)
{
    show_until(self, fault, detail, g_get_monotonic_time() + EVENT_SHOWS_FOR);
}

void faults_clear(faults_t *self, fault_t fault)
{
    if (shows(self, fault))
        log_event(LOG_LEVEL_INFO, "fault_ended", "{s:s}", "cause", kinds[fault].cause);
    self->shows_until[fault] = 0;
}

int faults_check(const faults_t *self, err_t *err)
{
    for (fault_t fault = 0; stops_labels(fault); fault++)
        if (shows(self, fault))
            return err_set(err, ERR_UNAVAILABLE, "%s", kinds[fault].message);
    return 0;
}

json_t *faults_list(const faults_t *self)
{
    json_t *list = json_array();
    for (fault_t fault = 0; fault < N_FAULTS; fault++)
        if (shows(self, fault))
            json_array_append_new(list, json_pack("{s:s, s:s}", "cause", kinds[fault].cause,
                                                  "message", kinds[fault].message));
    return list;
}

void faults_write_metrics(const faults_t *self, GString *out)
{
    metrics_write_heading(out, "fault", "gauge", "Whether /healthz names this fault");
    for (fault_t fault = 0; fault < N_FAULTS; fault++)
        g_string_append_printf(out, "cartal_fault{cause=\"%s\"} %d\n", kinds[fault].cause,
                               shows(self, fault));
    metrics_write_heading(out, "faults_total", "counter", "Times that this fault has begun");
    for (fault_t fault = 0; fault < N_FAULTS; fault++)
        g_string_append_printf(out, "cartal_faults_total{cause=\"%s\"} %" G_GUINT64_FORMAT "\n",
                               kinds[fault].cause, self->times[fault]);
}
