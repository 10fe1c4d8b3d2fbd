/* RIS, for reference managers. The classes are keywords, and metadata that has a tag keeps it. */
#include "sampler/formats/parse/ris.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"
#include "sampler/formats/write/layout.h"

/* Returns whether the value's spacing had to change. */
static bool append_tag(GString *out, span_t tag, const char *prefix, span_t value)
{
    span_t trimmed = span_trim(value);
    span_append(out, tag);
    g_string_append(g_string_append(out, "  - "), prefix);
    size_t start = out->len;
    span_append(out, trimmed);
    bool changed = trimmed.length != value.length || strpbrk(out->str + start, "\r\n");
    g_strdelimit(out->str + start, "\r\n", ' ');
    g_string_append(out, "\r\n");
    return changed;
}

static void append_field(GString *out, span_t tag, const field_t *field)
{
    json_auto_t *value = field_to_json(field);
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        json_text_append_plain(g_string_truncate(text, 0),
                               json_is_array(value) ? json_array_get(value, i) : value);
        if (text->len)
            append_tag(out, tag, "", span_of_buffer(text));
    }
}

/* A text that was read from RIS is its title, a space and its abstract. Returns as append_tag. */
static bool append_text(writer_t *writer, span_t text, const field_t **title_used)
{
    const field_t *title = record_find(writer->extras, span_of("title"));
    size_t n = title ? title->value.length : 0;
    bool starts = n && n <= text.length && memcmp(text.bytes, title->value.bytes, n) == 0 &&
                  (n == text.length || text.bytes[n] == ' ');
    *title_used = starts ? title : NULL;
    if (!starts)
        return append_tag(writer->buffer, span_of("TI"), "", text);
    bool changed = append_tag(writer->buffer, span_of("TI"), "", title->value);
    if (n < text.length)
        changed |= append_tag(writer->buffer, span_of("AB"), "",
                              span_between(text.bytes + n + 1, span_end(text)));
    return changed;
}

static int add(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    GString *out = writer->buffer;
    const record_t *extras = writer->extras;
    const field_t *type = record_find(extras, span_of("type")), *title;
    type = type && type->value.length && type->value.length <= 7 &&
                   g_ascii_isupper(span_end(type->value)[-1])
               ? type
               : NULL;
    append_tag(out, span_of("TY"), "", type ? type->value : span_of("GEN"));
    bool respaced = append_tag(out, span_of("ID"), "", span_of(item->id));
    respaced |= append_text(writer, span_of(item->text), &title);
    bool lost = false;
    for (const field_t *field = extras->fields; field < extras->fields + extras->n; field++) {
        span_t tag = ris_tag(field->name);
        if (tag.length && !span_is_among(tag, "TY ID TI AB"))
            append_field(out, tag, field);
        else
            lost |= field != type && field != title;
    }
    g_auto(GStrv) names = label_split(item->label);
    for (char **name = names; *name; name++)
        respaced |= append_tag(out, span_of("KW"), RIS_LABEL, span_of(*name));
    g_string_append(out, "ER  - \r\n\r\n");
    writer->losses[LOSS_SPACING] += respaced;
    writer->losses[LOSS_UNTAGGED] += lost;
    return 0;
}

const layout_t layout_ris = {
    .name = "ris",
    .extensions = " .ris ",
    .media_type = "application/x-research-info-systems",
    .add = add,
    .no_empty_answer = true,
};
