/* A JSON array of rows, read an element at a time; or indented objects one after another. */
#include "sampler/formats/parse/json_row.h"
#include "sampler/formats/parse/parser.h"

typedef enum {
    BARE_OBJECTS,
    BEFORE_ELEMENT,
    AFTER_ELEMENT,
    AFTER_ARRAY,
} place_t;

static bool recognizes(span_t head, const parser_t *parser G_GNUC_UNUSED)
{
    span_t rest = span_trim(head);
    if (!span_starts_with(rest, "["))
        return span_equal(span_trim(span_next_line(&rest)), span_of("{"));
    rest = span_trim(span_between(rest.bytes + 1, span_end(rest)));
    return !rest.length || strchr("{[\"]", *rest.bytes);
}

/* The next byte that is not a space, 0 at the end, or -1. */
static int peek(input_t *input, err_t *err)
{
    int more = 1;
    for (; more > 0; more = input_more(input, err))
        for (; input->next < input->end; input->next++) {
            if (!g_ascii_isspace(*input->next))
                return (unsigned char)*input->next;
            input->line += *input->next == '\n';
        }
    return more;
}

static int open_json(parser_t *parser, err_t *err)
{
    place_t *place = parser->state = g_new(place_t, 1);
    int first = peek(parser->input, err);
    *place = first == '[' ? BEFORE_ELEMENT : BARE_OBJECTS;
    parser->input->next += first == '[';
    return first < 0 ? -1 : 0;
}

static int take_row(input_t *input, record_t *record, err_t *err)
{
    const char *stop;
    size_t lines;
    if (*input->next != '{' && *input->next != '"')
        return input_error(input, input->line, err,
                           "a row must be a JSON object, such as {\"text\": \"...\"}");
    while (!(stop = json_value_end(input->next, input->end, &lines)) && !input->ended)
        if (input_more(input, err) < 0)
            return -1;
    span_t row = span_between(input->next, stop ? stop : input->end);
    record->line = input->line;
    if (json_row_scan(row, record, err) < 0) {
        json_error_t problem = {0};
        json_decref(json_loadb(row.bytes, row.length, JSON_DECODE_ANY, &problem));
        return input_locate(input->source->name, input->line + (size_t)MAX(problem.line - 1, 0),
                            err);
    }
    input->next = span_end(row);
    input->line += lines;
    return 1;
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    input_t *input = parser->input;
    place_t *place = parser->state;
    for (;; input->next++) {
        int byte = peek(input, err);
        if (byte < 0 || (!byte && (*place == BARE_OBJECTS || *place == AFTER_ARRAY)))
            return byte;
        if (*place == BARE_OBJECTS)
            return take_row(input, record, err);
        if (!byte)
            return input_error(input, input->line, err, "the file ends before the array's ']'");
        if (*place == AFTER_ARRAY)
            return input_error(input, input->line, err, "more text follows the array's ']'");
        if (byte == ']') {
            *place = AFTER_ARRAY;
        } else if (*place == BEFORE_ELEMENT) {
            *place = AFTER_ELEMENT;
            return take_row(input, record, err);
        } else if (byte == ',') {
            *place = BEFORE_ELEMENT;
        } else {
            return input_error(input, input->line, err, "a ',' or a ']' must follow each row");
        }
    }
}

static void close_json(parser_t *parser)
{
    g_free(parser->state);
}

const format_t format_json = {
    .name = "json",
    .extensions = " .json ",
    .recognizes = recognizes,
    .open = open_json,
    .next = next,
    .close = close_json,
    .json = true,
};
