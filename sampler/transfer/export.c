/* Writes a project, or one round's batch, to a file. */
#include "cartography/learn/task.h"
#include "proto/params.h"
#include "sampler/formats/json_text.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/transfer/datasheet.h"
#include "sampler/transfer/transfer.h"

enum {
    IDS_PER_CALL = 100
};

/* Takes the reference to `params`. `result` may be NULL. */
static items_t *fetch(const transfer_t *self, json_t *params, json_t **result, err_t *err)
{
    json_object_set_new(params, "project", json_string(self->project));
    OWNED(message) *reply =
        self->remote->request(self->remote->context, "export_part", params, NULL, err);
    if (!reply)
        return NULL;
    if (reply->frames->len != 1) {
        err_set(err, ERR_SYSTEM, "the server sent no items");
        return NULL;
    }
    if (result)
        *result = json_incref(message_result(reply));
    return item_frame_unpack(reply->frames->pdata[0], err);
}

items_t *transfer_fetch_page(const transfer_t *self, const export_options_t *options,
                             json_int_t cursor, bool labeled, json_t **result, err_t *err)
{
    json_t *params = json_pack("{s:I, s:b}", "cursor", cursor, "labeled", labeled);
    json_object_update(params, options->filters);
    return fetch(self, params, result, err);
}

static int write_project(const transfer_t *self, const export_options_t *options, writer_t *writer,
                         err_t *err)
{
    json_int_t cursor = 0;
    do {
        json_auto_t *page = NULL;
        OWNED(items) *items =
            transfer_fetch_page(self, options, cursor, options->labeled, &page, err);
        if (!items || writer_add_items(writer, items, err) < 0)
            return -1;
        progress_report(self->progress, "exporting", (size_t)cursor + 1,
                        (size_t)params_int(page, "pages"));
        cursor = params_int(page, "cursor");
    } while (cursor);
    return 0;
}

/* Appends to the metadata's text, which so stays as it was. A column of the user's own wins. */
static char *with_rank(const char *metadata, const json_t *pick)
{
    json_auto_t *own = json_loads(metadata, JSON_DECODE_INT_AS_REAL, NULL);
    GString *out = g_string_new("{");
    if (json_object_size(own) > 0)
        g_string_truncate(g_string_assign(out, metadata),
                          (size_t)(strrchr(metadata, '}') - metadata));
    for (const char *const *key = (const char *[]){"rank", "score", NULL}; *key; key++) {
        if (json_object_get(own, *key))
            continue;
        g_string_append_printf(out, "%s\"%s\":", out->len > 1 ? "," : "", *key);
        json_text_append(out, json_object_get(pick, *key));
    }
    return g_string_free(g_string_append_c(out, '}'), FALSE);
}

static int write_picks(const transfer_t *self, const json_t *picks, bool labeled, writer_t *writer,
                       err_t *err)
{
    for (size_t first = 0; first < json_array_size(picks); first += IDS_PER_CALL) {
        json_t *ids = json_array();
        for (size_t i = first; i < MIN(first + IDS_PER_CALL, json_array_size(picks)); i++)
            json_array_append(ids, json_object_get(json_array_get(picks, i), "id"));
        size_t n = json_array_size(ids);
        OWNED(items) *items = fetch(self, json_pack("{s:o}", "ids", ids), NULL, err);
        if (!items)
            return -1;
        if (items->n != n)
            return err_set(err, ERR_CONFLICT, "the project was replaced during the export");
        for (size_t i = 0; i < n; i++) {
            item_t item = items_get(items, i);
            g_autofree char *metadata = with_rank(item.metadata, json_array_get(picks, first + i));
            item.metadata = metadata;
            if ((*item.label || !labeled) && writer_add(writer, &item, err) < 0)
                return -1;
        }
    }
    return 0;
}

static int write_batch(const transfer_t *self, json_int_t round, bool labeled, writer_t *writer,
                       err_t *err)
{
    for (json_int_t offset = 0;;) {
        json_t *params = json_pack("{s:s, s:I, s:I}", "project", self->project, "round", round,
                                   "offset", offset);
        json_auto_t *shown = remote_call(self->remote, "round_show", params, err);
        if (!shown)
            return -1;
        if (g_strcmp0(params_string(shown, "state"), "done") != 0)
            return err_set(err, ERR_CONFLICT, "round %lld has no batch: it is %s", round,
                           params_string(shown, "state"));
        const json_t *picks = json_object_get(shown, "picks");
        if (json_array_size(picks) == 0)
            return 0;
        if (write_picks(self, picks, labeled, writer, err) < 0)
            return -1;
        offset += (json_int_t)json_array_size(picks);
    }
}

/* After the export, which brings the consensus up to date. */
static void note_ties(const transfer_t *self)
{
    json_auto_t *status = transfer_status(self);
    int64_t ties = params_int(status, "ties");
    if (ties == 0)
        return;
    g_autofree char *note =
        g_strdup_printf("tied votes leave %" G_GINT64_FORMAT
                        " text%s without a consensus; see `cartal conflicts %s`",
                        ties, ties == 1 ? "" : "s", self->project);
    strings_add(self->notes, note);
}

static int write_complete(const transfer_t *self, const export_options_t *options,
                          const json_t *status, writer_t *writer, err_t *err)
{
    OWNED(finished_set) *set = finished_set_write(self, options, status, writer, err);
    if (!set)
        return -1;
    return options->datasheet
               ? datasheet_write(self, set, options->as_markdown, options->datasheet, err)
               : 0;
}

static int check_options(const export_options_t *options, err_t *err)
{
    if (options->complete && options->round)
        return err_set(err, ERR_USAGE,
                       "--complete is for all items, and not for one round's batch");
    if (options->round && json_object_size(options->filters) > 0)
        return err_set(err, ERR_USAGE, "filters are for all items, and not for one round's batch");
    if (!options->complete && (options->split || options->datasheet))
        return err_set(err, ERR_USAGE, "--split and --datasheet go with --complete");
    return 0;
}

int transfer_export(const transfer_t *self, const export_options_t *options, FILE *out, err_t *err)
{
    if (check_options(options, err) < 0)
        return -1;
    json_auto_t *status =
        remote_call(self->remote, "status", json_pack("{s:s}", "project", self->project), err);
    if (!status)
        return -1;
    json_int_t round =
        options->round == EXPORT_LATEST_ROUND ? params_int(status, "round") : options->round;
    if (options->round && !round)
        return err_set(err, ERR_NOT_FOUND, "project '%s' has no finished round", self->project);

    OWNED(strings) *classes = params_strings(status, "classes");
    const task_type_t *type = task_type(task_parse(params_string(status, "task")));
    write_options_t format = {.format = options->format,
                              .scores = !type->has_classes,
                              .several = type->several,
                              .always_lists = type->several && options->complete,
                              .classes = classes,
                              .sparse_pairs = params_flag(status, "sparse_pairs")};
    if (!out)
        return write_complete(self, options, status, NULL, err);
    OWNED(writer) *writer = writer_open(out, &format, err);
    if (!writer)
        return -1;
    int written = options->complete ? write_complete(self, options, status, writer, err)
                  : round           ? write_batch(self, round, options->labeled, writer, err)
                                    : write_project(self, options, writer, err);
    if (written < 0 || writer_finish(writer, err) < 0)
        return -1;
    transfer_add_notes(self, writer_notes(writer));
    if (!round)
        note_ties(self);
    return 0;
}
