#include "sampler/doors/http/visit.h"

#include "proto/log.h"
#include "sampler/formats/file.h"

#include <math.h>

enum {
    MAX_FILES = 32
};

typedef struct {
    visit_t visit;
    visit_fn *then;
    json_t *(*work)(visit_t *visit, err_t *err);
    GThread *thread;
    double retry_after;
} state_t;

static const err_t closing = {ERR_UNAVAILABLE, "the server is shutting down; try again"};

static void clear_visits(void *visits)
{
    g_hash_table_unref(((visits_t *)visits)->waiting);
}

visits_t *visits_new(service_t *service)
{
    visits_t *self = g_rc_box_new0(visits_t);
    self->service = service;
    self->waiting = g_hash_table_new(NULL, NULL);
    return self;
}

void visits_close(visits_t *self)
{
    g_atomic_int_set(&self->closing, true);
    g_autoptr(GList) waiting = g_hash_table_get_keys(self->waiting);
    for (GList *link = waiting; link; link = link->next)
        http_reply_error(g_steal_pointer(&((visit_t *)link->data)->request), &closing);
    g_hash_table_remove_all(self->waiting);
    while (self->n_threads > 0)
        g_main_context_iteration(NULL, TRUE);
}

void visits_destroy(visits_t **self_p)
{
    if (*self_p)
        g_rc_box_release_full(g_steal_pointer(self_p), clear_visits);
}

static void clear_visit(void *data)
{
    visit_t *self = data;
    if (self->file) {
        fclose(self->file);
        self->all->n_files--;
    }
    g_free((char *)self->caller.project);
    g_free((char *)self->caller.annotator);
    json_decref(self->params);
    json_decref(self->result);
    visits_destroy(&self->all);
}

static void release(void *visit)
{
    g_rc_box_release_full(visit, clear_visit);
}

/* Returns false where the server is closing, and has then refused the request. */
static bool begin_wait(visit_t *self, visit_fn *then)
{
    if (self->all->closing) {
        http_reply_error(self->request, &closing);
        return false;
    }
    ((state_t *)self)->then = then;
    g_hash_table_add(self->all->waiting, g_rc_box_acquire(self));
    return true;
}

static void end_wait(visit_t *self)
{
    if (g_hash_table_remove(self->all->waiting, self))
        ((state_t *)self)->then(self);
    release(self);
}

static message_t *request_as_caller(void *visit, const char *op, json_t *params, GPtrArray *frames,
                                    err_t *err)
{
    visit_t *self = visit;
    json_auto_t *owned = params;
    if (g_atomic_int_get(&self->all->closing)) {
        *err = closing;
        return NULL;
    }
    service_request_t request = {op, owned, frames, .caller = &self->caller};
    return service_wait(self->all->service, &request, err);
}

static void refuse_haste(visit_t *self)
{
    g_autofree char *seconds = g_strdup_printf("%.0f", ceil(((state_t *)self)->retry_after));
    http_add_header(self->request, MHD_HTTP_HEADER_RETRY_AFTER, seconds);
    http_reply_refusal(self->request, MHD_HTTP_TOO_MANY_REQUESTS, &self->err);
}

static void refuse_token(visit_t *self)
{
    if (self->err.code != ERR_DENIED) {
        visit_reply(self);
        return;
    }
    log_event(LOG_LEVEL_WARNING, "request_refused", "{s:s}", "reason", self->err.message);
    http_reply_refusal(self->request, MHD_HTTP_UNAUTHORIZED, &self->err);
}

static void on_token_checked(void *visit, const admission_t *admission)
{
    visit_t *self = visit;
    state_t *state = visit;
    if (admission->caller) {
        self->caller = *admission->caller;
        self->caller.project = g_strdup(self->caller.project);
        self->caller.annotator = g_strdup(self->caller.annotator);
    } else {
        self->err = *admission->failure;
        state->retry_after = admission->retry_after;
        state->then = state->retry_after > 0 ? refuse_haste : refuse_token;
    }
    end_wait(self);
}

void visit_start(visits_t *all, http_request_t *request, const char *rest, const char *token,
                 visit_fn *then)
{
    visit_t *self = &g_rc_box_new0(state_t)->visit;
    self->all = g_rc_box_acquire(all);
    self->request = request;
    self->rest = rest;
    self->remote = (remote_t){request_as_caller, self, .concurrent = true};
    http_keep(request, self, release);
    if (begin_wait(self, then))
        service_identify(all->service, token, on_token_checked, self);
}

static void on_json_read(http_request_t *request, void *visit)
{
    visit_t *self = visit;
    self->params = http_body_json(request, &self->err);
    (self->params ? ((state_t *)self)->then : visit_reply)(self);
}

void visit_read_json(visit_t *self, visit_fn *then)
{
    ((state_t *)self)->then = then;
    http_read_body(self->request, MESSAGE_MAX_HEAD, NULL, on_json_read, self);
}

int visit_open_file(visit_t *self)
{
    if (self->all->n_files == MAX_FILES)
        return err_set(&self->err, ERR_UNAVAILABLE, "%d files are in transit already; try again",
                       MAX_FILES);
    self->file = file_temporary(&self->err);
    self->all->n_files += self->file != NULL;
    return self->file ? 0 : -1;
}

static void on_file_read(http_request_t *request G_GNUC_UNUSED, void *visit)
{
    ((state_t *)visit)->then(visit);
}

void visit_read_file(visit_t *self, size_t limit, visit_fn *then)
{
    ((state_t *)self)->then = then;
    if (visit_open_file(self) < 0)
        visit_reply(self);
    else
        http_read_body(self->request, limit, self->file, on_file_read, self);
}

static void on_called(void *visit, json_t *result, GPtrArray *frames G_GNUC_UNUSED,
                      const err_t *failure)
{
    visit_t *self = visit;
    self->result = json_incref(result);
    if (failure)
        self->err = *failure;
    end_wait(self);
}

void visit_call(visit_t *self, const char *op, visit_fn *then)
{
    service_request_t request = {op, self->params, .caller = &self->caller,
                                 .key = http_header(self->request, "Idempotency-Key")};
    if (request.key && strlen(request.key) > MESSAGE_MAX_NAME) {
        err_set(&self->err, ERR_USAGE, "Idempotency-Key may take %d bytes at most",
                MESSAGE_MAX_NAME);
        visit_reply(self);
    } else if (begin_wait(self, then)) {
        service_call(self->all->service, &request, on_called, self);
    }
}

static gboolean on_worked(void *visit)
{
    visit_t *self = visit;
    g_thread_join(((state_t *)self)->thread);
    self->all->n_threads--;
    end_wait(self);
    return G_SOURCE_REMOVE;
}

static void *run_work(void *visit)
{
    visit_t *self = visit;
    self->result = ((state_t *)self)->work(self, &self->err);
    g_idle_add_full(G_PRIORITY_DEFAULT, on_worked, self, NULL);
    return NULL;
}

void visit_work(visit_t *self, json_t *(*work)(visit_t *visit, err_t *err), visit_fn *then)
{
    if (!begin_wait(self, then))
        return;
    self->all->n_threads++;
    ((state_t *)self)->work = work;
    ((state_t *)self)->thread = g_thread_new("http", run_work, self);
}

int visit_need_admin(visit_t *self, const char *project)
{
    if (self->caller.role != ROLE_ADMIN)
        return err_set(&self->err, ERR_DENIED, "this needs an admin's token");
    if (self->caller.project && g_strcmp0(self->caller.project, project) != 0)
        return err_set(&self->err, ERR_DENIED, "this token is only for the project '%s'",
                       self->caller.project);
    return 0;
}

bool visit_allows(visit_t *self, const char *methods)
{
    g_auto(GStrv) allowed = g_strsplit(methods, ", ", -1);
    if (g_strv_contains((const char *const *)allowed, http_method(self->request)))
        return true;
    err_set(&self->err, ERR_USAGE, "%s takes only %s", http_path(self->request), methods);
    http_add_header(self->request, MHD_HTTP_HEADER_ALLOW, methods);
    http_reply_refusal(self->request, MHD_HTTP_METHOD_NOT_ALLOWED, &self->err);
    return false;
}

void visit_reply(visit_t *self)
{
    if (self->result)
        http_reply_json(self->request, self->result);
    else
        http_reply_error(self->request, &self->err);
}
