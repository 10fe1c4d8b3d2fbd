/* JSON Lines: one object a line. */
#include "sampler/formats/parse/json_row.h"
#include "sampler/formats/parse/parser.h"

static bool recognizes(span_t head, const parser_t *parser)
{
    span_t text = span_trim(head);
    if (!span_starts_with(text, "{") || format_json.recognizes(head, parser))
        return false;
    text = span_trim(span_between(text.bytes + 1, span_end(text)));
    return span_starts_with(text, "\"") || span_starts_with(text, "'") ||
           span_starts_with(text, "}");
}

static int next(parser_t *parser, record_t *record, err_t *err)
{
    span_t line;
    int found = input_line(parser->input, &line, &record->line, err);
    if (found > 0 && json_row_scan(line, record, err) < 0)
        return input_locate(parser->source->name, record->line, err);
    return found;
}

const format_t format_jsonl = {
    .name = "jsonl",
    .extensions = " .jsonl .ndjson .jl ",
    .recognizes = recognizes,
    .next = next,
    .json = true,
};
