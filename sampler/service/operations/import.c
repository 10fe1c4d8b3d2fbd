/* Adding items: a few in one call, or any number in parts and a commit. */
#include "sampler/store/import.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/reader.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/service/operations/lists.h"

#define MAX_PARTS 1e6
#define MAX_ITEMS 1e5 /* of one call */

const param_t upload_param[] = {
    {"upload", PARAM_STRING, "NAME", "A random name, the same in all steps", .required = true},
    {0},
};

const param_t task_param[] = {
    {"task", PARAM_STRING, "TASK", "What a new project's labels are, if not what they look like",
     .choices = TASK_CHOICES},
    {0},
};

const param_t import_result[] = {
    {"task", PARAM_STRING, .help = "What the project's labels are", .required = true},
    {"added", PARAM_INT, .help = "New ids", .required = true},
    {"unchanged", PARAM_INT, .help = "Rows whose id and text were known", .required = true},
    {"conflicting", PARAM_INT, .help = "Rows left out: their id has another text",
     .required = true},
    {"conflicting_rows", PARAM_ARRAY, .help = "The first 100, as {id, source, line}",
     .required = true},
    {"duplicates", PARAM_INT, .help = "New ids whose text was known", .required = true},
    {"labels", PARAM_INT, .help = "New labels", .required = true},
    {"relabeled", PARAM_INT, .help = "Labels that replace imported ones", .required = true},
    {"metadata_ignored", PARAM_INT, .help = "Known rows whose other metadata was not stored"},
    {"vectors_ignored", PARAM_INT, .help = "Known rows whose other vector was not stored"},
    {"pending", PARAM_FLAG, .help = "Whether labels are still being recorded"},
    {"skipped", PARAM_INT, .help = "Rows left out for having no text"},
    {"notes", PARAM_STRINGS, .help = "What was skipped, and the like"},
    NOTICE_RESULT,
    {0},
};

static upload_t upload_of(const call_t *call)
{
    return (upload_t){call->store, call->project, params_string(call->params, "upload")};
}

/* As JSON Lines for the reader, which gives ids to rows without one. A "metadata" object's keys
 * become columns like any others. */
static GBytes *as_lines(const json_t *items, err_t *err)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i), *metadata = json_object_get(item, "metadata");
        if (!json_is_object(item)) {
            err_set(err, ERR_USAGE, "items[%zu] must be an object with a \"text\"", i);
            return NULL;
        }
        json_auto_t *row = json_copy(item);
        if (json_is_object(metadata)) {
            json_object_del(row, "metadata");
            json_object_update_missing(row, metadata);
        }
        json_text_append(lines, row);
        g_string_append_c(lines, '\n');
    }
    return g_string_free_to_bytes(g_steal_pointer(&lines));
}

static bool all_have(const json_t *items, const char *key)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!json_object_get(json_array_get(items, i), key))
            return false;
    return true;
}

/* The vectors of a chunk's items, of those for all `n` rows. An item's line is its row. */
static GBytes *vectors_of(const items_t *items, const uint8_t *all, size_t size, size_t n)
{
    GByteArray *out = g_byte_array_new();
    for (size_t i = 0; size > 0 && i < items->n; i++)
        g_byte_array_append(out, all + (items->lines[i] - 1) * (size / n), (guint)(size / n));
    return g_byte_array_free_to_bytes(out);
}

/* GLib's decoder passes over what is not base64. Caller frees. */
static uint8_t *decode_vectors(const json_t *params, size_t n, size_t *size, err_t *err)
{
    const char *text = params_string(params, "vectors");
    g_autofree uint8_t *bytes = g_base64_decode(text ? text : "", size);
    if (!text || (*size > 0 && *size % (4 * n) == 0 && (*size + 2) / 3 * 4 == strlen(text)))
        return g_steal_pointer(&bytes);
    err_set(err, ERR_INPUT, "vectors must be the base64 of as many 32-bit floats for each item");
    return NULL;
}

/* Stages "items" from the part "part" on. Returns parts, skipped and notes. */
static json_t *stage_json(const upload_t *upload, const json_t *params, err_t *err)
{
    const json_t *rows = json_object_get(params, "items");
    const char *source =
        params_string(params, "source") ? params_string(params, "source") : "items";
    size_t n = json_array_size(rows), part = (size_t)params_int(params, "part"), size;
    g_autofree uint8_t *vectors = decode_vectors(params, n, &size, err);
    g_autoptr(GBytes) lines = vectors ? as_lines(rows, err) : NULL;
    read_options_t options = {.format = "jsonl",
                              .text = "text",
                              .id = all_have(rows, "id") ? "id" : NULL,
                              .task = params_string(params, "task"),
                              .content = lines};
    OWNED(reader) *reader = lines ? reader_open(source, &options, err) : NULL;
    for (;; part++) {
        OWNED(items) *items = NULL;
        if (!reader || reader_next(reader, &items, err) < 0)
            return NULL;
        if (!items)
            break;
        g_autoptr(GBytes) theirs = vectors_of(items, vectors, size, n);
        if (import_stage(upload, part, &(import_part_t){source, items, theirs}, err) < 0)
            return NULL;
    }
    json_t *notes = json_array();
    for (size_t i = 0; i < reader_notes(reader)->n; i++)
        json_array_append_new(notes, json_string(strings_get(reader_notes(reader), i)));
    return json_pack("{s:I, s:I, s:o}", "parts", (json_int_t)part, "skipped",
                     (json_int_t)reader_skipped(reader), "notes", notes);
}

static json_t *stage_part(call_t *call, err_t *err)
{
    upload_t upload = upload_of(call);
    if (json_object_get(call->params, "items") && call->frames->len == 0)
        return stage_json(&upload, call->params, err);
    if (call->frames->len < 1 || call->frames->len > 2) {
        err_set(err, ERR_USAGE,
                "a part is `items`, or a frame of items and perhaps one of vectors");
        return NULL;
    }
    OWNED(items) *items = item_frame_unpack(call->frames->pdata[0], err);
    g_autoptr(GBytes) none = g_bytes_new(NULL, 0);
    import_part_t part = {params_string(call->params, "source"), items,
                          call->frames->len == 2 ? call->frames->pdata[1] : none};
    if (!items || import_stage(&upload, (size_t)params_int(call->params, "part"), &part, err) < 0)
        return NULL;
    return json_pack("{s:I}", "parts", (json_int_t)params_int(call->params, "part") + 1);
}

static const param_t part_params[] = {
    {"part", PARAM_INT, "N", "The part's number, from 0", .required = true, .max = MAX_PARTS},
    {"source", PARAM_STRING, "NAME", "The file's name, for messages", "items"},
    {"items", PARAM_ARRAY, "JSON", "As for import", .min = 1, .max = MAX_ITEMS},
    {0},
};

static const param_t vectors_param[] = {
    {"vectors", PARAM_STRING, "BASE64", "A vector for each item, as little-endian 32-bit floats"},
    {0},
};

static const param_t part_result[] = {
    {"parts", PARAM_INT, .help = "The next part's number", .required = true},
    {"skipped", PARAM_INT, .help = "Rows left out for having no text"},
    {"notes", PARAM_STRINGS, .help = "What was skipped, and the like"},
    {0},
};

static const operation_t import_part = {
    .name = "import_part",
    .summary = "Stage some items of an import that is too large for one call",
    .params = {project_param, upload_param, part_params, vectors_param, task_param},
    .result = part_result,
    .work = stage_part,
};

static json_t *commit(call_t *call, err_t *err)
{
    upload_t upload = upload_of(call);
    json_t *summary = import_commit(&upload, (size_t)params_int(call->params, "parts"),
                                    params_string(call->params, "task"), err);
    if (summary)
        upload_discard(&upload);
    return summary;
}

static const param_t parts_param[] = {
    {"parts", PARAM_INT, "N", "How many parts were staged", .required = true, .max = MAX_PARTS},
    {0},
};

static const operation_t import_commit_operation = {
    .name = "import_commit",
    .summary = "Add all staged parts at once; call again while the result says pending",
    .params = {project_param, upload_param, parts_param, task_param},
    .result = import_result,
    .work = commit,
};

static const operation_t discard = {
    .name = "discard",
    .summary = "Drop what an unfinished import or restore has staged, or a backup's snapshot",
    .params = {project_param, upload_param},
    .result = (const param_t[]){{0}},
    .function = "discard",
};

static json_t *import_json(call_t *call, err_t *err)
{
    g_autofree char *name = g_uuid_string_random();
    upload_t upload = {call->store, call->project, name};
    json_auto_t *staged = stage_json(&upload, call->params, err);
    json_t *summary = staged ? import_commit(&upload, (size_t)params_int(staged, "parts"),
                                             params_string(call->params, "task"), err)
                             : NULL;
    if (!summary) {
        upload_discard(&upload);
        return NULL;
    }
    json_object_del(staged, "parts");
    json_object_update(summary, staged);
    return summary;
}

static const param_t items_param[] = {
    {"items", PARAM_ARRAY, "JSON", "Of {text}, each perhaps with an id, a label and metadata",
     .required = true, .min = 1, .max = MAX_ITEMS},
    {0},
};

static const operation_t import = {
    .name = "import",
    .summary = "Add items, all or none, and create the project if need be",
    .params = {project_param, items_param, vectors_param, task_param},
    .result = import_result,
    .work = import_json,
};

const operation_t *const import_operations[] = {
    &import, &import_part, &import_commit_operation, &discard, NULL,
};
