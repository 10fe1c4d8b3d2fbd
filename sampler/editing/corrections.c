/* New texts and metadata for items. */
#include "proto/params.h"
#include "sampler/editing/edit_call.h"
#include "sampler/editing/lists.h"
#include "sampler/editing/sieve.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/json_row.h"
#include "sampler/service/operations/item_frame.h"
#include "sampler/store/revision.h"

enum {
    MOST_IN_A_CALL = 10000
};

/* In a correction, an empty text or empty metadata leaves that as it is. */
typedef struct {
    const items_t *corrections;
    bool
        is_from_file; /* a table has no types, so there the number 3 and the string "3" are alike */
    record_t *old, *given;
    GStringChunk *strings;
    bool had_our_columns;
} corrector_t;

static void append_field(GString *out, const field_t *field)
{
    g_string_append_c(out, out->len ? ',' : '{');
    json_text_append_string(out, field->name);
    g_string_append_c(out, ':');
    field_append_json(out, field);
}

/* A row that an export or a listing wrote has columns of ours, which are not the item's. Where the
 * item has one of their names, the export has written that as given_NAME. */
static bool is_ours(const corrector_t *self, span_t name)
{
    static const char prefix[] = "given_";
    bool is_given = span_starts_with(name, prefix);
    span_t base = is_given ? span_between(name.bytes + strlen(prefix), span_end(name)) : name;
    if (!span_is_among(base, " label_source confidence error out_of_scope split rank score top_up "
                             "similarity prediction "))
        return false;
    g_autofree char *moved = g_strdup_printf("%s%.*s", prefix, (int)base.length, base.bytes);
    if (record_find(self->old, name))
        return !is_given && record_find(self->given, span_of(moved)) &&
               !record_find(self->old, span_of(moved));
    for (size_t i = 0; i < self->given->n; i++)
        if (span_is_among(self->given->fields[i].name, " label_source rank similarity prediction "))
            return true;
    return false;
}

/* Returns whether there were any. */
static bool drop_our_columns(const corrector_t *self)
{
    record_t *given = self->given;
    g_autofree bool *drops = g_new0(bool, given->n + 1);
    size_t n = given->n;
    for (size_t i = 0; i < n; i++)
        drops[i] = is_ours(self, given->fields[i].name);
    given->n = 0;
    for (size_t i = 0; i < n; i++)
        if (!drops[i])
            given->fields[given->n++] = given->fields[i];
    return given->n < n;
}

/* Writes the old fields with the given ones laid over them, and returns whether that differs. The
 * others stay as they were written, also numbers that no parser would keep. */
static bool merge_fields(const corrector_t *self, GString *out)
{
    bool differs = false;
    for (const field_t *old = self->old->fields; old < self->old->fields + self->old->n; old++) {
        const field_t *given = record_find(self->given, old->name);
        bool stays = !given || (span_equal(given->value, old->value) &&
                                (self->is_from_file || (given->kind == old->kind && old->kind)));
        differs |= !stays;
        if (stays || given->kind != FIELD_NULL)
            append_field(out, stays ? old : given);
    }
    for (const field_t *new = self->given->fields; new < self->given->fields + self->given->n;
         new ++)
        if (new->kind != FIELD_NULL && !record_find(self->old, new->name)) {
            append_field(out, new);
            differs = true;
        }
    g_string_append(out, out->len ? "}" : "");
    return differs;
}

/* `old` itself where nothing changes. */
static const char *merge_metadata(corrector_t *self, const char *old, const char *given, err_t *err)
{
    if (!*given)
        return old;
    if (json_row_scan(span_of(*old ? old : "{}"), self->old, err) < 0 ||
        json_row_scan(span_of(given), self->given, err) < 0)
        return NULL;
    self->had_our_columns |= drop_our_columns(self);
    g_autoptr(GString) merged = g_string_new(NULL);
    if (!merge_fields(self, merged))
        return old;
    if (merged->len <= FORMAT_MAX_TEXT)
        return g_string_chunk_insert(self->strings, merged->str);
    err_set(err, ERR_LIMIT, "the metadata has over 1 MB");
    return NULL;
}

static int correct(corrector_t *self, const shard_t *stored, size_t i, row_change_t *change,
                   err_t *err)
{
    item_t given = items_get(self->corrections, i);
    if (!g_utf8_validate(given.text, -1, NULL) || !g_utf8_validate(given.metadata, -1, NULL))
        return err_set(err, ERR_INPUT, "it is not UTF-8");
    if (strlen(given.text) > FORMAT_MAX_TEXT)
        return err_set(err, ERR_LIMIT, "the text has over 1 MB");
    if (*given.text && span_is_blank(span_of(given.text)))
        return err_set(err, ERR_INPUT, "the text is blank");
    change->text = *given.text ? given.text : strings_get(stored->texts, i);
    change->metadata = merge_metadata(self, strings_get(stored->metadata, i), given.metadata, err);
    return change->metadata ? 0 : -1;
}

/* Caller frees. */
static uint32_t *find_rows(const call_t *call, const strings_t *ids, err_t *err)
{
    json_auto_t *list = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < ids->n; i++)
        if (!g_hash_table_add(seen, (char *)strings_get(ids, i)) ||
            json_array_append_new(list, json_string(strings_get(ids, i))) < 0) {
            err_set(err, ERR_INPUT, "item '%.200s' comes twice", strings_get(ids, i));
            return NULL;
        }
    errand_t errand = errand_of(call);
    return sieve_find_ids(&errand, list, err);
}

static int plan(const call_t *call, const items_t *corrections, edit_t *edit, err_t *err)
{
    pool_info_t pool;
    g_autofree uint32_t *rows = find_rows(call, corrections->ids, err);
    OWNED(shard) *stored =
        rows ? store_read_rows(call->store, call->project, rows, corrections->n, false, err) : NULL;
    if (!stored || store_read_pool(call->store, call->project, &pool, err) < 0)
        return -1;
    OWNED(record) *old = record_new();
    OWNED(record) *given = record_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    corrector_t corrector = {corrections, call->operation->binary, old, given, strings};
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(row_change_t));
    for (size_t i = 0; i < corrections->n; i++) {
        row_change_t change = {rows[i]};
        if (correct(&corrector, stored, i, &change, err) < 0)
            return err_prefix(err, "item '%.200s'", strings_get(corrections->ids, i));
        bool has_new_text = !g_str_equal(change.text, strings_get(stored->texts, i));
        if (has_new_text && pool.sparse_pairs)
            return err_set(err, ERR_CONFLICT, "project '%s' holds LIBSVM rows, not texts",
                           call->project);
        if (has_new_text || change.metadata != strings_get(stored->metadata, i))
            g_array_append_val(changes, change);
    }
    if (corrector.had_our_columns)
        edit_notice(edit,
                    "the columns that cartal added, such as label_source or rank, are not stored");
    edit_describe_items(edit, "correct", "corrected", changes->len);
    return revision_plan(edit, FATE_CORRECT, changes, err);
}

static const param_t entry_params[] = {
    {"id", PARAM_STRING, .required = true},
    {"text", PARAM_STRING},
    {"metadata", PARAM_OBJECT},
    {0},
};

static int add_entry(items_t *corrections, const json_t *given, err_t *err)
{
    if (!json_is_object(given))
        return err_set(err, ERR_USAGE, "it must be an object");
    json_auto_t *entry = json_copy((json_t *)given);
    if (json_is_integer(json_object_get(entry, "id")))
        json_object_set_new(entry, "id",
                            json_sprintf("%" G_GINT64_FORMAT, params_int(entry, "id")));
    if (params_check((const param_t *[]){entry_params, NULL}, entry, err) < 0)
        return -1;
    const char *text = params_string(entry, "text");
    if (text && !*text)
        return err_set(err, ERR_INPUT, "the text is blank");
    g_autoptr(GString) metadata = g_string_new(NULL);
    if (json_object_get(entry, "metadata"))
        json_text_append(metadata, json_object_get(entry, "metadata"));
    items_add(corrections,
              &(item_t){.id = params_string(entry, "id"), .text = text, .metadata = metadata->str});
    return 0;
}

static int plan_from_json(void *context, edit_t *edit, err_t *err)
{
    const call_t *call = context;
    const json_t *entries = json_object_get(call->params, "items");
    OWNED(items) *corrections = items_new();
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (add_entry(corrections, json_array_get(entries, i), err) < 0)
            return err_prefix(err, "items[%zu]", i);
    return plan(call, corrections, edit, err);
}

static json_t *edit_from_json(call_t *call, err_t *err)
{
    return edit_call(call, plan_from_json, err);
}

static const operation_t items_edit = {
    .name = "items_edit",
    .summary = "Correct the texts or the metadata of items; their votes stay",
    .params = {project_param,
               (const param_t[]){{"items", PARAM_ARRAY,
                                  .help = "Of {id, text, metadata}. What is left out stays, and a "
                                          "key of the metadata that is null goes",
                                  .required = true, .max = MOST_IN_A_CALL},
                                 {0}}},
    .result = edit_result,
    .work = edit_from_json,
};

static int plan_from_frames(void *context, edit_t *edit, err_t *err)
{
    const call_t *call = context;
    OWNED(items) *corrections = items_new();
    for (size_t f = 0; f < call->frames->len; f++) {
        OWNED(items) *some = item_frame_unpack(call->frames->pdata[f], err);
        if (!some)
            return -1;
        for (size_t i = 0; i < some->n; i++) {
            item_t item = items_get(some, i);
            items_add(corrections, &item);
        }
    }
    return plan(call, corrections, edit, err);
}

static json_t *edit_from_frames(call_t *call, err_t *err)
{
    return edit_call(call, plan_from_frames, err);
}

static const operation_t items_edit_frames = {
    .name = "items_edit_frames",
    .summary = "Make the corrections in a file, which come as binary frames of items",
    .params = {project_param},
    .result = edit_result,
    .binary = true,
    .work = edit_from_frames,
};

const operation_t *const correction_operations[] = {&items_edit, &items_edit_frames, NULL};
