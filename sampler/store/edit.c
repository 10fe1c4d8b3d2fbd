#include "sampler/store/edit.h"

#include "proto/message.h"
#include "proto/params.h"

enum {
    STEPS_PER_CALL = 512
};

static int stage(edit_t *self, const char *list, GPtrArray *blobs, err_t *err)
{
    if (blobs->len == 0)
        return 0;
    OWNED(store_reply) *reply =
        upload_call(&self->upload, "edit_stage", json_pack("{s:s}", "list", list), blobs, err);
    g_ptr_array_set_size(blobs, 0);
    return reply ? 0 : -1;
}

int edit_add_step(edit_t *self, json_t *step, err_t *err)
{
    char *text = json_dumps(step, JSON_COMPACT);
    json_decref(step);
    g_ptr_array_add(self->steps, g_bytes_new_take(text, strlen(text)));
    self->n_steps++;
    return self->steps->len < STEPS_PER_CALL ? 0 : stage(self, "steps", self->steps, err);
}

int edit_add_before(edit_t *self, GBytes *piece, err_t *err)
{
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, piece);
    self->n_before++;
    return stage(self, "before", blobs, err);
}

int edit_replace(edit_t *self, const char *kind, size_t number, GBytes *value, err_t *err)
{
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, value);
    json_t *name = json_sprintf("%s:%zu", kind, number);
    json_array_append(json_object_get(self->plan, "replaces"), name);
    return upload_put(&self->upload, json_pack("[o]", name), blobs, err);
}

void edit_notice(edit_t *self, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    const char *earlier = params_string(self->plan, "notice");
    json_object_set_new(self->plan, "notice",
                        earlier ? json_sprintf("%s; %s", earlier, text) : json_string(text));
}

GBytes *edit_read_before(const edit_t *self, int64_t number, size_t piece, err_t *err)
{
    json_t *args = json_pack("{s:I, s:I}", "edit", (json_int_t)number, "piece", (json_int_t)piece);
    OWNED(store_reply) *reply = upload_call(&self->upload, "edit_before", args, NULL, err);
    return reply ? g_bytes_ref(reply->blobs->pdata[0]) : NULL;
}

static int start(edit_t *self, err_t *err)
{
    if (stage(self, "steps", self->steps, err) < 0)
        return -1;
    json_object_update_new(self->plan, json_pack("{s:I, s:I}", "steps", (json_int_t)self->n_steps,
                                                 "before", (json_int_t)self->n_before));
    OWNED(store_reply) *reply =
        upload_call(&self->upload, "edit_start", json_incref(self->plan), NULL, err);
    return reply ? 0 : -1;
}

/* Succeeds also where the plan was overtaken: the next status tells. */
static int attempt(const edit_request_t *request, const json_t *names, const json_t *status,
                   err_t *err)
{
    g_autofree char *upload = g_uuid_string_random();
    g_autoptr(GPtrArray) steps = frames_new();
    json_auto_t *plan =
        json_pack("{s:s, s:[]}", "version", params_string(status, "version"), "replaces");
    json_object_update(plan, (json_t *)names);
    edit_t edit = {{request->store, request->project, upload}, status, plan, steps};
    int outcome = request->plan(request->context, &edit, err) < 0 ? -1 : start(&edit, err);
    upload_discard(&edit.upload);
    return outcome;
}

json_t *edit_make(const edit_request_t *request, err_t *err)
{
    g_autofree char *name =
        request->key ? g_strconcat("edit\x1f", request->key, NULL) : g_uuid_string_random();
    json_auto_t *names = json_pack("{s:s, s:s}", "request", name, "digest", request->digest);
    for (;;) {
        json_auto_t *finished =
            store_ask(request->store, "edit_steps", request->project, NULL, err);
        json_auto_t *status = finished ? store_ask(request->store, "edit_status", request->project,
                                                   json_incref(names), err)
                                       : NULL;
        if (!status)
            return NULL;
        if (json_object_get(status, "result"))
            return json_incref(json_object_get(status, "result"));
        if (attempt(request, names, status, err) < 0)
            return NULL;
    }
}
