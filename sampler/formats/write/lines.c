/* Plain lines, and fastText's lines with labels in front. */
#include "sampler/formats/label.h"
#include "sampler/formats/parse/fasttext.h"
#include "sampler/formats/write/layout.h"

static int add_line(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    GString *out = writer->buffer;
    size_t start = out->len;
    span_append(out, span_trim(span_of(item->text)));
    g_strdelimit(out->str + start, "\r\n", ' ');
    writer->losses[LOSS_SPACING] += strcmp(out->str + start, item->text) != 0;
    writer->losses[LOSS_LABELS] += *item->label != '\0';
    g_string_append_c(out, '\n');
    return 0;
}

static int add_fasttext(writer_t *writer, const item_t *item, err_t *err G_GNUC_UNUSED)
{
    static const char spaces[] = " \t\n\v\f\r";
    GString *out = writer->buffer;
    g_auto(GStrv) names = label_split(item->label);
    writer->losses[LOSS_LABEL_SPACES] += strpbrk(item->label, spaces) != NULL;
    for (char **name = names; *name; name++)
        g_string_append_printf(out, FASTTEXT_LABEL "%s ", g_strdelimit(*name, spaces, '_'));
    size_t start = out->len;
    bool escaped = false;
    for (span_t rest = span_trim(span_of(item->text)), word;
         (word = span_next_word(&rest)).length;) {
        bool marked =
            span_starts_with(word, FASTTEXT_LABEL) || span_starts_with(word, FASTTEXT_COMMENT);
        g_string_append(out, out->len > start ? " " : "");
        span_append(g_string_append(out, marked ? "\\" : ""), word);
        escaped |= marked;
    }
    writer->losses[LOSS_LABEL_WORDS] += escaped;
    writer->losses[LOSS_SPACING] += !escaped && strcmp(out->str + start, item->text) != 0;
    g_string_append_c(out, '\n');
    return 0;
}

const layout_t layout_lines = {
    .name = "lines",
    .extensions = " .txt ",
    .media_type = "text/plain; charset=utf-8",
    .add = add_line,
    .bare = true,
};

const layout_t layout_fasttext = {
    .name = "fasttext",
    .extensions = " .fasttext .ft ",
    .media_type = "text/plain; charset=utf-8",
    .add = add_fasttext,
    .no_empty_answer = true,
    .bare = true,
};
