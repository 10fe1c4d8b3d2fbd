#include "sampler/doors/http/http.h"

#include "proto/log.h"
#include "sampler/doors/http/credentials.h"
#include "sampler/doors/http/files.h"
#include "sampler/doors/http/label_studio.h"
#include "sampler/doors/http/listener.h"
#include "sampler/doors/http/monitoring.h"
#include "sampler/doors/http/openapi.h"
#include "sampler/doors/web/pages.h"

enum {
    MAX_IGNORED_BODY = 64 << 10
};

struct http {
    listener_t *listener;
    visits_t *visits;
    bool needs_token;
};

const param_t http_params[] = {
    {"http", PARAM_STRING, "HOST:PORT",
     "Serve HTTP and the web app there, or on unix:PATH. Beyond loopback, callers need tokens"},
    {"tls_cert", PARAM_STRING, "FILE", "Serve HTTPS with this PEM certificate chain"},
    {"tls_key", PARAM_STRING, "FILE", "The certificate's private key"},
    {"behind_proxy", PARAM_FLAG, NULL,
     "A proxy provides TLS: allow plain HTTP on any address, and ask every caller for a token"},
    {0},
};

int http_check_options(const json_t *options, err_t *err)
{
    const char *address = params_string(options, "http");
    bool tls = params_string(options, "tls_cert"), proxied = params_flag(options, "behind_proxy");
    if (tls != (params_string(options, "tls_key") != NULL))
        return err_set(err, ERR_USAGE, "--tls-cert and --tls-key go together");
    if (!address)
        return tls || proxied ? err_set(err, ERR_USAGE, "TLS and --behind-proxy need --http") : 0;
    if (!g_str_has_prefix(address, "unix:") && !g_regex_match_simple(".:\\d+$", address, 0, 0))
        return err_set(err, ERR_USAGE,
                       "--http must be HOST:PORT, such as 127.0.0.1:8080, or "
                       "unix:PATH, not \"%s\"",
                       address);
    if (!listener_address_is_local(address) && !tls && !proxied)
        return err_set(err, ERR_USAGE,
                       "other machines can reach %s, so it needs --tls-cert and --tls-key, or "
                       "--behind-proxy where a proxy provides TLS",
                       address);
    return 0;
}

bool http_needs_token(const json_t *options)
{
    const char *address = params_string(options, "http");
    return address && (!listener_address_is_local(address) || params_flag(options, "behind_proxy"));
}

static void call_operation(visit_t *visit)
{
    const operation_t *operation = visit->target;
    if (http_query(visit->request, operation->params, visit->params, &visit->err) < 0)
        visit_reply(visit);
    else
        visit_call(visit, operation->name, visit_reply);
}

static void serve_operation(visit_t *visit)
{
    const operation_list_t *table = service_operations(visit->all->service);
    const operation_t *operation = visit->target = operation_table_find(table, visit->rest);
    if (!operation || operation->binary) {
        err_set(&visit->err, ERR_NOT_FOUND, "there is no operation \"%s\"; see /openapi.json",
                visit->rest);
        visit_reply(visit);
    } else if (visit_allows(visit, operation->read_only ? "GET, POST" : "POST")) {
        visit_read_json(visit, call_operation);
    }
}

/* The routes that need to know their caller. A prefix without a final slash is the whole path. */
static const struct {
    const char *prefix;
    visit_fn *serve;
} routes[] = {
    {"/v1/files/", files_serve},
    {"/v1/", serve_operation},
    {"/label-studio/", label_studio_serve},
    {"/metrics", monitoring_serve_metrics},
};

static void start_visit(http_t *self, http_request_t *request, const char *rest, visit_fn *serve)
{
    err_t err;
    g_autofree char *token = NULL;
    if (listener_is_overrun(self->listener, &err) && serve != monitoring_serve_metrics) {
        http_reply_error(request, &err);
    } else if (http_token(request, &token, &err) < 0) {
        http_reply_refusal(request, MHD_HTTP_UNAUTHORIZED, &err);
    } else if (!token && !self->needs_token && http_check_site(request, &err) < 0) {
        log_event(LOG_LEVEL_WARNING, "request_refused", "{s:s}", "reason", "foreign site");
        http_reply_error(request, &err);
    } else {
        visit_start(self->visits, request, rest, !token && self->needs_token ? "" : token, serve);
    }
}

/* What anyone may see: none of it depends on the stored data. */
static void serve_public(http_request_t *request, void *context)
{
    http_t *self = context;
    const char *path = http_path(request), *method = http_method(request);
    const http_page_t *page = web_pages;
    while (page->path && !g_str_equal(page->path, path))
        page++;

    bool reads = g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
    if (reads && page->path) {
        http_reply_text(request, page->content_type, page->body);
    } else if (reads && g_str_equal(path, "/healthz")) {
        monitoring_reply_health(request, self->visits->service);
    } else if (reads && g_str_equal(path, "/openapi.json")) {
        json_auto_t *document = openapi_document(service_operations(self->visits->service));
        http_reply_json(request, document);
    } else {
        err_t err;
        err_set(&err, ERR_NOT_FOUND, "there is no %s %s", method, path);
        http_reply_error(request, &err);
    }
}

static void route(http_request_t *request, void *self)
{
    const char *path = http_path(request);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        const char *prefix = routes[i].prefix;
        if (g_str_has_suffix(prefix, "/") ? g_str_has_prefix(path, prefix)
                                          : g_str_equal(path, prefix)) {
            start_visit(self, request, path + strlen(prefix), routes[i].serve);
            return;
        }
    }
    /* Replying before the end of the request would close the connection. */
    http_read_body(request, MAX_IGNORED_BODY, NULL, serve_public, self);
}

http_t *http_new(service_t *service, const json_t *options, err_t *err)
{
    if (http_check_options(options, err) < 0)
        return NULL;
    const char *address = params_string(options, "http");
    OWNED(http) *self = g_new0(http_t, 1);
    self->visits = visits_new(service);
    self->needs_token = http_needs_token(options);
    self->listener =
        listener_new(address, params_string(options, "tls_cert"), params_string(options, "tls_key"),
                     service_faults(service), route, self, err);
    return self->listener ? g_steal_pointer(&self) : NULL;
}

void http_destroy(http_t **self_p)
{
    g_autofree http_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    visits_close(self->visits);
    listener_destroy(&self->listener);
    visits_destroy(&self->visits);
}

const char *http_url(const http_t *self)
{
    return listener_url(self->listener);
}
