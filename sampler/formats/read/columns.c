#include "sampler/formats/read/columns.h"

#include "sampler/formats/limits.h"

static const char *const role_names[] = {
    [ROLE_TEXT] = "text", [ROLE_LABEL] = "label", [ROLE_ID] = "id"};

static void free_column(void *pointer)
{
    column_t *column = pointer;
    g_free((char *)column->name.bytes);
    g_free(column->key);
    g_free(column);
}

void columns_destroy(columns_t **self_p)
{
    columns_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->all);
    g_free(self);
}

static column_t *column_at(const columns_t *self, size_t i)
{
    return self->all->pdata[i];
}

static const char *option_for(const columns_t *self, role_t role)
{
    const read_options_t *options = self->options;
    const char *value = role == ROLE_TEXT    ? options->text
                        : role == ROLE_LABEL ? options->label
                                             : options->id;
    bool fixed = self->records->parser->format->fixed_columns;
    return fixed && value && *value ? NULL : value;
}

/* By its name, else by its name in another spelling, else by its number. */
static column_t *column_named(const columns_t *self, const char *name)
{
    column_t *column = g_hash_table_lookup(self->by_name, name);
    if (column || !g_utf8_validate(name, -1, NULL))
        return column;
    g_autofree char *key = name_key(span_of(name));
    for (size_t i = 0; i < self->all->len; i++)
        if (strcmp(column_at(self, i)->key, key) == 0)
            return column_at(self, i);
    guint64 number;
    bool numbered = self->records->parser->header &&
                    g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &number, NULL) &&
                    number <= self->records->parser->header->n;
    return numbered ? g_hash_table_lookup(self->by_name,
                                          strings_get(self->records->parser->header, number - 1))
                    : NULL;
}

static bool holds_words(const column_t *column)
{
    return column->n_worded > 0;
}

/* 0 for a column that cannot have the role. */
static int fitness(const columns_t *self, const column_t *column, role_t role)
{
    name_rank_t rank = name_rank(column->key, role);
    read_mode_t mode = self->options->mode;
    if (column->role != ROLE_METADATA)
        return 0;
    if (role == ROLE_TEXT && rank < NAME_EXACT &&
        (column->answer || (!holds_words(column) && self->records->n_read)))
        return 0;
    if (role == ROLE_LABEL && self->records->tool)
        return column->answer ? 1 + (int)rank : 0;
    /* In a pool, "category" is something to filter on. A batch's "score" is not a label. */
    name_rank_t least = role != ROLE_LABEL  ? NAME_POSSIBLE
                        : mode == READ_POOL ? NAME_EXACT
                        : mode == READ_LABELED && !g_hash_table_contains(self->by_name, "rank")
                            ? NAME_POSSIBLE
                            : NAME_USUAL;
    if (rank < least)
        return 0;
    g_autofree char *twin = g_strconcat(role_names[role], " (2)", NULL);
    return (int)rank + (strcmp(column->name.bytes, role_names[role]) == 0 &&
                        !g_hash_table_contains(self->by_name, twin));
}

static void append_names(GString *out, const GPtrArray *columns, const char *separator)
{
    for (size_t i = 0; i < columns->len && out->len < 600; i++)
        g_string_append_printf(out, "%s%.60s", i ? separator : "",
                               ((column_t *)columns->pdata[i])->name.bytes);
}

/* Fails with "FILE: PROBLEM. Its columns are: ...". Takes `problem`. */
static int refuse(const columns_t *self, char *problem, err_t *err)
{
    g_autoptr(GString) names = g_string_new("");
    append_names(names, self->all, ", ");
    bool table = self->records->parser->header != NULL;
    err_set(err, ERR_INPUT, "%s: %s; the %s found are: %s", self->records->source->name, problem,
            table ? "columns" : "keys", names->str);
    g_free(problem);
    return -1;
}

static int find_named(const columns_t *self, role_t role, const char *name, column_t **column,
                      err_t *err)
{
    *column = column_named(self, name);
    if (!*column)
        return refuse(self, g_strdup_printf("--%s %s names no column", role_names[role], name),
                      err);
    return 0;
}

static int find_fittest(const columns_t *self, role_t role, column_t **column, err_t *err)
{
    g_autoptr(GPtrArray) fittest = g_ptr_array_new();
    int best = 1;
    for (size_t i = 0; i < self->all->len; i++) {
        int value = fitness(self, column_at(self, i), role);
        if (value > best)
            g_ptr_array_set_size(fittest, 0);
        if (value >= best)
            g_ptr_array_add(fittest, column_at(self, i));
        best = MAX(best, value);
    }
    *column = fittest->len == 1 ? fittest->pdata[0] : NULL;
    bool needed = self->options->mode != (role == ROLE_TEXT ? READ_LABELS : READ_POOL);
    if (fittest->len <= 1 || !needed)
        return 0;
    GString *problem = g_string_new("");
    g_string_printf(problem, "the %s could be ", role_names[role]);
    append_names(problem, fittest, " or ");
    g_string_append_printf(problem, "; choose with --%s NAME", role_names[role]);
    if (role == ROLE_TEXT) {
        g_string_append(problem, ", or join them with --text '");
        append_names(problem, fittest, ",");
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

/* Only where the names are known to be names: a first row of data must not pass for a header. */
static column_t *only_worded_column(const columns_t *self)
{
    column_t *only = NULL;
    bool named = self->label || self->options->no_header || !self->records->parser->header;
    for (size_t i = 0; i < self->all->len; i++) {
        column_t *column = column_at(self, i);
        bool is_id =
            name_rank(column->key, ROLE_ID) || name_is_listed(column->key, self->options->id);
        named |= is_id;
        if (column->role != ROLE_METADATA || column->answer || is_id || !holds_words(column) ||
            name_rank(column->key, ROLE_LABEL))
            continue;
        if (only)
            return NULL;
        only = column;
    }
    return named ? only : NULL;
}

static int choose_text(columns_t *self, err_t *err)
{
    column_t *column;
    if (find_fittest(self, ROLE_TEXT, &column, err) < 0)
        return -1;
    bool needed = self->options->mode != READ_LABELS;
    add_text(self, column || !needed ? column : only_worded_column(self));
    if (self->n_texts || !needed)
        return 0;
    return refuse(self,
                  g_strconcat("no text column; name it with --text",
                              self->records->parser->header && !self->options->no_header
                                  ? ", and add --no-header if the first row is an item"
                                  : "",
                              NULL),
                  err);
}

static int choose_label(columns_t *self, err_t *err)
{
    const char *name = option_for(self, ROLE_LABEL);
    read_mode_t mode = self->options->mode;
    if (name && *name && mode == READ_POOL)
        self->label = column_named(self, name);
    else if (name ? *name && find_named(self, ROLE_LABEL, name, &self->label, err) < 0
                  : find_fittest(self, ROLE_LABEL, &self->label, err) < 0)
        return -1;
    if (self->label && self->label->role == ROLE_TEXT)
        return err_set(err, ERR_USAGE, "--text and --label name the same column");
    if (self->label)
        self->label->role = ROLE_LABEL;
    else if (mode == READ_LABELED || mode == READ_LABELS)
        return refuse(self, g_strdup("no label column; name it with --label"), err);
    return 0;
}

static int choose(columns_t *self, err_t *err)
{
    for (size_t i = 0; i < self->all->len; i++)
        column_at(self, i)->role = ROLE_METADATA;
    self->n_texts = 0;
    self->label = NULL;
    if (!self->all->len && !self->records->n_read)
        return 0;
    const char *text = option_for(self, ROLE_TEXT), *id = option_for(self, ROLE_ID);
    column_t *id_column;
    if ((text && choose_named_texts(self, text, err) < 0) || choose_label(self, err) < 0 ||
        (!self->n_texts && choose_text(self, err) < 0) ||
        (id && *id && find_named(self, ROLE_ID, id, &id_column, err) < 0))
        return -1;
    g_autoptr(GPtrArray) ids = columns_id_candidates(self);
    if (!self->n_texts && !ids->len)
        return refuse(self, g_strdup("no id column; name it with --id"), err);
    return 0;
}

GPtrArray *columns_id_candidates(const columns_t *self)
{
    GPtrArray *candidates = g_ptr_array_new();
    const char *name = option_for(self, ROLE_ID);
    if (name && *name && column_named(self, name))
        g_ptr_array_add(candidates, column_named(self, name));
    for (int wanted = NAME_EXACT + 1; !name && wanted > NAME_UNKNOWN; wanted--)
        for (size_t i = 0; i < self->all->len; i++)
            if (name_rank(column_at(self, i)->key, ROLE_ID) &&
                fitness(self, column_at(self, i), ROLE_ID) == wanted)
                g_ptr_array_add(candidates, column_at(self, i));
    return candidates;
}

/* In JSON the first label may come long after the sample. */
static void adopt_late_label(columns_t *self, column_t *column)
{
    if (!self->chosen || self->label || column->role != ROLE_METADATA)
        return;
    const char *name = option_for(self, ROLE_LABEL);
    if (name ? name_is_listed(column->key, name) : fitness(self, column, ROLE_LABEL) > 0) {
        column->role = ROLE_LABEL;
        self->label = column;
    }
}

static column_t *add_column(columns_t *self, span_t name, err_t *err)
{
    if (name.length > FORMAT_MAX_NAME || self->all->len == FORMAT_MAX_COLUMNS) {
        err_set(err, ERR_LIMIT, "past the limit of %d columns, with names of up to %d bytes",
                FORMAT_MAX_COLUMNS, FORMAT_MAX_NAME);
        input_locate(self->records->source->name, MAX(self->records->record->line, 1), err);
        return NULL;
    }
    column_t *column = g_new(column_t, 1);
    *column = (column_t){.name = {span_copy(name), name.length}, .key = name_key(name)};
    g_ptr_array_add(self->all, column);
    g_hash_table_insert(self->by_name, (char *)column->name.bytes, column);
    return column;
}

column_t *columns_find_slowly(columns_t *self, const field_t *field, err_t *err)
{
    g_autofree char *name = span_copy(field->name);
    column_t *column = g_hash_table_lookup(self->by_name, name);
    if (column && column->answer >= field->answer)
        return column;
    if (!column && !(column = add_column(self, field->name, err)))
        return NULL;
    column->answer = field->answer;
    adopt_late_label(self, column);
    return column;
}

static int observe(columns_t *self, records_t *records, size_t n_rows, err_t *err)
{
    int found = 1;
    while (records->n_read < n_rows && (found = records_next(records, err)) > 0)
        for (size_t i = 0; i < records->record->n; i++) {
            const field_t *field = &records->record->fields[i];
            column_t *column = columns_find(self, i, err);
            if (!column)
                return -1;
            column->n_worded += (field->kind == FIELD_CELL || field->kind == FIELD_STRING) &&
                                !span_is_blank(field->value) && !span_is_number(field->value);
        }
    return found;
}

columns_t *columns_survey(records_t *records, const read_options_t *options, err_t *err)
{
    OWNED(columns) *self = g_new(columns_t, 1);
    *self = (columns_t){.records = records, .options = options};
    self->all = g_ptr_array_new_with_free_func(free_column);
    self->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const strings_t *header = records->parser->header;
    for (size_t i = 0; header && i < header->n; i++) {
        const char *name = strings_get(header, i);
        if (*name && !g_hash_table_contains(self->by_name, name) &&
            !add_column(self, span_of(name), err))
            return NULL;
    }
    int more = observe(self, records, RECORDS_SAMPLE, err);
    if (more < 0)
        return NULL;
    if (choose(self, err) < 0 &&
        (!more || !records->parser->format->json || observe(self, records, SIZE_MAX, err) < 0 ||
         choose(self, err) < 0))
        return NULL;
    self->chosen = true;
    return g_steal_pointer(&self);
}
