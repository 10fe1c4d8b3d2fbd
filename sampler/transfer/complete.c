#include "sampler/transfer/complete.h"

#include "proto/params.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"
#include "sampler/scheduler/goals/completion.h"
#include "sampler/scheduler/goals/splits.h"
#include "sampler/service/operations/item_frame.h"

#include <math.h>

#define GIVEN_PREFIX "given_"

typedef struct {
    const export_options_t *options;
    writer_t *writer;
    bool has_classes, has_skips;
    GPtrArray *columns;  /* the names of those that the export adds */
    GHashTable *renamed; /* those of them that the user's metadata has too */
    finished_set_t *set;
    size_t *n_passed; /* the filters */
} writing_t;

static GPtrArray *list_columns(const writing_t *self)
{
    GPtrArray *columns = g_ptr_array_new();
    g_ptr_array_add(columns, "label_source");
    g_ptr_array_add(columns, "confidence");
    if (!self->has_classes)
        g_ptr_array_add(columns, "error");
    if (self->has_skips)
        g_ptr_array_add(columns, "out_of_scope");
    if (self->options->split)
        g_ptr_array_add(columns, "split");
    return columns;
}

static void append_number(GString *out, const char *name, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(out, ",\"%s\":%s", name,
                           isfinite(value) ? g_ascii_formatd(digits, sizeof digits, "%.4g", value)
                                           : "null");
}

/* The text of the user's own metadata, where a column with one of our names gets another. */
static void append_given(const writing_t *self, GString *out, const char *metadata)
{
    json_auto_t *given = NULL;
    bool clashes = false;
    for (size_t c = 0; c < self->columns->len; c++) {
        char *name = self->columns->pdata[c];
        if (!strstr(metadata, name))
            continue;
        given = given ? given : item_metadata_json(metadata);
        if (!json_object_get(given, name))
            continue;
        g_autoptr(GString) other = g_string_new(name);
        while (json_object_get(given, other->str))
            g_string_prepend(other, GIVEN_PREFIX);
        json_object_set(given, other->str, json_object_get(given, name));
        json_object_del(given, name);
        g_hash_table_add(self->renamed, name);
        clashes = true;
    }
    size_t start = out->len;
    if (clashes)
        json_text_append(out, given);
    else
        g_string_append(out, strchr(metadata, '"') ? strchr(metadata, '{') : "");
    if (out->len > start)
        out->str[start] = ',';
    else
        g_string_append_c(out, '}');
}

static int write_item(const writing_t *self, item_t item, const finish_t *finish, err_t *err)
{
    g_autoptr(GString) metadata = g_string_new(NULL);
    g_string_printf(metadata, "{\"label_source\":\"%s\"", finish_source(finish));
    append_number(metadata, "confidence", finish->confidence);
    const json_t *error = json_object_get(self->set->first_page, "error");
    if (!self->has_classes)
        append_number(metadata, "error",
                      !finish->by_model ? 0
                      : error           ? json_number_value(error)
                                        : NAN);
    if (self->has_skips || finish->out_of_scope)
        g_string_append_printf(metadata, ",\"out_of_scope\":%s",
                               finish->out_of_scope ? "true" : "false");
    if (self->options->split && finish->split)
        g_string_append_printf(metadata, ",\"split\":\"%s\"", split_part_name(finish->split));
    append_given(self, metadata, item.metadata);
    item.metadata = metadata->str;
    return writer_add(self->writer, &item, err);
}

static void count_source(source_counts_t *counts, const finish_t *finish)
{
    ++*(finish->by_model ? &counts->by_model : &counts->by_person);
}

static void count_item(const writing_t *self, const char *label, const finish_t *finish)
{
    finished_set_t *set = self->set;
    count_source(&set->all, finish);
    if (finish->out_of_scope)
        count_source(&set->out_of_scope, finish);
    set->parts[finish->split]++;
    set->sum_confidence += finish->by_model ? finish->confidence : 0;
    g_auto(GStrv) names = label_split(self->has_classes && self->options->datasheet ? label : "");
    for (char **name = names; *name; name++) {
        source_counts_t *counts = g_hash_table_lookup(set->classes, *name);
        if (!counts)
            g_hash_table_insert(set->classes, g_strdup(*name), counts = g_new0(source_counts_t, 1));
        count_source(counts, finish);
    }
}

/* `wanted` has the page's items that pass the filters, or is NULL for all. */
static int write_page(const writing_t *self, const message_t *reply, const items_t *wanted,
                      err_t *err)
{
    OWNED(items) *items =
        reply->frames->len == 2 ? item_frame_unpack(reply->frames->pdata[0], err) : NULL;
    unpack_t in = frames_unpack(reply->frames, 1);
    g_autofree finish_t *finishes = items ? unpack_array(&in, items->n, sizeof *finishes) : NULL;
    for (size_t i = 0; finishes && i < items->n; i++)
        unpack_require(&in, finishes[i].split <= SPLIT_TEST);
    if (!finishes || in.failed)
        return err_set(err, ERR_SYSTEM, "the server sent a damaged page");
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; wanted && i < wanted->n; i++)
        g_hash_table_add(ids, (char *)strings_get(wanted->ids, i));
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        count_item(self, item.label, &finishes[i]);
        *self->n_passed +=
            g_hash_table_contains(ids, item.id) && (*item.label || !self->options->labeled);
        if (self->writer && (*item.label || !self->options->labeled) &&
            (!wanted || g_hash_table_contains(ids, item.id)) &&
            write_item(self, item, &finishes[i], err) < 0)
            return -1;
    }
    return 0;
}

static int write_pages(const writing_t *self, const transfer_t *transfer, err_t *err)
{
    finished_set_t *set = self->set;
    for (json_int_t cursor = 0;;) {
        json_t *params = json_pack("{s:s, s:I, s:s*}", "project", transfer->project, "cursor",
                                   cursor, "split", self->options->split);
        OWNED(message) *reply = transfer->remote->request(
            transfer->remote->context, "export_complete_part", params, NULL, err);
        if (!reply)
            return -1;
        json_t *page = message_result(reply);
        size_t n_pages = (size_t)params_int(page, "pages");
        if (json_object_get(page, "embedded")) {
            progress_report(transfer->progress, "embedding the pool",
                            (size_t)params_int(page, "embedded"), n_pages);
            continue;
        }
        set->first_page = set->first_page ? set->first_page : json_incref(page);
        if (params_int(page, "certificate") != params_int(set->first_page, "certificate"))
            return err_set(err, ERR_CONFLICT,
                           "a certificate was given or withdrawn during the export; export again");
        OWNED(items) *wanted = NULL;
        if ((json_object_size(self->options->filters) > 0 &&
             !(wanted = transfer_fetch_page(transfer, self->options, cursor, false, NULL, err))) ||
            write_page(self, reply, wanted, err) < 0)
            return -1;
        progress_report(transfer->progress, "exporting", (size_t)cursor + 1, n_pages);
        if (!(cursor = params_int(page, "cursor")))
            return 0;
    }
}

static void add_note(const transfer_t *transfer, char *text)
{
    strings_add(transfer->notes, text);
    g_free(text);
}

static void add_notes(const writing_t *self, const transfer_t *transfer)
{
    const finished_set_t *set = self->set;
    const json_t *page = set->first_page;
    const char *standing = params_int(page, "certificate") ? "its labels are the certified ones"
                           : set->all.by_model ? "no audit of accuracy covers its labels"
                                               : "it was not needed";
    add_note(transfer, g_strdup_printf("people answered %zu rows and the model %zu; %s",
                                       set->all.by_person, set->all.by_model, standing));
    if (json_object_size(self->options->filters) > 0 && self->writer)
        add_note(transfer,
                 g_strdup_printf("%zu of those rows pass the filters and are written; --label "
                                 "looks at people's labels, and --predicted at the model's",
                                 *self->n_passed));
    size_t outside = set->out_of_scope.by_person + set->out_of_scope.by_model;
    if (outside)
        add_note(transfer, g_strdup_printf("%zu rows are out of scope and have no label: people "
                                           "skipped %zu, and the model expects that of the others",
                                           outside, set->out_of_scope.by_person));
    if (params_int(page, "test") < params_int(page, "test_wanted") * 9 / 10)
        add_note(
            transfer,
            g_strdup_printf(
                "the test part has %ld rows and not %ld, because it takes only people's labels of "
                "items that were drawn at random; `cartal round %s --strategy random -o more.csv` "
                "draws more to fill in",
                params_int(page, "test"), params_int(page, "test_wanted"), transfer->project));
    for (size_t c = 0; c < self->columns->len; c++)
        if (g_hash_table_contains(self->renamed, self->columns->pdata[c]))
            add_note(transfer,
                     g_strdup_printf("your own column %s is written as " GIVEN_PREFIX "%s",
                                     (char *)self->columns->pdata[c],
                                     (char *)self->columns->pdata[c]));
}

finished_set_t *finished_set_write(const transfer_t *transfer, const export_options_t *options,
                                   const json_t *status, writer_t *writer, err_t *err)
{
    OWNED(finished_set) *set = g_new0(finished_set_t, 1);
    set->classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) renamed = g_hash_table_new(g_str_hash, g_str_equal);
    writing_t self = {.options = options,
                      .writer = writer,
                      .has_classes =
                          task_type(task_parse(params_string(status, "task")))->has_classes,
                      .has_skips = params_int(status, "skipped") > 0,
                      .renamed = renamed,
                      .set = set,
                      .n_passed = &(size_t){0}};
    g_autoptr(GPtrArray) columns = list_columns(&self);
    self.columns = columns;
    if (write_pages(&self, transfer, err) < 0)
        return NULL;
    add_notes(&self, transfer);
    return g_steal_pointer(&set);
}

void finished_set_destroy(finished_set_t **self_p)
{
    g_autofree finished_set_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->first_page);
    g_hash_table_unref(self->classes);
}
