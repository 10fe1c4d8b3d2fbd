#include "sampler/formats/read/answers.h"

#include "cartography/learn/task.h"
#include "sampler/formats/file_system.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/read/label_cells.h"

struct answers {
    const records_t *records;
    const columns_t *columns;
    label_cells_t *cells;
    bool marks_submitted; /* a table in which a row with an annotation_id is */
    bool has_labels;      /* in the first rows */
    char *file_annotator; /* of rows that name none */
    json_t *votes;        /* the row's list or mapping of them, or NULL */
    void *next_vote;      /* in a mapping */
    GString *name, *vote;
};

void answers_destroy(answers_t **self_p)
{
    answers_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    label_cells_destroy(&self->cells);
    json_decref(self->votes);
    g_string_free(self->name, true);
    g_string_free(self->vote, true);
    g_free(self->file_annotator);
    g_free(self);
}

size_t answers_count(answers_t *self, const row_t *row)
{
    if (self->columns->label_layout != LABELS_BY_ANNOTATOR)
        return 1;
    json_decref(self->votes);
    self->votes =
        row->labels->len == 1 && row->label ? label_cells_parse(self->cells, row->label) : NULL;
    self->next_vote = json_object_iter(self->votes);
    return self->votes ? MAX(1, json_array_size(self->votes) + json_object_size(self->votes))
                       : row->labels->len;
}

/* In a list the annotators have no names, and go by their places. */
static const char *read_listed_vote(answers_t *self, size_t i, answer_t *answer, err_t *err)
{
    const json_t *vote = json_array_get(self->votes, i);
    g_string_printf(self->name, "vote %zu", i + 1);
    if (self->next_vote) {
        g_string_assign(self->name, json_object_iter_key(self->next_vote));
        vote = json_object_iter_value(self->next_vote);
        self->next_vote = json_object_iter_next(self->votes, self->next_vote);
    }
    answer->annotator = span_of_buffer(self->name);
    if (self->name->len > FORMAT_MAX_NAME) {
        err_set(err, ERR_LIMIT, "the annotator's name is longer than the limit of %d bytes",
                FORMAT_MAX_NAME);
        input_locate(self->records->source->name, self->cells->line, err);
        return NULL;
    }
    json_text_append_plain(g_string_truncate(self->vote, 0), vote);
    bool nested = json_is_array(vote) || json_is_object(vote);
    field_t field = {.value = span_of_buffer(self->vote),
                     .kind = nested                 ? FIELD_NESTED
                             : json_is_string(vote) ? FIELD_STRING
                                                    : FIELD_LITERAL};
    return label_cells_read(self->cells, &field, false, err);
}

static bool is_submitted(const answers_t *self)
{
    return self->records->submitted ||
           (self->marks_submitted && record_find(self->records->record, span_of("annotation_id")));
}

int answers_get(answers_t *self, const row_t *row, size_t i, answer_t *answer, err_t *err)
{
    const columns_t *columns = self->columns;
    self->cells->line = self->records->record->line;
    answer->annotator = row->annotator;
    if (!columns->label) {
        answer->label = "";
    } else if (columns->label_layout == LABELS_IN_ONE) {
        answer->label = label_cells_read(self->cells, row->label, is_submitted(self), err);
    } else if (columns->label_layout == LABELS_BY_CLASS) {
        answer->label = label_cells_read_flags(self->cells, row->labels, err);
    } else if (self->votes) {
        answer->label = read_listed_vote(self, i, answer, err);
    } else {
        answer->annotator = ((const column_t *)columns->labels->pdata[i])->name;
        answer->label = row->labels->pdata[i]
                            ? label_cells_read(self->cells, row->labels->pdata[i], false, err)
                            : "";
    }
    if (!answer->label)
        return -1;
    if (!*answer->label &&
        (self->records->submitted || columns->label_layout == LABELS_BY_ANNOTATOR))
        answer->annotator = span_of("");
    if (self->file_annotator && !answer->annotator.length)
        answer->annotator = span_of(self->file_annotator);
    return 0;
}

/* Whether [] is an answer. It is also how many tools and scripts write "not labeled yet". */
static bool empty_is_none(const records_t *records, const label_tally_t *tally)
{
    const read_options_t *options = &records->options;
    bool plain = !records->tool && !records->folder;
    bool has_both = plain && (tally->n_plain || (tally->n_blank && tally->n_lists));
    task_t task = options->task ? task_parse(options->task) : TASK_CLASSIFY;
    bool multilabel = options->task ? task == TASK_MULTILABEL : tally->n_several || has_both;
    if (!multilabel || records_are_doccanos(records))
        return false;
    bool only_labels = options->mode == READ_LABELED || options->mode == READ_LABELS;
    bool minority = tally->n_empty && tally->n_empty <= tally->n_lists + tally->n_plain;
    return !plain || only_labels || minority || (has_both && tally->n_empty);
}

/* Whether more rows could change the habits in a way that matters to those so far. */
static bool is_unsettled(const label_cells_t *cells)
{
    const label_tally_t *tally = &cells->tally;
    return (tally->n_refusals && label_watch_count(cells->watch) == 1) ||
           (tally->n_empty && tally->n_lists && !tally->n_weights);
}

static int find_habits(answers_t *self, records_t *records, columns_t *columns,
                       label_habits_t *habits, err_t *err)
{
    if (records_restart(records, err) < 0)
        return -1;
    OWNED(strings) *unused = strings_new();
    OWNED(row) *row = row_new();
    label_cells_t *cells = self->cells = label_cells_new(records->parser, NULL, unused);
    /* What fails here fails again, with its line, when it is read. */
    err_t failure = {0};
    while (!failure.code && (records->n_read < RECORDS_SAMPLE || is_unsettled(cells)) &&
           records_next(records, &failure) > 0 && row_fill(row, columns, &failure) == 0)
        for (size_t i = 0, n = answers_count(self, row); i < n; i++)
            answers_get(self, row, i, &(answer_t){0}, &(err_t){0});
    const label_tally_t *tally = &cells->tally;
    *habits = (label_habits_t){
        .decimal_comma = tally->decimal_comma,
        .comma_lists = tally->comma_lists,
        .by_position = tally->n_weights && tally->n_weights == tally->n_lists && !tally->n_plain &&
                       tally->weights_vary,
        .binary = label_watch_count(cells->watch) == 1,
    };
    habits->empty_is_none = !habits->by_position && empty_is_none(records, tally);
    self->has_labels = label_watch_count(cells->watch) > 0;
    label_cells_destroy(&self->cells);
    return 0;
}

/* doccano names each file of an export after the annotator, and says it nowhere else. */
static char *doccano_annotator(const records_t *records)
{
    const char *path = records->source->name;
    bool exported = json_object_get(records->shape, "Comments") || records->parser->header;
    if (!records_are_doccanos(records) || !exported || !file_has_extension(path, ".jsonl .csv"))
        return NULL;
    g_autofree char *name = g_filename_display_basename(path);
    *strrchr(name, '.') = '\0';
    bool nobody =
        span_is_among(span_of(name), "all unknown doccano export data labels seed train dev test");
    /* People add a column "Comments" to our batches too. */
    nobody |= g_str_has_prefix(name, "batch");
    return nobody || !*name || strlen(name) > FORMAT_MAX_NAME ? NULL : g_steal_pointer(&name);
}

answers_t *answers_open(records_t *records, columns_t *columns, err_t *err)
{
    OWNED(answers) *self = g_new(answers_t, 1);
    *self = (answers_t){
        .records = records, .columns = columns, .name = g_string_new(""), .vote = g_string_new("")};
    self->marks_submitted = records_are_label_studios_table(records);
    label_habits_t habits = {0};
    if ((columns->label && find_habits(self, records, columns, &habits, err) < 0) ||
        records_restart(records, err) < 0)
        return NULL;
    self->cells = label_cells_new(records->parser, &habits, records->parser->notes);
    /* A file of labels comes with its annotator's name or token. */
    if (records->options.mode != READ_LABELS &&
        (self->file_annotator = doccano_annotator(records)) && self->has_labels)
        notes_add(
            records->notes, records->source->name, 0,
            "its labels are the votes of \"%s\", since doccano names a file after its annotator",
            self->file_annotator);
    return g_steal_pointer(&self);
}

void answers_end(const answers_t *self)
{
    const label_cells_t *cells = self->cells;
    const read_options_t *options = &self->records->options;
    if (!options->label_separator)
        label_watch_note_lists(cells->watch);
    bool multilabel =
        cells->tally.n_several || g_strcmp0(options->task, task_name(TASK_MULTILABEL)) == 0;
    size_t n_empty =
        cells->tally.n_empty + (records_are_doccanos(self->records) ? cells->tally.n_blank : 0);
    if (n_empty && multilabel && !cells->habits.empty_is_none && !options->empty)
        notes_add(cells->notes, self->records->source->name, 0,
                  "rows with no class are taken as not labeled yet (%zu); --empty none takes them "
                  "as the answer that no class applies",
                  n_empty);
}
