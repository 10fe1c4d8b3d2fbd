#include "sampler/studies/reviews/commands/learning.h"

#include "cartography/model/folds.h"
#include "sampler/console/confusion.h"
#include "sampler/console/terminal.h"
#include "sampler/formats/file.h"
#include "sampler/studies/reviews/links/answers.h"

const param_t learning_params[] = {
    {"output", PARAM_STRING, "MODEL", "Train on everything, and save the model", .letter = 'o'},
    {"model", PARAM_STRING, "MODEL", "Apply this model"},
    {"folds", PARAM_INT, "K", "Cross-validate, keeping each paper whole", .min = 2, .max = 100},
    {"splits", PARAM_STRING, "FILE",
     "A table of paper_id and split. With --folds or -o, only its train papers are used"},
    {"dev", PARAM_FLAG, NULL, "Test on the split's development part, to try options out"},
    {"test", PARAM_STRINGS, "CORPUS", "Test on this, after training on all the rest"},
    {"seeds", PARAM_INT, "N", "How many runs to take the median of", "5", .min = 1, .max = 100},
    {"encoder", PARAM_STRING, "MODEL", ENCODER_HELP},
    {0},
};

typedef enum {
    PART_NONE,
    PART_TRAIN,
    PART_DEV,
    PART_TEST,
} part_t;

/* Some of the cases, featurized. */
typedef struct {
    examples_t *examples;
    uint32_t *papers; /* as groups */
    strings_t *texts;
} portion_t;

static void portion_destroy(portion_t **self_p)
{
    portion_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    examples_destroy(&self->examples);
    strings_destroy(&self->texts);
    g_free(self->papers);
    g_free(self);
}

typedef struct {
    const learning_t *task;
    const args_t *args;
    const trainer_t *trainer;
    const cases_t *cases;
    const examples_t *examples;
    const part_t *parts; /* of each case; NULL where all are for training */
} session_t;

static portion_t *portion_of(const session_t *self, part_t part, err_t *err)
{
    g_autofree uint32_t *which = g_new(uint32_t, self->cases->n);
    size_t n = 0;
    for (uint32_t i = 0; i < self->cases->n; i++)
        if (!self->parts || self->parts[i] == part)
            which[n++] = i;
    if (!n) {
        err_set(err, ERR_INPUT, "none of these papers is in the %s split",
                (const char *[]){NULL, "train", "dev", "test"}[part]);
        return NULL;
    }
    OWNED(strings) *papers = strings_select(self->cases->papers, which, n);
    portion_t *portion = g_new(portion_t, 1);
    *portion = (portion_t){examples_select(self->examples, which, n), groups_from_keys(papers),
                           strings_select(self->cases->texts, which, n)};
    return portion;
}

static cases_t *gather(const learning_t *task, const args_t *args, bool test, err_t *err)
{
    const json_t *tests = json_object_get(args->options, "test");
    OWNED(cases) *cases = task->start();
    for (size_t i = 0; i < (test ? json_array_size(tests) : args->n_operands); i++) {
        const char *path = test ? json_string_value(json_array_get(tests, i)) : args->operands[i];
        if (task->gather(cases, path, args, test ? args->n_operands + i : i, err) < 0)
            return NULL;
    }
    return g_steal_pointer(&cases);
}

static examples_t *featurize(const trainer_t *trainer, const cases_t *cases, space_t **space,
                             err_t *err)
{
    return cases_examples(cases, trainer->featurizer->encoder, trainer->reads_texts,
                          &terminal_progress, space, err);
}

static part_t *parts_from_file(const cases_t *cases, const char *path, err_t *err)
{
    g_autoptr(GHashTable) splits = paper_splits_read(path, err);
    part_t *parts = splits ? g_new0(part_t, cases->n + 1) : NULL;
    for (size_t i = 0; splits && i < cases->n; i++) {
        const char *name = g_hash_table_lookup(splits, strings_get(cases->papers, i));
        parts[i] = !name                        ? PART_NONE
                   : g_str_equal(name, "train") ? PART_TRAIN
                   : g_str_equal(name, "dev")   ? PART_DEV
                                                : PART_TEST;
    }
    return parts;
}

/* Seven, one and two of ten stratified folds. */
static part_t *parts_at_random(const session_t *self, err_t *err)
{
    static const part_t tenths[] = {PART_TRAIN, PART_TRAIN, PART_TEST, PART_TRAIN, PART_DEV,
                                    PART_TRAIN, PART_TRAIN, PART_TEST, PART_TRAIN, PART_TRAIN};
    g_autofree uint32_t *papers =
        self->task->splits_papers ? NULL : groups_from_keys(self->cases->papers);
    g_autofree uint32_t *folds = folds_assign(self->examples, papers, G_N_ELEMENTS(tenths),
                                              self->trainer->training.seed, err);
    if (!folds) {
        err_set(err, ERR_INPUT, "a split needs at least 10 %s: try --folds 2",
                papers ? "papers" : "different sentences");
        return NULL;
    }
    part_t *parts = g_new(part_t, self->cases->n);
    for (size_t i = 0; i < self->cases->n; i++)
        parts[i] = tenths[folds[i]];
    return parts;
}

static int train(const session_t *self, const portion_t *portion, space_t **space, output_t *output,
                 err_t *err)
{
    OWNED(model) *model = model_new(portion->examples->targets, self->cases->classes);
    model->space = g_steal_pointer(space);
    if (trainer_finish(self->trainer, model, portion->examples, portion->papers, err) < 0)
        return -1;
    g_autoptr(GBytes) file = assistant_pack(self->task->task, model, self->cases->scale);
    fwrite(g_bytes_get_data(file, NULL), 1, g_bytes_get_size(file), output_stream(output));
    if (output_commit(output, err) < 0)
        return -1;
    json_auto_t *record =
        json_pack("{s:s, s:s, s:I, s:I}", "model", params_string(self->args->options, "output"),
                  "task", assistance_name(self->task->task), "items", (json_int_t)portion->texts->n,
                  "papers", (json_int_t)groups_count(portion->papers, portion->texts->n));
    table_print_record(self->args->json, record);
    return 0;
}

/* Cross-validates where `test` is NULL. */
static int evaluate(const session_t *self, const portion_t *training, const portion_t *test,
                    rating_scale_t scale, err_t *err)
{
    const json_t *options = self->args->options;
    test_plan_t plan = {training->examples,
                        training->papers,
                        test ? test->examples : NULL,
                        (uint32_t)params_int(options, "folds"),
                        (uint32_t)params_int(options, "seeds"),
                        &terminal_progress};
    const portion_t *tested = test ?: training;
    size_t n = tested->texts->n, papers = groups_count(tested->papers, n);
    if (!test && papers < plan.folds)
        return err_set(err, ERR_INPUT, "%u folds need as many papers, and there are %zu",
                       plan.folds, papers);
    OWNED(evaluation) *evaluation = evaluation_run(&self->trainer->training, &plan, err);
    if (!evaluation)
        return -1;
    if (params_flag(options, "confusion")) {
        confusion_print(self->args->json, evaluation, self->cases->classes);
        return 0;
    }
    memcpy(evaluation->groups, tested->papers, n * sizeof *tested->papers);
    json_auto_t *rows =
        self->task->measure(evaluation, tested->texts, scale, self->trainer->training.seed);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_update_new(
            json_array_get(rows, i),
            json_pack("{s:I, s:I}", "items", (json_int_t)n, "papers", (json_int_t)papers));
    table_print(self->args->json, self->task->measure_columns, rows);
    terminal_note(
        "tested on %zu items of %zu papers; low and high bound a 95%% interval over the papers", n,
        papers);
    return 0;
}

static int evaluate_elsewhere(const session_t *self, const portion_t *training,
                              const cases_t *cases, space_t **space, err_t *err)
{
    OWNED(examples) *examples = featurize(self->trainer, cases, space, err);
    OWNED(portion) *test =
        examples ? portion_of(&(session_t){.cases = cases, .examples = examples}, PART_TEST, err)
                 : NULL;
    return test ? evaluate(self, training, test, cases->scale, err) : -1;
}

static int learn(session_t *self, const cases_t *test_cases, output_t *output, err_t *err)
{
    const json_t *options = self->args->options;
    const char *splits = params_string(options, "splits");
    bool held_out = !output && !test_cases && !params_int(options, "folds");
    g_autofree part_t *parts = splits ? parts_from_file(self->cases, splits, err) : NULL;
    OWNED(space) *space = NULL;
    OWNED(examples) *examples =
        parts || !splits ? featurize(self->trainer, self->cases, &space, err) : NULL;
    self->examples = examples;
    if (!examples || (held_out && !parts && !(parts = parts_at_random(self, err))))
        return -1;
    self->parts = parts;
    OWNED(portion) *training = portion_of(self, PART_TRAIN, err);
    if (!training)
        return -1;
    if (!targets_vary(training->examples->targets))
        return err_set(err, ERR_INPUT,
                       "every item has the same answer, so there is nothing to learn");
    if (output)
        return train(self, training, &space, output, err);
    if (test_cases)
        return evaluate_elsewhere(self, training, test_cases, &space, err);
    OWNED(portion) *test =
        held_out ? portion_of(self, params_flag(options, "dev") ? PART_DEV : PART_TEST, err) : NULL;
    return held_out && !test ? -1 : evaluate(self, training, test, self->cases->scale, err);
}

static int apply(const learning_t *task, const args_t *args, err_t *err)
{
    OWNED(assistant) *model =
        assistant_open(task->task, params_string(args->options, "model"),
                       params_string(args->options, "encoder"), &terminal_progress, err);
    g_autoptr(GPtrArray) corpora = model ? corpus_open_all(args, err) : NULL;
    if (!corpora)
        return -1;
    OWNED(table) *table = table_new(args->json, task->result_columns);
    for (size_t c = 0; c < corpora->len; c++) {
        const review_corpus_t *corpus = corpora->pdata[c];
        size_t usable = 0;
        for (size_t v = 0; v < corpus->versions->len; v++) {
            const version_t *version = review_corpus_get(corpus, v);
            if (task->task == ASSIST_SKIM ? !version->full_text : !version->reviews->len)
                continue;
            usable++;
            if (task->apply(model, version, args, table, err) < 0)
                return -1;
        }
        if (!usable)
            return err_set(err, ERR_INPUT, "%s holds no %s", args->operands[c],
                           task->task == ASSIST_SKIM ? "paper's full text" : "reviews");
    }
    return 0;
}

static int check_mode(const json_t *options, err_t *err)
{
    static const char *const modes[] = {"model", "output", "test", "folds", "dev"};
    const char *chosen = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (chosen && json_object_get(options, modes[i]))
            return err_set(err, ERR_USAGE, "--%s and --%s do not go together", chosen, modes[i]);
        chosen = json_object_get(options, modes[i]) ? modes[i] : chosen;
    }
    if (params_flag(options, "confusion") &&
        (params_string(options, "model") || params_string(options, "output")))
        return err_set(err, ERR_USAGE, "--confusion is for an evaluation, and not for --%s",
                       chosen);
    if (g_strcmp0(params_string(options, "output"), "-") == 0)
        return err_set(err, ERR_USAGE, "a model is not text: give -o a file");
    return 0;
}

int learning_run(const learning_t *self, const args_t *args, err_t *err)
{
    if (check_mode(args->options, err) < 0)
        return -1;
    if (params_string(args->options, "model"))
        return apply(self, args, err);
    /* The inputs and the output come first, so that a wrong path is not found out after training.
     */
    const char *path = params_string(args->options, "output");
    bool has_test = json_object_get(args->options, "test");
    OWNED(cases) *cases = gather(self, args, false, err);
    OWNED(cases) *test = cases && has_test ? gather(self, args, true, err) : NULL;
    OWNED(output) *output = cases && path ? output_open(path, err) : NULL;
    if (!cases || (has_test && !test) || (path && !output))
        return -1;
    OWNED(trainer) *trainer = trainer_open(args->options, false, &terminal_progress, err);
    if (!trainer)
        return -1;
    training_t *training = &trainer->training;
    training->balanced |= self->balanced && training->method != METHOD_LEARNER;
    if (training->method == METHOD_LINEAR && training->cost == 0)
        training->cost = self->cost;
    return learn(&(session_t){self, args, trainer, cases}, test, output, err);
}
