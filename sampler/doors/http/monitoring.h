/* /healthz and /metrics. */
#pragma once

#include "sampler/doors/http/visit.h"

void monitoring_reply_health(http_request_t *request, const service_t *service);
visit_fn monitoring_serve_metrics;
