#include "sampler/cli/lab/commands.h"
#include "sampler/console/connection.h"
#include "sampler/console/notes.h"
#include "sampler/console/table.h"
#include "sampler/formats/file.h"
#include "sampler/formats/write/writer.h"
#include "sampler/local/map/atlas_project.h"
#include "sampler/local/skipped_files.h"
#include "sampler/report/barren.h"
#include "workers/models/learners.h"

enum {
    IDS_PER_CALL = 1000
};

static const param_t map_options[] = {
    {"labeled", PARAM_STRING, "FILE", "Map these items; with --dynamics, take the texts from them"},
    {"skipped", PARAM_STRINGS, "FILE",
     "With --labeled: items that people passed over, to see of which kinds they are"},
    {"dynamics", PARAM_STRING, "DIR",
     "Map another model's training_dynamics folder or metrics file, in the layout of "
     "allenai/cartography"},
    {"round", PARAM_INT, "N", "Show the map that this round of the project kept", .min = 1,
     .max = 1e9},
    {"errors", PARAM_FLAG, NULL, "List only the likely label errors, the most doubtful first"},
    {"region", PARAM_STRING, "REGION", "List only this region", .choices = "easy|ambiguous|hard"},
    {"count", PARAM_INT, "N", "List at most this many", .min = 1, .max = 1e9, .letter = 'n'},
    {"output", PARAM_STRING, "FILE", "Also write the listed items to a file, such as hard.csv",
     .letter = 'o'},
    {"second_opinion", PARAM_FLAG, NULL, "Serve the project's listed items to one more annotator"},
    {"plot", PARAM_STRING, "FILE", "Write the map as SVG"},
    {"report", PARAM_STRING, "OUT.html", "Write the map and the likely errors as HTML"},
    {"write_dynamics", PARAM_STRING, "DIR",
     "Write the dynamics and metrics for allenai/cartography"},

    {"task", PARAM_STRING, "TASK", "What a file's labels are, where they do not show it",
     .choices = TASK_CHOICES},
    {"learner", PARAM_STRING, "NAME", LEARNER_HELP},
    {"vectors", PARAM_STRING, "FILE", "A .npy file with a row for each item of --labeled"},
    {0},
};

static int check_call(const args_t *args, err_t *err)
{
    const json_t *options = args->options;
    bool from_files = params_string(options, "labeled") || params_string(options, "dynamics");
    bool queues = params_flag(options, "second_opinion");
    if (from_files == (args->n_operands == 1))
        return err_set(err, ERR_USAGE, "map either a PROJECT, or --labeled FILE or --dynamics DIR");
    if (from_files && (queues || params_int(options, "round")))
        return err_set(err, ERR_USAGE, "--round and --second-opinion need a project");
    if (!from_files && (params_string(options, "vectors") || params_string(options, "task")))
        return err_set(err, ERR_USAGE, "--vectors and --task go with --labeled");
    if (json_object_get(options, "skipped") && (!from_files || params_string(options, "dynamics")))
        return err_set(err, ERR_USAGE, "--skipped goes with --labeled alone");
    if (queues && !params_flag(options, "errors") && !params_string(options, "region"))
        return err_set(err, ERR_USAGE,
                       "--second-opinion needs --errors or --region to say of what");
    return 0;
}

static atlas_t *open_project(const args_t *args, err_t *err)
{
    OWNED(client) *client = connection_open(args, err);
    remote_t remote = connection_remote(client);
    return client ? atlas_of_project(&remote, args->operands[0], args->options, &terminal_progress,
                                     err)
                  : NULL;
}

static atlas_t *open_atlas(const args_t *args, err_t *err)
{
    const json_t *options = args->options;
    const char *labeled = params_string(options, "labeled");
    const char *dynamics = params_string(options, "dynamics");
    if (args->n_operands)
        return open_project(args, err);
    OWNED(gold) *gold = NULL;
    if (labeled && !(gold = gold_read(labeled, json_object_get(options, "vectors"), options,
                                      &terminal_progress, err)))
        return NULL;
    if (!dynamics) {
        OWNED(items) *skipped = skipped_files_read(json_object_get(options, "skipped"), options,
                                                   &terminal_progress, err);
        return skipped ? atlas_learn(gold, skipped, params_string(options, "task"), options,
                                     &terminal_progress, err)
                       : NULL;
    }
    OWNED(atlas) *atlas = atlas_read_dynamics(dynamics, options, &terminal_progress, err);
    if (!atlas || (gold && atlas_join_items(atlas, gold->items, labeled, err) < 0))
        return NULL;
    return g_steal_pointer(&atlas);
}

static GArray *choose_listed(const atlas_t *atlas, const json_t *options)
{
    size_t n = atlas->map->n, most = (size_t)params_int(options, "count");
    g_autofree uint32_t *errors = params_flag(options, "errors") ? atlas_errors(atlas, &n) : NULL;
    const char *region = params_string(options, "region");
    GArray *listed = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t k = 0; k < n && (!most || listed->len < most); k++) {
        size_t i = errors ? errors[k] : k;
        if (!region || g_str_equal(region, region_name(atlas->map->points[i].region)))
            g_array_append_val(listed, i);
    }
    return listed;
}

static int write_listed(const atlas_t *atlas, const GArray *listed, const char *path, err_t *err)
{
    write_options_t options = {writer_format_of_path(path),
                               atlas->targets && atlas->targets->task == TASK_REGRESS,
                               .sparse_pairs = atlas->items->sparse_pairs};
    OWNED(output) *output = output_open(path, err);
    OWNED(writer) *writer = output ? writer_open(output_stream(output), &options, err) : NULL;
    if (!writer)
        return -1;
    for (size_t k = 0; k < listed->len; k++) {
        item_t item = items_get(atlas->items, g_array_index(listed, size_t, k));
        if (writer_add(writer, &item, err) < 0)
            return -1;
    }
    if (writer_finish(writer, err) < 0)
        return -1;
    notes_print(writer_notes(writer));
    return output_commit(output, err);
}

static int queue_listed(const args_t *args, const atlas_t *atlas, const GArray *listed, err_t *err)
{
    int64_t queued = 0;
    for (size_t first = 0; first < listed->len; first += IDS_PER_CALL) {
        json_t *params = connection_project_params(args, NULL), *ids = json_array();
        for (size_t k = first; k < MIN(listed->len, first + IDS_PER_CALL); k++)
            json_array_append_new(
                ids, json_string(strings_get(atlas->items->ids, g_array_index(listed, size_t, k))));
        json_object_set_new(params, "ids", ids);
        json_auto_t *result = connection_call(args, "second_opinion", params, err);
        if (!result)
            return -1;
        queued += params_int(result, "queued");
    }
    terminal_note("queued for a second opinion: %" G_GINT64_FORMAT, queued);
    return 0;
}

static void print_listed(const args_t *args, const atlas_t *atlas, const GArray *listed)
{
    bool errors = params_flag(args->options, "errors");
    OWNED(table) *table =
        table_new(args->json, errors ? "id label suggested doubt aum text"
                                     : "id label confidence variability correctness region text");
    for (size_t k = 0; k < listed->len; k++)
        table_add(table, atlas_row(atlas, g_array_index(listed, size_t, k)));
}

static int write_files(const atlas_t *atlas, const json_t *options, err_t *err)
{
    static const struct {
        const char *option;
        int (*write)(const atlas_t *self, const char *path, err_t *err);
    } files[] = {{"write_dynamics", atlas_write_dynamics},
                 {"plot", atlas_write_plot},
                 {"report", atlas_write_report}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *path = params_string(options, files[i].option);
        if (path && files[i].write(atlas, path, err) < 0)
            return -1;
    }
    return 0;
}

static int run_map(const args_t *args, err_t *err)
{
    OWNED(atlas) *atlas = check_call(args, err) == 0 ? open_atlas(args, err) : NULL;
    if (!atlas || write_files(atlas, args->options, err) < 0)
        return -1;
    g_autoptr(GArray) listed = choose_listed(atlas, args->options);
    const char *output = params_string(args->options, "output");
    if (output && write_listed(atlas, listed, output, err) < 0)
        return -1;
    if (g_strcmp0(output, "-") != 0 && g_strcmp0(params_string(args->options, "plot"), "-") != 0)
        print_listed(args, atlas, listed);
    json_auto_t *counts = atlas_counts(atlas);
    terminal_note("%zu items: %zu easy, %zu ambiguous, %zu hard; likely label errors: %zu",
                  atlas->map->n, (size_t)params_int(counts, "easy"),
                  (size_t)params_int(counts, "ambiguous"), (size_t)params_int(counts, "hard"),
                  (size_t)params_int(counts, "likely errors"));
    barren_note(atlas->barren, &terminal_progress);
    return params_flag(args->options, "second_opinion") ? queue_listed(args, atlas, listed, err)
                                                        : 0;
}

const command_t map_command = {
    .name = "map",
    .operands = "[PROJECT]",
    .summary = "See which items are easy, ambiguous or hard, and which labels look wrong",
    .details =
        "Trains a model on a project's labels or a file's, and watches each item through the "
        "epochs. Plots always show all items; --errors, --region and -n narrow the list.",
    .example = "cartal map reviews --plot map.svg\n"
               "cartal map --labeled train.csv --errors -n 20",
    .options = {map_options, atlas_params, region_params, feature_options, read_params,
                connection_params},
    .run = run_map,
};
