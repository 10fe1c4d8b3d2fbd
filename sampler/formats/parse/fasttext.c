/* fastText: one item a line, where any word that starts with __label__ is a label. */
#include "sampler/formats/parse/fasttext.h"

#include "sampler/formats/label.h"
#include "sampler/formats/parse/parser.h"

static bool recognizes(span_t head, const parser_t *parser G_GNUC_UNUSED)
{
    while (head.length) {
        span_t line = span_next_line(&head), first = span_next_word(&line), last = first;
        for (span_t word; (word = span_next_word(&line)).length;)
            last = word;
        if (span_starts_with(first, FASTTEXT_LABEL) || span_starts_with(last, FASTTEXT_LABEL))
            return true;
    }
    return false;
}

static char *append_word(const char *start, char *end, span_t word)
{
    if (end > start)
        *end++ = ' ';
    return mempcpy(end, word.bytes, word.length);
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    span_t line;
    int found = input_line(parser->input, &line, &record->line, err);
    if (found <= 0)
        return found;
    char *text = record_reset(record, 3 * line.length), *text_end = text;
    char *label = text + line.length, *label_end = label;
    char *comment = label + line.length, *comment_end = NULL;
    for (span_t word; (word = span_next_word(&line)).length;) {
        if (span_starts_with(word, FASTTEXT_LABEL)) {
            if (label_end > label)
                *label_end++ = LABEL_SEPARATOR[0];
            size_t skip = strlen(FASTTEXT_LABEL);
            label_end = mempcpy(label_end, word.bytes + skip, word.length - skip);
        } else if (span_starts_with(word, FASTTEXT_COMMENT)) {
            word = span_between(word.bytes + strlen(FASTTEXT_COMMENT), span_end(word));
            comment_end = append_word(comment, comment_end ? comment_end : comment, word);
        } else if (comment_end) { /* a comment runs to the end of the line */
            comment_end = append_word(comment, comment_end, word);
        } else {
            text_end = append_word(text, text_end, word);
        }
    }
    record_add(record, span_of("text"), span_between(text, text_end), FIELD_STRING);
    record_add(record, span_of("label"), span_between(label, label_end), FIELD_STRING);
    if (comment_end)
        record_add(record, span_of("comment"), span_between(comment, comment_end), FIELD_STRING);
    return 1;
}

const format_t format_fasttext = {
    .name = "fasttext",
    .extensions = " .fasttext .ft ",
    .recognizes = recognizes,
    .next = next,
    .fixed_columns = true,
};
