/* A file of labels: staged in parts, and then recorded as one batch (store/batch.h). */
#include "proto/message.h"
#include "sampler/formats/label.h"
#include "sampler/formats/limits.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/service/operations/lists.h"
#include "sampler/store/batch.h"

enum {
    MAX_PARTS = 10000,
    MAX_PART_BYTES = 2 << 20,
    MAX_FILE_BYTES = 512 << 20, /* in all parts, which the server holds while it checks them */
    PATIENCE_SECONDS = 5,       /* before the sender hears that there is more to do */
};

/* An annotator's uploads have names of their own, so that they cannot touch anybody else's. */
static char *upload_name(const call_t *call)
{
    const char *given = params_string(call->params, "upload");
    if (call->caller.role == ROLE_ADMIN)
        return g_strdup(given);
    return g_strjoin("\x1f", "file", call->caller.annotator ? call->caller.annotator : "", given,
                     NULL);
}

static json_t *part_name(int64_t number)
{
    return json_pack("[o]", json_sprintf("labels:%" G_GINT64_FORMAT, number));
}

/* Sets whose vote the row is. `cartal votes` writes the name of the import, and an admin may send
 * such a file back. */
static int attribute_row(const call_t *call, item_t *row, err_t *err)
{
    if (!*row->annotator) {
        row->annotator = params_string(call->params, "annotator");
        return 0;
    }
    if (call->caller.annotator && strcmp(row->annotator, call->caller.annotator) != 0)
        return err_set(err, ERR_DENIED, "this token is for the annotator \"%s\"",
                       call->caller.annotator);
    json_auto_t *names = json_pack("{s:s}", "annotator", row->annotator);
    if (call->caller.role == ROLE_ADMIN && strcmp(row->annotator, IMPORT_NAME) == 0)
        row->annotator = "";
    return operation_check_names(names, err);
}

/* The reader gives only sound rows, but any client may send a part. */
static int add_row(const call_t *call, const items_t *given, size_t i, items_t *out, err_t *err)
{
    const strings_t *columns[] = {given->ids, given->labels, given->annotators};
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        if (!g_utf8_validate_len(strings_get(columns[c], i), strings_length(columns[c], i), NULL))
            return err_set(err, ERR_INPUT, "the row is not UTF-8, or holds a NUL");
    item_t row = items_get(given, i);
    if (strlen(row.id) > FORMAT_MAX_NAME)
        return err_set(err, ERR_INPUT, "an id has more than %d bytes", FORMAT_MAX_NAME);
    g_autoptr(GString) normal = g_string_new(row.label);
    label_normalize(normal);
    if (normal->len == 0)
        return err_set(err, ERR_INPUT, "the row has no label");
    if (attribute_row(call, &row, err) < 0)
        return -1;
    items_add(
        out, &(item_t){row.id, .label = normal->str, .annotator = row.annotator, .line = row.line});
    return 0;
}

static int add_entry(items_t *items, const json_t *entry, size_t line, err_t *err)
{
    const json_t *value = json_object_get(entry, "label");
    const json_t *annotator = json_object_get(entry, "annotator");
    if (!params_string(entry, "id") || !value || (annotator && !json_is_string(annotator)))
        return err_set(err, ERR_USAGE,
                       "a row has a string \"id\", a \"label\" and perhaps a string \"annotator\"");
    g_autofree char *label = label_from_json(value, err);
    if (label)
        items_add(items, &(item_t){params_string(entry, "id"), .label = label,
                                   .annotator = json_string_value(annotator), .line = line});
    return label ? 0 : -1;
}

static items_t *given_rows(const call_t *call, err_t *err)
{
    const json_t *entries = json_object_get(call->params, "labels");
    if (call->frames->len != (entries ? 0 : 1)) {
        err_set(err, ERR_USAGE, "a part is `labels`, or one frame of items");
        return NULL;
    }
    if (!entries)
        return item_frame_unpack(call->frames->pdata[0], err);
    OWNED(items) *items = items_new();
    size_t line = (size_t)params_int(call->params, "line");
    for (size_t i = 0; i < json_array_size(entries); i++, line++)
        if (add_entry(items, json_array_get(entries, i), line, err) < 0) {
            err_prefix(err, "%s, line %zu", params_string(call->params, "source"), line);
            return NULL;
        }
    return g_steal_pointer(&items);
}

static int stage_rows(const call_t *call, const upload_t *upload, err_t *err)
{
    OWNED(items) *given = given_rows(call, err);
    if (!given)
        return -1;
    OWNED(items) *rows = items_new();
    for (size_t i = 0; i < given->n; i++)
        if (add_row(call, given, i, rows, err) < 0)
            return err_prefix(err, "%s, line %zu", params_string(call->params, "source"),
                              given->lines[i]);
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, item_frame_pack(rows));
    if (g_bytes_get_size(blobs->pdata[0]) > MAX_PART_BYTES)
        return err_set(err, ERR_LIMIT, "a part may have at most %d MB", MAX_PART_BYTES >> 20);
    return upload_put(upload, part_name(params_int(call->params, "part")), blobs, err);
}

/* Nothing of a refused file stays. */
static json_t *discard_if_refused(const upload_t *upload, json_t *result, const err_t *err)
{
    if (!result && err->code != ERR_UNAVAILABLE)
        upload_discard(upload);
    return result;
}

static json_t *stage_part(call_t *call, err_t *err)
{
    g_autofree char *name = upload_name(call);
    upload_t upload = {call->store, call->project, name};
    return discard_if_refused(&upload, stage_rows(call, &upload, err) < 0 ? NULL : json_object(),
                              err);
}

static const param_t source_param[] = {
    {"source", PARAM_STRING, "NAME", "The file's name, for messages", "labels"},
    {0},
};

static const param_t part_param[] = {
    {"part", PARAM_INT, "N", "The part's number, from 0", .required = true, .max = MAX_PARTS},
    {"labels", PARAM_ARRAY, "JSON", "Of {id, label}, each perhaps with an annotator",
     .max = ITEMS_CHUNK_ROWS},
    {"line", PARAM_INT, "N", "The first label's place among all, for messages", "1", .min = 1,
     .max = 1e9},
    {0},
};

const operation_t label_part_operation = {
    .name = "label_part",
    .summary = "Stage some labels of more than one call takes",
    .params = {project_param, upload_param, part_param, source_param, labeler_param},
    .result = (const param_t[]){{0}},
    .roles = ROLE_ANNOTATOR,
    .work = stage_part,
};

static items_t *read_parts(void *context, err_t *err)
{
    const call_t *call = context;
    g_autofree char *name = upload_name(call);
    upload_t upload = {call->store, call->project, name};
    OWNED(items) *all = items_new();
    size_t bytes = 0;
    for (int64_t number = 0; number < params_int(call->params, "parts"); number++) {
        g_autoptr(GPtrArray) blobs = upload_get(&upload, part_name(number), err);
        OWNED(items) *part = blobs ? item_frame_unpack(blobs->pdata[0], err) : NULL;
        if (!part)
            return NULL;
        bytes += g_bytes_get_size(blobs->pdata[0]);
        if (bytes > MAX_FILE_BYTES) {
            err_set(err, ERR_LIMIT, "a file's ids and labels may have at most %d MB; split it",
                    MAX_FILE_BYTES >> 20);
            return NULL;
        }
        for (size_t i = 0; i < part->n; i++) {
            item_t row = items_get(part, i);
            items_add(all, &row);
        }
    }
    return g_steal_pointer(&all);
}

static json_t *commit_parts(call_t *call, err_t *err)
{
    g_autofree char *name = upload_name(call);
    upload_t upload = {call->store, call->project, name};
    batch_t batch = {.load = read_parts,
                     .context = call,
                     .source = params_string(call->params, "source"),
                     .digest = "file",
                     .key = call->key,
                     .final = params_flag(call->params, "final"),
                     .patience = PATIENCE_SECONDS};
    json_t *counts = check_final(call, err) < 0 ? NULL : batch_record(&upload, &batch, err);
    return discard_if_refused(&upload, counts, err);
}

static const param_t parts_param[] = {
    {"parts", PARAM_INT, "N", "How many parts were staged", .required = true, .max = MAX_PARTS},
    {0},
};

const operation_t label_commit_operation = {
    .name = "label_commit",
    .summary = "Record all staged labels or none; call again while the result says pending",
    .params = {project_param, upload_param, parts_param, source_param, final_param},
    .result =
        (const param_t[]){VOTE_COUNTS_RESULT,
                          {"pending", PARAM_FLAG, .help = "Whether some are still to be recorded"},
                          {0}},
    .roles = ROLE_ANNOTATOR,
    .work = commit_parts,
};
