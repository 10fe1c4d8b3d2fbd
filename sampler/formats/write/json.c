/* JSON Lines and JSON arrays: id, text and label, with the metadata beside them. */
#include "sampler/formats/write/json.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/literal.h"

void append_string(writer_t *writer, const char *before, const char *value)
{
    g_string_append(writer->buffer, before);
    json_text_append_string(writer->buffer, span_of(value));
}

void append_classes(writer_t *writer, const char *before, const char *label)
{
    g_auto(GStrv) names = label_split(label);
    g_string_append(writer->buffer, before);
    g_string_append_c(writer->buffer, '[');
    for (char **name = names; *name; name++)
        append_string(writer, name > names ? "," : "", *name);
    g_string_append_c(writer->buffer, ']');
}

void append_label(writer_t *writer, const char *before, const char *label)
{
    double score;
    json_auto_t *like_a_list = *label == '[' ? literal_parse(label) : NULL;
    if (label_has_several(label) || like_a_list) {
        append_classes(writer, before, label);
    } else if (!*label) {
        g_string_append(g_string_append(writer->buffer, before), "null");
    } else if (writer->options.scores && label_score(label, &score)) {
        g_string_append(writer->buffer, before);
        /* As it was written, unless JSON does not allow that, as with ".5" and "+1". */
        json_auto_t *as_written = json_loads(label, JSON_DECODE_ANY, NULL);
        if (as_written)
            g_string_append(writer->buffer, label);
        else
            json_text_append_real(writer->buffer, score);
    } else {
        append_string(writer, before, label);
    }
}

void append_extras(writer_t *writer)
{
    GString *out = writer->buffer;
    for (size_t i = 0; i < writer->extras->n; i++) {
        if (out->str[out->len - 1] != '{')
            g_string_append_c(out, ',');
        json_text_append_string(out, writer->extras->fields[i].name);
        g_string_append_c(out, ':');
        field_append_json(out, &writer->extras->fields[i]);
    }
    g_string_append_c(out, '}');
}

static int add(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    append_string(writer, "{\"id\":", item->id);
    append_string(writer, ",\"text\":", item->text);
    if (writer->options.always_lists && *item->label)
        append_classes(writer, ",\"label\":", item->label);
    else
        append_label(writer, ",\"label\":", item->label);
    append_extras(writer);
    return 0;
}

const layout_t layout_jsonl = {
    .name = "jsonl",
    .extensions = " .jsonl .ndjson .jl ",
    .media_type = "application/x-ndjson",
    .add = add,
    .json = true,
};

const layout_t layout_json = {
    .name = "json",
    .extensions = " .json ",
    .media_type = "application/json",
    .add = add,
    .json = true,
    .array = true,
};
