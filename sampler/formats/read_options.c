#include "sampler/formats/read_options.h"

#include "proto/params.h"

#define FIELD(name) .offset = offsetof(read_options_t, name)

const param_t read_params[] = {
    {"format", PARAM_STRING, "NAME", "The input's format, where its name and content mislead",
     .choices =
         "csv|tsv|xlsx|jsonl|json|lines|fasttext|libsvm|label-studio|doccano|prodigy|argilla",
     FIELD(format)},
    {"text", PARAM_STRING, "COLUMN", "The text column, or several to join: title,abstract",
     FIELD(text)},
    {"label", PARAM_STRING, "COLUMN", "The label column, or '' for none", FIELD(label)},
    {"id", PARAM_STRING, "COLUMN", "The id column, or '' for ids made from the texts", FIELD(id)},
    {"encoding", PARAM_STRING, "NAME", "The input's encoding if not UTF-8, such as windows-1252",
     FIELD(encoding)},
    {"sheet", PARAM_STRING, "NAME", "The sheet of an xlsx file", FIELD(sheet)},
    {"label_separator", PARAM_STRING, "TEXT", "What stands between several labels in one cell",
     FIELD(label_separator)},
    {"missing", PARAM_STRING, "LIST", "Cells that mean no label, instead of " READ_MISSING,
     FIELD(missing)},
    {"no_header", PARAM_FLAG, NULL, "The table has no header; its columns are 1, 2, 3...",
     FIELD(no_header)},
    {"no_quotes", PARAM_FLAG, NULL, "Quotes in a table are ordinary characters", FIELD(no_quotes)},
    {0},
};

read_options_t read_options(const json_t *values, read_mode_t mode)
{
    read_options_t options = {.mode = mode, .task = params_string(values, "task")};
    params_bind(read_params, values, &options);
    return options;
}
