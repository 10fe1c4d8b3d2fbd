#include "sampler/doors/http/monitoring.h"

#include "sampler/scheduler/jobs/dispatcher.h"
#include "sampler/service/metrics.h"

void monitoring_reply_health(http_request_t *request, const service_t *service)
{
    err_t err;
    json_t *faults = faults_list(service_faults(service));
    json_auto_t *health =
        json_pack("{s:s, s:s, s:o}", "status", json_array_size(faults) ? "degraded" : "ok",
                  "version", CARTAL_VERSION, "faults", faults);
    if (faults_check(service_faults(service), &err) == 0) {
        http_reply_json(request, health);
        return;
    }
    json_object_update_new(
        health, json_pack("{s:s, s:o}", "status", "failing", "error", message_error_json(&err)));
    http_reply_status(request, MHD_HTTP_SERVICE_UNAVAILABLE, health);
}

static void reply_metrics(http_request_t *request, void *context)
{
    visit_t *visit = context;
    g_autoptr(GString) text = g_string_new(NULL);
    service_write_metrics(visit->all->service, text);
    json_auto_t *workers = dispatcher_list(dispatcher_of(&(call_t){visit->all->service}));
    metrics_write_gauge(text, "workers", "Workers that poll this server",
                        (double)json_array_size(workers));
    http_reply_text(request, "text/plain; version=0.0.4; charset=utf-8", text->str);
}

void monitoring_serve_metrics(visit_t *visit)
{
    /* A worker's token changes no project, which suits a scraper. */
    bool is_worker = visit->caller.role == ROLE_WORKER && !visit->caller.project;
    if (!is_worker && visit_need_admin(visit, NULL) < 0)
        visit_reply(visit);
    else if (visit_allows(visit, "GET"))
        http_read_body(visit->request, 0, NULL, reply_metrics, visit);
}
