#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/formats/file.h"
#include "sampler/studies/reviews/commands/commands.h"
#include "sampler/studies/reviews/moderation/outputs.h"
#include "workers/models/harshness/default_model.h"

static const param_t options[] = {
    {"report", PARAM_STRING, "OUT.html", "Write a page with the flags, by review and by reviewer"},
    {"by", PARAM_STRING, "UNIT", "List these, the worst first, and not sentences in reading order",
     .choices = "sentence|review|reviewer"},
    {"flagged", PARAM_FLAG, NULL, "List only what is flagged"},
    {"pool", PARAM_STRING, "FILE",
     "Write the flagged sentences and the nearest misses as items, for your verdicts"},
    {"model", PARAM_STRING, "MODEL",
     "A model of scores from `cartal train`, in place of the default"},
    {"save_model", PARAM_STRING, "MODEL",
     "Save the default model with what your verdicts taught it"},
    {"encoder", PARAM_STRING, "PATH",
     "Where the model's encoder is, if moved; for the default, one in place of " HARSHNESS_ENCODER},
    {0},
};

/* Opened before the work, so that a wrong path is not found out after it. Each may be NULL. */
typedef struct {
    output_t *report, *pool, *model;
} files_t;

static int open_output(const args_t *args, const char *option, output_t **output, err_t *err)
{
    const char *path = params_string(args->options, option);
    return path && !(*output = output_open(path, err)) ? -1 : 0;
}

static int write_bytes(output_t *output, const void *bytes, size_t size, err_t *err)
{
    fwrite(bytes, 1, size, output_stream(output));
    return output_commit(output, err);
}

static int write_pool(const findings_t *findings, const char *path, output_t *output, err_t *err)
{
    write_options_t settings = {.format = writer_format_of_path(path)};
    OWNED(writer) *writer = writer_open(output_stream(output), &settings, err);
    size_t count;
    if (!writer || findings_write_pool(findings, writer, &count, err) < 0 ||
        writer_finish(writer, err) < 0 || output_commit(output, err) < 0)
        return -1;
    notes_print(writer_notes(writer));
    terminal_note("wrote %zu sentences to %s: label them harsh, poor-practice or regular, and give "
                  "them to --verdicts",
                  count, path);
    return 0;
}

static int write_files(const args_t *args, const findings_t *findings, files_t files, err_t *err)
{
    OWNED(page) *page = files.report ? findings_page(findings) : NULL;
    g_autofree char *html = page ? page_html(page) : NULL;
    g_autoptr(GBytes) model = files.model ? model_pack(findings->judge->trained->model) : NULL;
    if ((html && write_bytes(files.report, html, strlen(html), err) < 0) ||
        (model &&
         write_bytes(files.model, g_bytes_get_data(model, NULL), g_bytes_get_size(model), err) < 0))
        return -1;
    return files.pool ? write_pool(findings, params_string(args->options, "pool"), files.pool, err)
                      : 0;
}

/* Whether every review is a row with one text. */
static bool is_plain_table(const docket_t *docket)
{
    for (size_t i = 0; i < docket->entries->len; i++)
        if (!docket_get(docket, i)->review->row_id ||
            docket_get(docket, i)->review->fields->len > 1)
            return false;
    return true;
}

static const char *columns_for(const findings_t *findings, const char *unit)
{
    if (g_str_equal(unit, "review"))
        return "paper review reviewer sentences flagged worst text";
    if (g_str_equal(unit, "reviewer"))
        return "reviewer reviews flagged_reviews sentences flagged worst text";
    if (findings->docket->one_text)
        return "line flag score class text";
    if (findings->reviewers->len)
        return "paper reviewer field flag score class text";
    return is_plain_table(findings->docket) ? "id flag score class text"
                                            : "review field line flag score class text";
}

/* Beside a file, people get the flagged reviews and not every sentence. */
static void print(const args_t *args, const findings_t *findings, bool wrote_files)
{
    const char *by = params_string(args->options, "by");
    bool brief = wrote_files && !by && !args->json && !findings->docket->one_text;
    bool only_flagged = brief || params_flag(args->options, "flagged");
    const char *unit = brief ? "review" : by ?: "sentence";
    json_auto_t *rows = brief || by ? findings_worst_first(findings, unit, only_flagged)
                                    : json_incref(findings->sentences);
    OWNED(table) *table = table_new(args->json, columns_for(findings, unit));
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row) {
        const json_t *flagged = json_object_get(row, "flagged");
        if (only_flagged && json_is_false(flagged))
            continue;
        if (!args->json)
            json_object_set_new(row, "flag", json_string(json_is_true(flagged) ? "!" : ""));
        table_add(table, json_incref(row));
    }
}

static bool takes_stdout(const args_t *args, const char *option)
{
    return g_strcmp0(params_string(args->options, option), "-") == 0;
}

static int check_options(const args_t *args, err_t *err)
{
    const char *pool = params_string(args->options, "pool");
    if (takes_stdout(args, "save_model"))
        return err_set(err, ERR_USAGE, "a model is not text: give --save-model a file");
    if (takes_stdout(args, "report") && takes_stdout(args, "pool"))
        return err_set(err, ERR_USAGE, "--report and --pool cannot both go to standard output");
    return pool ? writer_check_path(pool, NULL, err) : 0;
}

static int run(const args_t *args, err_t *err)
{
    OWNED(output) *report = NULL, *pool = NULL, *model = NULL;
    if (check_options(args, err) < 0)
        return -1;
    OWNED(docket) *docket = docket_read(args->operands, args->options, &terminal_progress, err);
    if (!docket || open_output(args, "report", &report, err) < 0 ||
        open_output(args, "pool", &pool, err) < 0 ||
        open_output(args, "save_model", &model, err) < 0)
        return -1;
    OWNED(judge) *judge =
        judge_open(params_string(args->options, "model"), args->options, &terminal_progress, err);
    OWNED(findings) *findings = judge ? findings_new(docket, judge, err) : NULL;
    if (!findings || write_files(args, findings, (files_t){report, pool, model}, err) < 0)
        return -1;
    if (!takes_stdout(args, "report") && !takes_stdout(args, "pool"))
        print(args, findings, report || pool);
    if (g_strcmp0(params_string(args->options, "by"), "reviewer") == 0 && !findings->reviewers->len)
        terminal_note("these files do not name their reviewers");
    terminal_note("flagged %zu of %zu sentences", findings->flagged,
                  json_array_size(findings->sentences));
    return 0;
}

const command_t moderate_command = {
    .name = "moderate",
    .operands = "FILE...",
    .summary = "Find the harsh sentences in reviews",
    .details =
        "A FILE is one review as plain text or from Word; a table with a review in each row; "
        "OpenReview, PeerRead, JATS or another corpus format; or a folder of any of these. Every "
        "field of prose is read, unless --text names one. The default model is trained on first "
        "use, from model-written examples and an encoder that is downloaded once. Its scores run "
        "from -1, most harsh, to 1. A flag is a prompt to read, not a verdict.",
    .example = "cartal moderate reviews/ --report report.html\n"
               "cartal moderate reviews.csv --pool flagged.csv\n"
               "cartal moderate reviews.csv --verdicts flagged.csv --by reviewer",
    .options = {options, judge_params, moderate_params, read_params},
    .run = run,
};
