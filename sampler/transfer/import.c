/* Sends files to a project in parts, and commits them at once. */
#include "proto/params.h"
#include "sampler/formats/label.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/transfer/transfer.h"

enum {
    PREVIEW_ROWS = 5,
    /* Parts on their way at once, so that the reader, the server and Redis all have work. */
    PARTS_IN_FLIGHT = 3,
};

typedef struct {
    const transfer_t *transfer;
    const import_options_t *options;
    char *name;
    size_t n_parts, n_items, n_skipped;
    size_t n_labeled;
    read_options_t read;
    strings_t *hints; /* at columns that look like labels, for when no file has any */
    json_t *files;    /* how each was read */
    GThreadPool *senders;
    GAsyncQueue *sent; /* of part_t */
    size_t n_in_flight;
} import_t;

typedef struct {
    json_t *params;
    GPtrArray *frames;
    err_t err; /* ERR_NONE once it is staged */
} part_t;

static json_t *upload_params(const import_t *self)
{
    return json_pack("{s:s, s:s}", "project", self->transfer->project, "upload", self->name);
}

static void send_part(void *task, void *import)
{
    part_t *part = task;
    const import_t *self = import;
    const remote_t *remote = self->transfer->remote;
    OWNED(message) *reply =
        remote->request(remote->context, "import_part", part->params, part->frames, &part->err);
    if (reply)
        part->err.code = ERR_NONE;
    g_ptr_array_unref(part->frames);
    g_async_queue_push(self->sent, part);
}

/* Waits until no more than `most` parts are in flight. */
static int await_parts(import_t *self, size_t most, err_t *err)
{
    int rc = 0;
    for (; self->n_in_flight > most; self->n_in_flight--) {
        g_autofree part_t *part = g_async_queue_pop(self->sent);
        if (part->err.code != ERR_NONE && rc == 0)
            rc = err_set(err, part->err.code, "%s", part->err.message);
    }
    return rc;
}

static int queue_part(import_t *self, const char *source, const items_t *items, err_t *err)
{
    if (await_parts(self, PARTS_IN_FLIGHT - 1, err) < 0)
        return -1;
    const npy_t *vectors = self->options->vectors;
    part_t *part = g_new(part_t, 1);
    *part = (part_t){upload_params(self), frames_new()};
    json_object_set_new(part->params, "part", json_integer((json_int_t)self->n_parts++));
    json_object_set_new(part->params, "source", json_string(source));
    g_ptr_array_add(part->frames, item_frame_pack(items));
    if (vectors)
        g_ptr_array_add(part->frames,
                        g_bytes_new(vectors->values + self->n_items * vectors->n_columns,
                                    sizeof(float) * items->n * vectors->n_columns));
    self->n_in_flight++;
    g_thread_pool_push(self->senders, part, NULL);
    return 0;
}

static void add_preview(json_t *preview, const items_t *items)
{
    for (size_t i = 0; i < items->n && json_array_size(preview) < PREVIEW_ROWS; i++) {
        item_t item = items_get(items, i);
        json_array_append_new(preview, json_pack("{s:s, s:o, s:s}", "id", item.id, "label",
                                                 label_to_json(item.label), "text", item.text));
    }
}

/* A pool's metadata may look like labels too, so beside a seed only a column's name counts. */
static void add_hint(const import_t *self, const reader_t *reader)
{
    g_autofree char *sure = reader_hint(reader, true), *unsure = reader_hint(reader, false);
    if (sure || unsure)
        strings_add(sure ? self->transfer->notes : self->hints, unsure);
}

static int read_file(import_t *self, const char *path, err_t *err)
{
    const npy_t *vectors = self->options->vectors;
    OWNED(reader) *reader = reader_open(path, &self->read, err);
    if (!reader)
        return -1;
    json_auto_t *opened = reader_describe(reader), *preview = json_array();
    for (;;) {
        OWNED(items) *items = NULL;
        if (reader_next(reader, &items, err) < 0)
            return -1;
        if (!items)
            break;
        /* With too few vectors it reads on, so that the error can give both counts. */
        bool has_vectors = !vectors || self->n_items + items->n <= vectors->n_rows;
        if (self->options->dry_run)
            add_preview(preview, items);
        else if (has_vectors && queue_part(self, params_string(opened, "file"), items, err) < 0)
            return -1;
        self->n_items += items->n;
        size_t done, total;
        reader_position(reader, &done, &total);
        progress_report(self->transfer->progress, "reading", done, total);
    }
    self->n_skipped += reader_skipped(reader);
    transfer_add_notes(self->transfer, reader_notes(reader));
    json_t *file = reader_describe(reader);
    self->n_labeled += (size_t)params_int(file, "labeled");
    add_hint(self, reader);
    json_object_set(file, "preview", preview);
    return json_array_append_new(self->files, file);
}

static int read_files(import_t *self, err_t *err)
{
    for (const char *const *path = self->options->paths; *path; path++)
        if (read_file(self, *path, err) < 0)
            return -1;
    if (!self->n_labeled)
        transfer_add_notes(self->transfer, self->hints);
    const npy_t *vectors = self->options->vectors;
    if (vectors && vectors->n_rows != self->n_items)
        return err_set(err, ERR_INPUT, "there are %zu vectors for %zu items%s", vectors->n_rows,
                       self->n_items, self->n_skipped ? "; a row without a text takes none" : "");
    return 0;
}

static void note_conflicts(const transfer_t *transfer, const json_t *summary)
{
    const json_t *rows = json_object_get(summary, "conflicting_rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *note = g_strdup_printf(
            "%s, line %" G_GINT64_FORMAT
            ": skipped, because the project has the id \"%s\" with another text",
            params_string(row, "source"), params_int(row, "line"), params_string(row, "id"));
        strings_add(transfer->notes, note);
    }
}

static void note_ignored(const transfer_t *transfer, const json_t *summary)
{
    static const char *const kinds[] = {"metadata", "vectors"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *key = g_strconcat(kinds[i], "_ignored", NULL);
        g_autofree char *note =
            g_strdup_printf("the new %s of %" G_GINT64_FORMAT
                            " known items %s not stored, since an import does not change "
                            "an item; %s",
                            kinds[i], params_int(summary, key), i ? "were" : "was",
                            i ? "import them into a new project" : "`cartal items edit` does");
        if (params_int(summary, key))
            strings_add(transfer->notes, note);
    }
    if (params_string(summary, "notice"))
        strings_add(transfer->notes, params_string(summary, "notice"));
}

static json_t *commit(const import_t *self, err_t *err)
{
    json_auto_t *params = upload_params(self), *before = transfer_status(self->transfer);
    json_object_update_new(params, json_pack("{s:I, s:s*}", "parts", (json_int_t)self->n_parts,
                                             "task", self->options->task));
    for (;;) {
        progress_report(self->transfer->progress, "committing", 0, 0);
        json_auto_t *summary =
            remote_call(self->transfer->remote, "import_commit", json_copy(params), err);
        if (!summary)
            return NULL;
        if (params_flag(summary, "pending"))
            continue;
        note_conflicts(self->transfer, summary);
        note_ignored(self->transfer, summary);
        transfer_note_changes(self->transfer, before);
        json_object_del(summary, "pending");
        json_object_set_new(summary, "skipped", json_integer((json_int_t)self->n_skipped));
        return json_incref(summary);
    }
}

json_t *transfer_import(const transfer_t *self, const import_options_t *options, err_t *err)
{
    g_autofree char *name = g_uuid_string_random();
    json_auto_t *files = json_array();
    g_autoptr(GAsyncQueue) sent = g_async_queue_new();
    OWNED(strings) *hints = strings_new();
    import_t import = {self,           options,        name,        .read = options->read,
                       .hints = hints, .files = files, .sent = sent};
    import.read.as_votes = true;
    json_auto_t *status = options->dry_run ? NULL : transfer_status(self);
    /* In a multilabel project, an empty list can be an answer. */
    if (g_strcmp0(params_string(status, "task"), "multilabel") == 0)
        import.read.task = params_string(status, "task");
    import.senders = g_thread_pool_new(send_part, &import,
                                       self->remote->concurrent ? PARTS_IN_FLIGHT : 1, FALSE, NULL);
    bool read = read_files(&import, err) == 0;
    read &= await_parts(&import, 0, read ? err : &(err_t){0}) == 0;
    g_thread_pool_free(import.senders, FALSE, TRUE);
    if (options->dry_run)
        return read ? json_pack("{s:b, s:O}", "dry_run", true, "files", files) : NULL;
    json_t *summary = read ? commit(&import, err) : NULL;
    if (!summary && import.n_parts > 0)
        transfer_discard(self, name, err);
    return summary;
}
