#include "sampler/formats/parse/libsvm.h"

#include "sampler/formats/label.h"
#include "sampler/formats/parse/parser.h"

#include <float.h>
#include <math.h>

static bool parse_pair(span_t word, int64_t *index)
{
    char pair[128], *colon;
    if (word.length >= sizeof pair || !g_ascii_isdigit(*word.bytes))
        return false;
    *(char *)mempcpy(pair, word.bytes, word.length) = '\0';
    *index = g_ascii_strtoll(pair, &colon, 10);
    double value;
    return *colon == ':' && *index <= INT32_MAX && label_score(colon + 1, &value) &&
           fabs(value) <= FLT_MAX;
}

int libsvm_check_pairs(span_t pairs, err_t *err)
{
    int64_t last = -1, index;
    for (span_t word; (word = span_next_word(&pairs)).length; last = index) {
        int shown = (int)MIN(word.length, 40);
        if (!parse_pair(word, &index))
            return err_set(err, ERR_INPUT, "\"%.*s\" is not INDEX:NUMBER", shown, word.bytes);
        if (index <= last)
            return err_set(err, ERR_INPUT, "indices must rise, but \"%.*s\" follows index %ld",
                           shown, word.bytes, (long)last);
    }
    return 0;
}

static bool is_label(span_t word)
{
    for (const char *comma; (comma = memchr(word.bytes, ',', word.length));) {
        if (!span_is_number(span_between(word.bytes, comma)))
            return false;
        word = span_between(comma + 1, span_end(word));
    }
    return span_is_number(word);
}

typedef struct {
    span_t label, query, pairs, comment;
} parts_t;

static parts_t split(span_t line)
{
    span_t none = span_of("");
    parts_t parts = {none, none, line, none};
    const char *hash = memchr(line.bytes, '#', line.length);
    if (hash) {
        parts.comment = span_trim(span_between(hash + 1, span_end(line)));
        parts.pairs = span_between(line.bytes, hash);
    }
    span_t rest = parts.pairs, word = span_next_word(&rest);
    if (is_label(word)) {
        parts.label = word;
        parts.pairs = rest;
        word = span_next_word(&rest);
    }
    if (span_starts_with(word, "qid:")) {
        parts.query = span_between(word.bytes + strlen("qid:"), span_end(word));
        parts.pairs = rest;
    }
    parts.pairs = span_trim(parts.pairs);
    return parts;
}

static bool recognizes(span_t head, const parser_t *parser G_GNUC_UNUSED)
{
    err_t unused;
    bool seen = false;
    for (int i = 0; i < 5 && head.length; i++) {
        parts_t parts = split(span_next_line(&head));
        if (!head.length && seen)
            break; /* the last line may be cut short */
        if (libsvm_check_pairs(parts.pairs, &unused) < 0)
            return false;
        seen |= parts.label.length && parts.pairs.length;
    }
    return seen;
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    parts_t parts;
    span_t line;
    do {
        int found = input_line(parser->input, &line, &record->line, err);
        if (found <= 0)
            return found;
        parts = split(line);
    } while (!parts.label.length && !parts.pairs.length);
    if (libsvm_check_pairs(parts.pairs, err) < 0)
        return input_locate(parser->source->name, record->line, err);
    char *label = record_reset(record, parts.label.length);
    for (size_t i = 0; i < parts.label.length; i++)
        label[i] = parts.label.bytes[i] == ',' ? LABEL_SEPARATOR[0] : parts.label.bytes[i];
    /* A row of zeros is a row, and an item's text cannot be empty. */
    record_add(record, span_of("text"), parts.pairs.length ? parts.pairs : span_of("1:0"),
               FIELD_STRING);
    record_add(record, span_of("label"), (span_t){label, parts.label.length}, FIELD_STRING);
    if (parts.query.length)
        record_add(record, span_of("qid"), parts.query, FIELD_STRING);
    if (parts.comment.length)
        record_add(record, span_of("comment"), parts.comment, FIELD_STRING);
    return 1;
}

const format_t format_libsvm = {
    .name = "libsvm",
    .extensions = " .libsvm .svm .svmlight ",
    .recognizes = recognizes,
    .next = next,
    .fixed_columns = true,
    .sparse_pairs = true,
};
