/* cartal suggest. */
#include "sampler/console/calls.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/suggest/chat.h"
#include "sampler/suggest/from_file.h"
#include "sampler/suggest/from_llm.h"

static int from_file(const args_t *args, const transfer_t *transfer, err_t *err)
{
    read_options_t options = read_options(args->options, READ_LABELS);
    bool dry_run = params_flag(args->options, "dry_run");
    json_auto_t *sources = suggest_from_file(transfer, args->operands[1], &options,
                                             params_string(args->options, "source"), dry_run, err);
    if (sources)
        table_print(args->json, dry_run ? "source rows" : "source rows changed items", sources);
    return sources ? 0 : -1;
}

static void print_prompt(const json_t *request)
{
    size_t i;
    const json_t *message;
    json_array_foreach (json_object_get(request, "messages"), i, message) {
        printf("[%s]\n", params_string(message, "role"));
        g_auto(GStrv) lines = g_strsplit(params_string(message, "content"), "\n", -1);
        for (char **line = lines; *line; line++) {
            g_autofree char *shown = terminal_escape(*line);
            puts(shown);
        }
        putchar('\n');
    }
}

static int rehearse(const args_t *args, const transfer_t *transfer, const llm_options_t *options,
                    err_t *err)
{
    json_auto_t *plan = suggest_rehearse_llm(transfer, options, err);
    if (!plan)
        return -1;
    if (!args->json) {
        print_prompt(json_object_get(plan, "request"));
        json_object_del(plan, "request");
    }
    table_print_record(args->json, plan);
    return 0;
}

static int from_llm(const args_t *args, const transfer_t *transfer, err_t *err)
{
    const char *model = params_string(args->options, "model");
    const char *source = params_string(args->options, "source");
    llm_options_t options = {.url = params_string(args->options, "llm"),
                             .model = model,
                             .source = source ? source : model,
                             .key = g_getenv(CHAT_KEY_VARIABLE),
                             .budget = params_int(args->options, "budget"),
                             .parallel = params_int(args->options, "parallel"),
                             .examples = params_int(args->options, "examples")};
    if (params_flag(args->options, "dry_run"))
        return rehearse(args, transfer, &options, err);
    json_auto_t *summary = json_object();
    int status = suggest_from_llm(transfer, &options, summary, err);
    if (json_object_size(summary) > 0)
        table_print_record(args->json, summary);
    return status;
}

static int drop(const args_t *args, err_t *err)
{
    const char *source = params_string(args->options, "source");
    if (!source || params_flag(args->options, "dry_run"))
        return err_set(err, ERR_USAGE, "--drop needs --source, and has no dry run");
    json_t *params = connection_project_params(args, NULL);
    json_object_update_new(params, json_pack("{s:s, s:b}", "source", source, "drop", true));
    return call_print(args, "suggest", params, err);
}

static int run_suggest(const args_t *args, err_t *err)
{
    bool has_file = args->n_operands > 1, asks = params_string(args->options, "llm") != NULL;
    if (has_file + asks + params_flag(args->options, "drop") != 1)
        return err_set(err, ERR_USAGE, "give one of a file, --llm and --drop");
    if (asks != (params_string(args->options, "model") != NULL))
        return err_set(err, ERR_USAGE, "--llm and --model go together");
    if (!has_file && !asks)
        return drop(args, err);
    OWNED(client) *client = connection_open(args, err);
    if (!client)
        return -1;
    remote_t remote = connection_remote(client);
    g_autofree char *project = g_utf8_make_valid(args->operands[0], -1);
    OWNED(strings) *notes = strings_new();
    transfer_t transfer = {
        .remote = &remote, .project = project, .notes = notes, .progress = &terminal_progress};
    int status = has_file ? from_file(args, &transfer, err) : from_llm(args, &transfer, err);
    notes_print(notes);
    return status;
}

static const param_t suggest_options[] = {
    {"source", PARAM_STRING, "NAME",
     "Whose suggestions these are; by default the model or the file"},
    {"drop", PARAM_FLAG, NULL, "Remove the source and all its suggestions"},
    {"llm", PARAM_STRING, "URL",
     "Ask this OpenAI-compatible API, with the key in $" CHAT_KEY_VARIABLE " if it needs one"},
    {"model", PARAM_STRING, "NAME", "The language model to ask there"},
    {"budget", PARAM_INT, "N", "Ask about at most this many texts", "1000", .min = 1, .max = 1e9},
    {"parallel", PARAM_INT, "N", "Requests under way at once", "4", .min = 1, .max = 128},
    {"examples", PARAM_INT, "N", "Labeled texts in each prompt", "5", .max = 20},
    {"dry_run", PARAM_FLAG, NULL,
     "Only check the file, or show the first prompt and the expected size"},
    {0},
};

static const command_t suggest_command = {
    .name = "suggest",
    .operands = "PROJECT [FILE]",
    .summary = "Add a language model's or your own model's labels, for people to check",
    .details = "A file has ids with labels or probabilities, or is an export of Label Studio or "
               "Argilla. Suggestions are never votes. The project's model follows them as far as "
               "people's labels bear them out, and people get the doubtful texts. A run with --llm "
               "goes on where the last one stopped.",
    .example = "cartal suggest reviews guesses.csv --source bert\n"
               "cartal suggest reviews --llm http://localhost:8080/v1 --model qwen --budget 500\n"
               "cartal suggest reviews --source bert --drop",
    .options = {suggest_options, read_params, connection_params},
    .run = run_suggest,
};

const command_group_t suggest_commands = {"Labels from other models",
                                          (const command_t *const[]){&suggest_command, NULL}};
