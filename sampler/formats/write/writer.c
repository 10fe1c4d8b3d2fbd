#include "sampler/formats/write/writer.h"

#include "sampler/formats/file_system.h"
#include "sampler/formats/label.h"
#include "sampler/formats/parse/json_row.h"
#include "sampler/formats/promise.h"
#include "sampler/formats/write/layout.h"

#include <unistd.h>

static const layout_t *const layouts[] = {
    &layout_jsonl,   &layout_json,    &layout_csv,      &layout_tsv,    &layout_xlsx,
    &layout_ris,     &layout_lines,   &layout_fasttext, &layout_libsvm, &layout_label_studio,
    &layout_doccano, &layout_prodigy, &layout_argilla,  NULL,
};

static const char *const loss_sentences[N_LOSSES] = {
    [LOSS_IDS] = "has no ids, so they are left out",
    [LOSS_LABELS] = "has no labels, so they are left out",
    [LOSS_METADATA] = "has no metadata, so it is left out",
    [LOSS_ANNOTATORS] = "has no annotators, so they are left out",
    [LOSS_INHERITED] = "cannot mark inherited labels, so they look like given ones",
    [LOSS_TYPES] = "has no types, so metadata that is not text reads back as text",
    [LOSS_KEY_NAMES] = "needs some metadata keys for itself, so those get \"source_\" in front",
    [LOSS_SPACING] = "has one text a line, so line breaks and other spacing are changed",
    [LOSS_LABEL_SPACES] = "has no spaces in labels, so they become \"_\"",
    [LOSS_LABEL_WORDS] =
        "reserves words that start with __label__ or __comment__, so they get \"\\\"",
    [LOSS_TEXTS] = "has no texts, so they become hashed n-gram features",
    [LOSS_UNLABELED] = "lines without a label are written, but liblinear and libsvm refuse them",
    [LOSS_USERS] = "takes labels only from its users, so replace the user_id of zeros by one",
    [LOSS_UNTAGGED] = "has no tag for some metadata, so that is left out",
    [LOSS_EMPTY_ANSWERS] = "cannot say that no class applies, so such items look unlabeled",
};

const param_t write_params[] = {
    {"format", PARAM_STRING, "NAME", "The output's format", .choices = WRITER_FORMATS},
    {0},
};

static const layout_t *layout_by_name(const char *name)
{
    const layout_t *const *layout = layouts;
    while (name && *layout && strcmp((*layout)->name, name) != 0)
        layout++;
    return *layout;
}

const char *writer_format_of_path(const char *path)
{
    for (const layout_t *const *layout = layouts; *layout; layout++)
        if (file_has_extension(path, (*layout)->extensions))
            return (*layout)->name;
    return promise_of(path);
}

const char *writer_media_type(const char *format)
{
    const layout_t *layout = layout_by_name(format);
    return layout ? layout->media_type : "application/octet-stream";
}

char *writer_extension(const char *format)
{
    /* A tool's format has none of its own, and takes that of its syntax. */
    const layout_t *named = layout_by_name(format);
    for (const layout_t *const *each = layouts; !named->extensions; each++)
        if ((*each)->extensions && g_str_equal((*each)->media_type, named->media_type))
            named = *each;
    return g_strndup(named->extensions + 1, strcspn(named->extensions + 1, " "));
}

static int refuse_format(const char *name, err_t *err)
{
    if (!name || *name != '.')
        return err_set(err, ERR_USAGE, "unknown format \"%s\"; the formats are " WRITER_FORMATS,
                       name ? name : "");
    g_autoptr(GString) list = g_string_new("");
    for (const layout_t *const *layout = layouts; *layout; layout++) {
        g_autofree char *extension =
            (*layout)->extensions ? writer_extension((*layout)->name) : NULL;
        if (extension)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", extension);
    }
    return err_set(err, ERR_USAGE,
                   "cannot write a %s file; the formats are %s: write one of those, and convert it",
                   name, list->str);
}

int writer_check_path(const char *path, const char *format, err_t *err)
{
    const char *promised = writer_format_of_path(path);
    const layout_t *by_path = layout_by_name(promised), *named = layout_by_name(format);
    if (!by_path)
        return refuse_format(promised, err);
    if (!format || !named || !promise_of(path) || named == by_path ||
        (named->json && by_path->json))
        return 0;
    g_autofree char *extension = writer_extension(format);
    return err_set(err, ERR_USAGE, "--format %s does not write a %s file; end the name in %s",
                   format, promise_of(path), extension);
}

writer_t *writer_open(FILE *out, const write_options_t *options, err_t *err)
{
    OWNED(writer) *self = g_new0(writer_t, 1);
    self->options = options ? *options : (write_options_t){0};
    self->layout = layout_by_name(self->options.format);
    self->out = out;
    self->terminal = isatty(fileno(out));
    self->buffer = g_string_new("");
    self->extras = record_new();
    self->new_names = g_string_chunk_new(256);
    self->notes = strings_new();
    if (self->layout)
        return g_steal_pointer(&self);
    refuse_format(self->options.format, err);
    return NULL;
}

void writer_destroy(writer_t **self_p)
{
    writer_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    if (self->state)
        self->layout->close(self->state);
    g_string_free(self->buffer, true);
    record_destroy(&self->extras);
    g_string_chunk_free(self->new_names);
    strings_destroy(&self->notes);
    g_free(self);
}

static bool is_taken(const writer_t *self, const item_t *item, span_t name)
{
    /* A table's header is read without its spaces, and a column needs a name. */
    if (!self->layout->json && !(name = span_trim(name)).length)
        return true;
    return span_is_among(name, " id text label " ITEM_INHERITED_KEY " ") ||
           span_is_among(name, self->layout->reserved) ||
           (*item->annotator && span_equal(name, span_of(ITEM_ANNOTATOR_KEY)));
}

static span_t free_name(writer_t *self, span_t name)
{
    g_autoptr(GString) longer = g_string_new_len(name.bytes, (gssize)name.length);
    do
        g_string_prepend(longer, "source_");
    while (record_find(self->extras, span_of_buffer(longer)));
    return span_of(g_string_chunk_insert_const(self->new_names, longer->str));
}

static int gather_extras(writer_t *self, const item_t *item, err_t *err)
{
    record_t *extras = self->extras;
    record_reset(extras, 0);
    if (*item->metadata && json_row_scan(span_of(item->metadata), extras, err) < 0)
        return err_prefix(err, "the metadata of item %s", item->id);
    const field_t *own = record_find(extras, span_of(ITEM_ANNOTATOR_KEY));
    bool repeated = own && span_equal(own->value, span_of(item->annotator)), renamed = false;
    for (field_t *field = extras->fields; field < extras->fields + extras->n; field++)
        if (is_taken(self, item, field->name) && !(repeated && field == own)) {
            field->name = free_name(self, field->name);
            renamed = true;
        }
    self->losses[LOSS_KEY_NAMES] += renamed;
    if (*item->annotator && !repeated)
        record_add(extras, span_of(ITEM_ANNOTATOR_KEY), span_of(item->annotator), FIELD_STRING);
    if (item->inherited)
        record_add(extras, span_of(ITEM_INHERITED_KEY), span_of("true"), FIELD_LITERAL);
    return 0;
}

static void count_bare_losses(writer_t *self, const item_t *item)
{
    self->losses[LOSS_IDS] += *item->id != '\0';
    self->losses[LOSS_METADATA] += *item->metadata != '\0';
    self->losses[LOSS_ANNOTATORS] += *item->annotator != '\0';
    self->losses[LOSS_INHERITED] += item->inherited && self->layout != &layout_lines;
}

int writer_add(writer_t *self, const item_t *given, err_t *err)
{
    const layout_t *layout = self->layout;
    item_t item = item_without_nulls(given);
    if (layout->bare)
        count_bare_losses(self, &item);
    else if (gather_extras(self, &item, err) < 0)
        return -1;
    self->losses[LOSS_EMPTY_ANSWERS] +=
        layout->no_empty_answer && g_str_equal(item.label, LABEL_NONE);
    if (layout->array)
        g_string_append(self->buffer, self->n_items ? ",\n" : "[\n");
    if (layout->add(self, &item, err) < 0)
        return -1;
    if (layout->json && !layout->array)
        g_string_append_c(self->buffer, '\n');
    self->n_items++;
    return writer_drain(self, err);
}

int writer_add_items(writer_t *self, const items_t *items, err_t *err)
{
    self->options.sparse_pairs |= items->sparse_pairs;
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        if (writer_add(self, &item, err) < 0)
            return -1;
    }
    return 0;
}

int writer_finish(writer_t *self, err_t *err)
{
    const layout_t *layout = self->layout;
    if (layout->array)
        g_string_append(self->buffer, self->n_items ? "\n]\n" : "[]\n");
    if ((layout->finish && layout->finish(self, err) < 0) || writer_flush(self, err) < 0)
        return -1;
    for (size_t loss = 0; loss < N_LOSSES; loss++) {
        g_autofree char *note =
            g_strdup_printf("%s %s (%zu of %zu items)", layout->name, loss_sentences[loss],
                            self->losses[loss], self->n_items);
        if (self->losses[loss])
            strings_add(self->notes, note);
    }
    return fflush(self->out) == 0 ? 0 : file_error(err, "write", "the output");
}

const strings_t *writer_notes(const writer_t *self)
{
    return self->notes;
}
