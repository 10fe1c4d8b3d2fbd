/* Sends a file of labels in parts, and commits them at once. */
#include "proto/params.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/transfer/transfer.h"

enum {
    PART_BYTES = 128 << 10
};

typedef struct {
    const transfer_t *transfer;
    json_t *params; /* that all steps share */
    json_int_t n_parts;
} sender_t;

/* The ids, labels and annotators from `*next` on, until a part is full. */
static GBytes *pack_part(const items_t *items, size_t *next)
{
    OWNED(items) *part = items_new();
    for (size_t bytes = 0; *next < items->n && part->n < ITEMS_CHUNK_ROWS && bytes < PART_BYTES;) {
        item_t row = items_get(items, (*next)++);
        row.text = row.metadata = NULL;
        items_add(part, &row);
        bytes += strlen(row.id) + strlen(row.label) + strlen(row.annotator);
    }
    return item_frame_pack(part);
}

static int send_parts(sender_t *self, const items_t *items, const char *annotator, err_t *err)
{
    const remote_t *remote = self->transfer->remote;
    for (size_t next = 0; next < items->n;) {
        g_autoptr(GPtrArray) frames = frames_new();
        g_ptr_array_add(frames, pack_part(items, &next));
        json_t *params = json_pack("{s:I, s:s*}", "part", self->n_parts++, "annotator",
                                   annotator && *annotator ? annotator : NULL);
        json_object_update(params, self->params);
        OWNED(message) *reply = remote->request(remote->context, "label_part", params, frames, err);
        if (!reply)
            return -1;
        progress_report(self->transfer->progress, "sending", next, items->n);
    }
    return 0;
}

static json_t *commit(const sender_t *self, size_t n_labels, bool final, err_t *err)
{
    for (;;) {
        json_t *params = json_pack("{s:I, s:b}", "parts", self->n_parts, "final", final);
        json_object_update(params, self->params);
        json_auto_t *counts = remote_call(self->transfer->remote, "label_commit", params, err);
        if (!counts || !params_flag(counts, "pending"))
            return json_incref(counts);
        int64_t done = params_int(counts, "added") + params_int(counts, "changed") +
                       params_int(counts, "unchanged");
        progress_report(self->transfer->progress, "labeling", (size_t)done, n_labels);
    }
}

/* The project's task decides what an empty list of classes means. */
static items_t *read_labels(const transfer_t *self, const char *path, read_options_t options,
                            err_t *err)
{
    json_auto_t *settings = remote_call(self->remote, "project_show",
                                        json_pack("{s:s}", "project", self->project), err);
    options.as_votes = true;
    options.task = params_string(settings, "task");
    return settings ? items_read(path, &options, self->notes, err) : NULL;
}

json_t *transfer_labels(const transfer_t *self, const char *path, const read_options_t *options,
                        const char *annotator, bool final, err_t *err)
{
    OWNED(items) *items = read_labels(self, path, *options, err);
    if (!items)
        return NULL;
    json_auto_t *before = transfer_status(self);
    g_autofree char *upload = g_uuid_string_random();
    g_autofree char *source = g_utf8_make_valid(strcmp(path, "-") == 0 ? "stdin" : path, -1);
    json_auto_t *params =
        json_pack("{s:s, s:s, s:s}", "project", self->project, "upload", upload, "source", source);
    sender_t sender = {.transfer = self, .params = params};
    json_auto_t *counts = send_parts(&sender, items, annotator, err) < 0
                              ? NULL
                              : commit(&sender, items->n, final, err);
    if (!counts) {
        transfer_discard(self, upload, err);
        return NULL;
    }
    transfer_note_changes(self, before);
    if (params_string(counts, "notice"))
        strings_add(self->notes, params_string(counts, "notice"));
    return json_pack("{s:O?, s:O?, s:O?, s:O?}", "added", json_object_get(counts, "added"),
                     "changed", json_object_get(counts, "changed"), "unchanged",
                     json_object_get(counts, "unchanged"), "late", json_object_get(counts, "late"));
}
