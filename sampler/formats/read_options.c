#include "sampler/formats/read_options.h"

#include "proto/params.h"

#define FIELD(name) .offset = offsetof(read_options_t, name)

const param_t read_params[] = {
    {"format", PARAM_STRING, "NAME", "The input's format, where its name and content mislead",
     .choices =
         "csv|tsv|xlsx|jsonl|json|ris|lines|fasttext|libsvm|label-studio|doccano|prodigy|argilla",
     FIELD(format)},
    {"text", PARAM_STRING, "COLUMN", "The text column, or several to join: title,abstract",
     FIELD(text)},
    {"label", PARAM_STRING, "COLUMN",
     "The label column, a 0/1 column for each class (a,b,c or a..c), or '' for none", FIELD(label)},
    {"votes", PARAM_STRING, "COLUMNS", "A column of labels for each annotator: ana,ben",
     FIELD(votes)},
    {"id", PARAM_STRING, "COLUMN", "The id column, or '' for ids made from the texts", FIELD(id)},
    {"encoding", PARAM_STRING, "NAME", "The input's encoding if not UTF-8, such as windows-1252",
     FIELD(encoding)},
    {"sheet", PARAM_STRING, "NAME", "The sheet of an xlsx file", FIELD(sheet)},
    {"key", PARAM_STRING, "NAME", "Where a JSON object has its rows, such as train or hits.hits",
     FIELD(key)},
    {"delimiter", PARAM_STRING, "CHAR",
     "What stands between a table's cells, such as '|', tab or space", FIELD(delimiter)},
    {"quote", PARAM_STRING, "CHAR", "What encloses a table's cells, if not the double quote",
     FIELD(quote)},
    {"backslashes", PARAM_FLAG, NULL,
     "A quote inside a quoted cell is written \\\", and not doubled", FIELD(backslashes)},
    {"label_separator", PARAM_STRING, "TEXT", "What stands between several labels in one cell",
     FIELD(label_separator)},
    {"missing", PARAM_STRING, "LIST", "Cells that mean no label, instead of " READ_MISSING,
     FIELD(missing)},
    {"empty", PARAM_STRING, "MEANING", "Whether an empty label says that no class applies",
     .choices = "none|unlabeled", FIELD(empty)},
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
