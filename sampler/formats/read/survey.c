#include "sampler/formats/read/survey.h"

#include "sampler/formats/read/guess.h"

/* Fails with "FILE: PROBLEM. Its columns are: ...". Takes `problem`. */
static int refuse(const columns_t *self, char *problem, err_t *err)
{
    g_autoptr(GString) names = g_string_new("");
    columns_append_names(names, self->all, ", ");
    bool table = self->records->parser->header != NULL;
    err_set(err, ERR_INPUT, "%s: %s; the %s found are: %s", self->records->source->name, problem,
            table ? "columns" : "keys", names->str);
    g_free(problem);
    return -1;
}

static int find_named(const columns_t *self, role_t role, const char *name, column_t **column,
                      err_t *err)
{
    *column = columns_named(self, name);
    if (!*column)
        return refuse(self, g_strdup_printf("--%s %s names no column", role_name(role), name), err);
    return 0;
}

static int find_fittest(const columns_t *self, role_t role, column_t **column, err_t *err)
{
    g_autoptr(GPtrArray) fittest = g_ptr_array_new();
    int best = 1;
    for (size_t i = 0; i < self->all->len; i++) {
        int value = columns_fitness(self, columns_at(self, i), role);
        if (value > best)
            g_ptr_array_set_size(fittest, 0);
        if (value >= best)
            g_ptr_array_add(fittest, columns_at(self, i));
        best = MAX(best, value);
    }
    *column = fittest->len == 1 ? fittest->pdata[0] : NULL;
    bool needed = self->options->mode != (role == ROLE_TEXT ? READ_LABELS : READ_POOL);
    if (fittest->len <= 1 || !needed)
        return 0;
    GString *problem = g_string_new("");
    g_string_printf(problem, "the %s could be ", role_name(role));
    columns_append_names(problem, fittest, " or ");
    g_string_append_printf(problem, "; choose with --%s NAME", role_name(role));
    if (role == ROLE_TEXT) {
        g_string_append(problem, ", or join them with --text '");
        columns_append_names(problem, fittest, ",");
        g_string_append_c(problem, '\'');
    }
    return refuse(self, g_string_free(problem, false), err);
}

static void add_text(columns_t *self, column_t *column)
{
    if (!column || column->role == ROLE_TEXT)
        return;
    column->role = ROLE_TEXT;
    column->part = self->n_texts;
    self->texts[self->n_texts++] = column;
}

static int choose_named_texts(columns_t *self, const char *list, err_t *err)
{
    add_text(self, g_hash_table_lookup(self->by_name, list));
    if (self->n_texts)
        return 0;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    if (g_strv_length(names) > COLUMNS_MAX_JOINED)
        return err_set(err, ERR_USAGE, "--text joins at most %d columns", COLUMNS_MAX_JOINED);
    for (char **name = names; *name; name++) {
        column_t *column;
        if (find_named(self, ROLE_TEXT, g_strstrip(*name), &column, err) < 0)
            return -1;
        add_text(self, column);
    }
    return 0;
}

static void note(const columns_t *self, const char *what, const column_t *column,
                 const char *advice)
{
    notes_add(self->records->notes, self->records->source->name, 0, "%s \"%s\"; %s", what,
              column->name.bytes, advice);
}

static int choose_text(columns_t *self, err_t *err)
{
    column_t *column;
    if (find_fittest(self, ROLE_TEXT, &column, err) < 0)
        return -1;
    bool needed = self->options->mode != READ_LABELS;
    if (column && guess_header_is_an_item(self, column))
        column = NULL;
    else if (!column && needed)
        column = guess_text(self);
    add_text(self, column);
    if (column || !needed)
        return 0;
    bool headed = self->records->parser->header && !self->options->no_header;
    bool lone_object = self->records->parser->format->json && self->records->n_read == 1;
    return refuse(self,
                  g_strconcat("no text column; name it with --text",
                              headed ? ", and add --no-header if the first row is an item" : "",
                              lone_object ? ", or the list of rows with --key" : "",
                              headed && self->all->len == 1
                                  ? ", or --delimiter if this is several columns"
                                  : "",
                              NULL),
                  err);
}

/* Adds the column of that name, or those from FIRST..LAST. */
static bool add_labels(columns_t *self, const char *name, GPtrArray *found)
{
    column_t *first = columns_named(self, name), *last = first;
    const char *dots = strstr(name, "..");
    if (!first && dots) {
        g_autofree char *start = g_strndup(name, (size_t)(dots - name));
        first = columns_named(self, start);
        last = columns_named(self, dots + 2);
    }
    guint from, to;
    if (!g_ptr_array_find(self->all, first, &from) || !g_ptr_array_find(self->all, last, &to) ||
        from > to)
        return false;
    for (size_t i = from; i <= to; i++)
        g_ptr_array_add(found, columns_at(self, i));
    return true;
}

static int choose_named_labels(columns_t *self, const char *option, const char *list, err_t *err)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    bool whole = add_labels(self, list, found);
    for (char **name = names; !whole && *name; name++) {
        if (add_labels(self, g_strstrip(*name), found))
            continue;
        if (self->options->mode == READ_POOL && !found->len)
            return 0;
        return refuse(self, g_strdup_printf("--%s %s names no column", option, *name), err);
    }
    size_t n_flags = 0, n_filled = 0;
    for (size_t i = 0; i < found->len; i++) {
        column_t *column = found->pdata[i];
        if (column->role == ROLE_TEXT)
            return err_set(err, ERR_USAGE, "--text and --%s name the same column", option);
        if (column->role != ROLE_LABEL)
            columns_add_label(self, column);
        n_flags += column->profile.n_flags;
        n_filled += column->profile.n_filled;
    }
    /* A few stray cells are refused by their lines, and must not turn classes into annotators. */
    bool flags = 3 * n_flags >= 2 * n_filled;
    if (self->options->votes || self->labels->len > 1)
        self->label_layout = flags && !self->options->votes ? LABELS_BY_CLASS : LABELS_BY_ANNOTATOR;
    return 0;
}

static int choose_labels(columns_t *self, err_t *err)
{
    const char *named = columns_option(self, ROLE_LABEL), *votes = self->options->votes;
    if (votes && *votes && !self->records->parser->format->fixed_columns)
        return named ? err_set(err, ERR_USAGE, "give either --label or --votes")
                     : choose_named_labels(self, "votes", votes, err);
    if (named)
        return *named ? choose_named_labels(self, "label", named, err) : 0;
    column_t *column;
    if (find_fittest(self, ROLE_LABEL, &column, err) < 0)
        return -1;
    if (column)
        columns_add_label(self, column);
    return 0;
}

static int refuse_no_labels(columns_t *self, err_t *err)
{
    if (!self->n_texts)
        choose_text(self, err);
    g_autofree char *hint = guess_labels(self, false);
    /* A tool's export may have annotations that are not labels. */
    const GPtrArray *left = self->records->noted;
    const char *more = hint ? hint : left->len ? left->pdata[0] : NULL;
    return refuse(
        self,
        g_strconcat("no label column; name it with --label", more ? " (" : NULL, more, ")", NULL),
        err);
}

static int choose(columns_t *self, err_t *err)
{
    for (size_t i = 0; i < self->all->len; i++)
        columns_at(self, i)->role = ROLE_METADATA;
    self->n_texts = 0;
    self->label = NULL;
    g_ptr_array_set_size(self->labels, 0);
    if (!self->all->len && !self->records->n_read)
        return 0;
    const char *text = columns_option(self, ROLE_TEXT), *id = columns_option(self, ROLE_ID);
    read_mode_t mode = self->options->mode;
    column_t *id_column;
    if ((text && choose_named_texts(self, text, err) < 0) || choose_labels(self, err) < 0)
        return -1;
    if (!self->label && (mode == READ_LABELED || mode == READ_LABELS))
        return refuse_no_labels(self, err);
    if ((!self->n_texts && choose_text(self, err) < 0) ||
        (id && *id && find_named(self, ROLE_ID, id, &id_column, err) < 0))
        return -1;
    g_autoptr(GPtrArray) ids = columns_id_candidates(self);
    /* Under --id '', a row of several people's labels is an item by itself. */
    bool is_matrix = id && !*id && self->label_layout == LABELS_BY_ANNOTATOR;
    if (!self->n_texts && !ids->len)
        return is_matrix ? 0 : refuse(self, g_strdup("no id column; name it with --id"), err);
    column_t *voter = columns_voter(self), *item = ids->len ? ids->pdata[0] : self->texts[0];
    self->annotator = voter && profile_repeats(&item->profile) ? voter : NULL;
    return 0;
}

column_t *columns_voter(const columns_t *self)
{
    column_t *best = NULL;
    for (size_t i = 0; self->label && i < self->all->len; i++) {
        column_t *column = columns_at(self, i);
        if (column->role == ROLE_METADATA && column->profile.n_filled &&
            name_rank(column->key, ROLE_ANNOTATOR) >
                (best ? name_rank(best->key, ROLE_ANNOTATOR) : NAME_UNKNOWN))
            best = column;
    }
    return best;
}

static void note_guesses(const columns_t *self)
{
    const read_options_t *options = self->options;
    const column_t *label = self->label;
    if (self->n_texts && !options->text && options->mode != READ_LABELS &&
        guess_text_is_doubtful(self))
        note(self, "the texts are taken from", self->texts[0], "--text names another column");
    if (!label || options->votes)
        return;
    if (self->label_layout == LABELS_BY_CLASS)
        note(self, "each column is taken as a class, such as", label,
             "if they are annotators, use --votes");
    else if (self->label_layout == LABELS_BY_ANNOTATOR)
        note(self, "each column is taken as an annotator's labels, such as", label,
             "a class's column has only 0 and 1");
    else if (!options->label && !label->answer && name_rank(label->key, ROLE_LABEL) < NAME_EXACT)
        note(self, "the labels are taken from", label,
             "--label names another column, or '' for none");
}

static int observe(columns_t *self, records_t *records, size_t n_rows, err_t *err)
{
    int found = 1;
    while (records->n_read < n_rows && (found = records_next(records, err)) > 0)
        for (size_t i = 0; i < records->record->n; i++) {
            column_t *column = columns_find(self, i, err);
            if (!column)
                return -1;
            if (column->profile.n_filled < RECORDS_SAMPLE)
                profile_add(&column->profile, &records->record->fields[i]);
        }
    return found;
}

columns_t *columns_survey(records_t *records, err_t *err)
{
    OWNED(columns) *self = columns_new(records, err);
    int more = self ? observe(self, records, RECORDS_SAMPLE, err) : -1;
    if (more < 0)
        return NULL;
    if (choose(self, err) < 0 &&
        (!more || !records->parser->format->json || observe(self, records, SIZE_MAX, err) < 0 ||
         choose(self, err) < 0))
        return NULL;
    self->chosen = true;
    note_guesses(self);
    return g_steal_pointer(&self);
}
