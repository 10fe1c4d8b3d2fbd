/* Plain text: one item a line. */
#include "sampler/formats/parse/parser.h"

static bool recognizes(span_t head G_GNUC_UNUSED, const parser_t *parser G_GNUC_UNUSED)
{
    return true;
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    span_t line;
    int found = input_line(parser->input, &line, &record->line, err);
    record_reset(record, 0);
    if (found > 0)
        record_add(record, span_of("text"), line, FIELD_STRING);
    return found;
}

const format_t format_lines = {
    .name = "lines",
    .recognizes = recognizes,
    .next = next,
    .fixed_columns = true,
};
