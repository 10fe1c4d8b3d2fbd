#include "workers/models/moderate.h"

#include "cartography/text/sentences.h"
#include "sampler/console/command.h"
#include "sampler/console/model_file.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/formats/file.h"

static const param_t options[] = {
    {"model", PARAM_STRING, "MODEL", "A model of scores, from `cartal train`", .required = true},
    {"flagged", PARAM_FLAG, NULL, "Show only the flagged sentences"},
    {0},
};

typedef struct {
    const args_t *args;
    const trained_t *trained;
    table_t *table;
    size_t sentences, flagged;
} moderator_t;

/* `id` is NULL for a file that is one review. */
static int show_review(moderator_t *self, const char *id, const char *review, err_t *err)
{
    json_auto_t *rows = moderate_review(self->trained, review, self->args->options, err);
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row) {
        bool flagged = params_flag(row, "flagged");
        self->sentences++;
        self->flagged += flagged;
        if (id)
            json_object_set_new(row, "id", json_string(id));
        if (!self->args->json)
            json_object_set_new(row, "flag", json_string(flagged ? "!" : ""));
        if (flagged || !params_flag(self->args->options, "flagged"))
            table_add(self->table, json_incref(row));
    }
    return rows ? 0 : -1;
}

static int show_prose(moderator_t *self, const char *path, err_t *err)
{
    g_autofree char *review = file_read_text(path, params_string(self->args->options, "encoding"),
                                             SENTENCES_MAX_BYTES, err);
    return review ? show_review(self, NULL, review, err) : -1;
}

static int show_items(moderator_t *self, const char *path, err_t *err)
{
    OWNED(items) *items = items_read_noting(path, self->args->options, READ_POOL, err);
    for (size_t i = 0; items && i < items->n; i++)
        if (show_review(self, strings_get(items->ids, i), strings_get(items->texts, i), err) < 0)
            return -1;
    return items ? 0 : -1;
}

static bool holds_items(const char *path, const json_t *values)
{
    return params_string(values, "format") || params_string(values, "text") ||
           g_regex_match_simple("\\.(jsonl?|ndjson|[ct]sv|xlsx)(\\.gz)?$", path, G_REGEX_CASELESS,
                                0);
}

static int run(const args_t *args, err_t *err)
{
    const char *path = args->operands[0];
    OWNED(trained) *trained =
        model_file_open(params_string(args->options, "model"), args->options, err);
    if (!trained)
        return -1;
    bool items = holds_items(path, args->options);
    moderator_t self = {
        args, trained,
        table_new(args->json, items ? "id flag score class text" : "line flag score class text")};
    int status = items ? show_items(&self, path, err) : show_prose(&self, path, err);
    table_destroy(&self.table);
    if (status == 0)
        terminal_note("flagged %zu of %zu sentences", self.flagged, self.sentences);
    return status;
}

const command_t moderate_command = {
    .name = "moderate",
    .operands = "FILE",
    .summary = "Score each sentence of a review and flag the harsh ones",
    .details =
        "FILE is one review as plain text, or a CSV, TSV, JSON or Excel file with a review in "
        "each row. On a scale from -1 to 1, a sentence is harsh below -0.2, poor-practice up "
        "to 0.3, and regular above. For a model of another scale, such as 1 to 5, these "
        "bounds keep their places in its range.",
    .example = "cartal moderate --model harshness.model review.txt",
    .options = {options, moderate_params, model_file_options, read_params},
    .run = run,
};
