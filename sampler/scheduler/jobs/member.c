#include "sampler/scheduler/jobs/member.h"

#include "proto/log.h"

member_t *member_new(const call_t *poll)
{
    member_t *self = g_new0(member_t, 1);
    g_autofree char *name = g_strndup(params_string(poll->params, "name"), MESSAGE_MAX_NAME);
    self->name = g_utf8_make_valid(name, -1);
    self->tag = g_strconcat("worker:", params_string(poll->params, "worker"), NULL);
    self->can = json_incref(json_object_get(poll->params, "can"));
    self->project = g_strdup(poll->caller.project);
    self->cached = g_hash_table_new(NULL, NULL);
    log_event(LOG_LEVEL_INFO, "worker_joined", "{s:s}", "worker", self->name);
    return self;
}

static void forget_job(member_t *self)
{
    self->batch = NULL;
    g_clear_pointer(&self->units, g_array_unref);
    g_clear_pointer(&self->job, g_free);
    g_clear_pointer(&self->progress, json_decref);
}

void member_free(void *member)
{
    member_t *self = member;
    member_revoke(self, NULL);
    member_dismiss(self);
    g_free(self->name);
    g_free(self->tag);
    json_decref(self->can);
    g_free(self->project);
    g_hash_table_unref(self->cached);
    g_clear_pointer(&self->frames, g_ptr_array_unref);
    g_free(self);
}

bool member_announced(const member_t *self, const char *ability)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (self->can, i, entry)
        if (g_strcmp0(json_string_value(entry), ability) == 0)
            return true;
    return false;
}

bool member_can_do(const member_t *self, const job_request_t *request)
{
    return member_announced(self, request->kind) &&
           (!request->needs || member_announced(self, request->needs) ||
            g_str_equal(self->tag, request->needs)) &&
           (!self->project || g_strcmp0(self->project, request->project) == 0);
}

/* A round's model goes from fit to scan to select. Where the worker still has a frame from its
 * last job, it gets an empty one and that frame's number. */
static json_t *add_inputs(member_t *self, const GPtrArray *inputs, GPtrArray *frames)
{
    json_t *reuse = json_array();
    for (unsigned i = 0; inputs && i < inputs->len; i++) {
        unsigned last;
        bool kept = self->frames && g_ptr_array_find(self->frames, inputs->pdata[i], &last);
        g_ptr_array_add(frames, kept ? g_bytes_new(NULL, 0) : g_bytes_ref(inputs->pdata[i]));
        if (kept)
            json_array_append_new(reuse, json_pack("[i, i]", i, last));
    }
    g_clear_pointer(&self->frames, g_ptr_array_unref);
    if (member_announced(self, "reuse"))
        self->frames = frames_append(frames_new(), inputs);
    return reuse;
}

static json_t *job_params(const batch_t *batch, const GArray *units)
{
    json_t *params = batch->request->params ? json_copy(batch->request->params) : json_object();
    if (batch->spread) {
        json_t *numbers = json_array();
        for (unsigned i = 0; i < units->len; i++)
            json_array_append_new(numbers, json_integer(g_array_index(units, uint32_t, i)));
        json_object_set_new(params, "units", numbers);
    }
    return params;
}

void member_assign(member_t *self, batch_t *batch, GArray *units, double beat_seconds)
{
    self->batch = batch;
    self->units = units;
    self->job = g_uuid_string_random();
    self->heard_at = self->advanced_at = g_get_monotonic_time();
    self->hung = false;
    call_t *poll = g_steal_pointer(&self->poll);
    json_t *reuse = add_inputs(self, batch->request->inputs, poll->output);
    call_reply(poll, json_pack("{s:s, s:s, s:o, s:f, s:o}", "job", self->job, "kind",
                               batch->request->kind, "params", job_params(batch, units), "beat",
                               beat_seconds, "reuse", reuse));
}

void member_finish(member_t *self, json_t *done, GPtrArray *outputs)
{
    json_t *result = json_object_get(done, "result");
    if (!json_is_object(result)) {
        err_t failure;
        message_error_parse(json_object_get(done, "error"), &failure);
        bool retry = failure.code == ERR_UNAVAILABLE;
        if (!retry)
            self->batch->failure = failure;
        err_prefix(&failure, "gave up");
        member_revoke(self, retry ? failure.message : NULL);
        return;
    }
    if (self->frames)
        frames_append(self->frames, outputs);
    batch_finish(self->batch, message_reply(NULL, json_incref(result), outputs),
                 g_steal_pointer(&self->units), self->cached);
    self->n_done++;
    forget_job(self);
}

void member_revoke(member_t *self, const char *fault)
{
    if (!self->batch)
        return;
    g_autofree char *reason = fault ? g_strdup_printf("worker %s %s", self->name, fault) : NULL;
    if (reason)
        log_event(LOG_LEVEL_WARNING, "job_lost", "{s:s, s:s}", "kind", self->batch->request->kind,
                  "reason", reason);
    batch_put_back(self->batch, self->units, reason);
    g_clear_pointer(&self->frames, g_ptr_array_unref);
    forget_job(self);
}

void member_note_progress(member_t *self, const json_t *beat)
{
    json_auto_t *progress =
        json_pack("{s:O*, s:O, s:O}", "stage", json_object_get(beat, "stage"), "done",
                  json_object_get(beat, "done"), "total", json_object_get(beat, "total"));
    if (json_equal(progress, self->progress))
        return;
    json_decref(self->progress);
    self->progress = g_steal_pointer(&progress);
    self->advanced_at = g_get_monotonic_time();
    g_free(self->batch->stage);
    self->batch->stage = g_strdup(params_string(beat, "stage"));
    self->batch->stage_done = (size_t)params_int(beat, "done");
    self->batch->stage_total = (size_t)params_int(beat, "total");
}

void member_dismiss(member_t *self)
{
    if (self->poll)
        call_reply(g_steal_pointer(&self->poll), json_object());
}

json_t *member_describe(const member_t *self)
{
    const job_request_t *request = self->batch ? self->batch->request : NULL;
    return json_pack("{s:s, s:O, s:s?, s:s?, s:I, s:I}", "name", self->name, "can", self->can,
                     "job", request ? request->kind : NULL, "project",
                     request ? request->project : NULL, "jobs_done", (json_int_t)self->n_done,
                     "shards", (json_int_t)g_hash_table_size(self->cached));
}
