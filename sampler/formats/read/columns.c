#include "sampler/formats/read/columns.h"

#include "sampler/formats/limits.h"

enum {
    MAX_PROFILED = 256 /* columns whose different values are counted */
};

static void free_column(void *pointer)
{
    column_t *column = pointer;
    g_free((char *)column->name.bytes);
    g_free(column->key);
    g_clear_pointer(&column->profile.values, g_hash_table_unref);
    g_free(column);
}

void columns_destroy(columns_t **self_p)
{
    columns_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->labels);
    g_ptr_array_unref(self->all);
    g_free(self);
}

const char *columns_option(const columns_t *self, role_t role)
{
    const read_options_t *options = self->options;
    const char *value = role == ROLE_TEXT    ? options->text
                        : role == ROLE_LABEL ? options->label
                                             : options->id;
    bool fixed = self->records->parser->format->fixed_columns;
    return fixed && value && *value ? NULL : value;
}

column_t *columns_named(const columns_t *self, const char *name)
{
    column_t *column = g_hash_table_lookup(self->by_name, name);
    if (column || !g_utf8_validate(name, -1, NULL))
        return column;
    g_autofree char *key = name_key(span_of(name));
    for (size_t i = 0; i < self->all->len; i++)
        if (strcmp(columns_at(self, i)->key, key) == 0)
            return columns_at(self, i);
    guint64 number;
    bool numbered = self->records->parser->header &&
                    g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &number, NULL) &&
                    number <= self->records->parser->header->n;
    return numbered ? g_hash_table_lookup(self->by_name,
                                          strings_get(self->records->parser->header, number - 1))
                    : NULL;
}

static bool may_be_text(const column_t *column, name_rank_t rank)
{
    return rank == NAME_USUAL ? column->profile.n_worded > 0 : profile_is_prose(&column->profile);
}

int columns_fitness(const columns_t *self, const column_t *column, role_t role)
{
    name_rank_t rank = name_rank(column->key, role);
    read_mode_t mode = self->options->mode;
    if (column->role != ROLE_METADATA)
        return 0;
    if (role == ROLE_TEXT && rank < NAME_EXACT &&
        (column->answer || (!may_be_text(column, rank) && self->records->n_read)))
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
    g_autofree char *twin = g_strconcat(role_name(role), " (2)", NULL);
    return (int)rank + (strcmp(column->name.bytes, role_name(role)) == 0 &&
                        !g_hash_table_contains(self->by_name, twin));
}

void columns_append_names(GString *out, const GPtrArray *columns, const char *separator)
{
    for (size_t i = 0; i < columns->len && out->len < 600; i++)
        g_string_append_printf(out, "%s%.60s", i ? separator : "",
                               ((column_t *)columns->pdata[i])->name.bytes);
}

void columns_add_label(columns_t *self, column_t *column)
{
    column->role = ROLE_LABEL;
    column->part = self->labels->len;
    g_ptr_array_add(self->labels, column);
    self->label = self->labels->pdata[0];
}

GPtrArray *columns_id_candidates(const columns_t *self)
{
    GPtrArray *candidates = g_ptr_array_new();
    const char *name = columns_option(self, ROLE_ID);
    if (name && *name && columns_named(self, name))
        g_ptr_array_add(candidates, columns_named(self, name));
    /* In a tool's table "id" is the tool's own, and ours has come back as "item_id". */
    column_t *ours = g_hash_table_lookup(self->by_name, "item_id");
    if (!name && ours &&
        (records_are_label_studios_table(self->records) || records_are_doccanos(self->records)))
        g_ptr_array_add(candidates, ours);
    for (int wanted = NAME_EXACT + 1; !name && wanted > NAME_UNKNOWN; wanted--)
        for (size_t i = 0; i < self->all->len; i++)
            if (name_rank(columns_at(self, i)->key, ROLE_ID) &&
                columns_fitness(self, columns_at(self, i), ROLE_ID) == wanted)
                g_ptr_array_add(candidates, columns_at(self, i));
    return candidates;
}

/* In JSON the first label may come long after the sample. */
static void adopt_late_label(columns_t *self, column_t *column)
{
    if (!self->chosen || self->label || column->role != ROLE_METADATA)
        return;
    const char *name = columns_option(self, ROLE_LABEL);
    if (name ? name_is_listed(column->key, name) : columns_fitness(self, column, ROLE_LABEL) > 0)
        columns_add_label(self, column);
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
    if (!self->chosen && self->all->len < MAX_PROFILED)
        column->profile.values = g_hash_table_new(NULL, NULL);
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

columns_t *columns_new(const records_t *records, err_t *err)
{
    OWNED(columns) *self = g_new(columns_t, 1);
    *self = (columns_t){.records = records, .options = &records->options};
    self->all = g_ptr_array_new_with_free_func(free_column);
    self->labels = g_ptr_array_new();
    self->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const strings_t *header = records->parser->header;
    for (size_t i = 0; header && i < header->n; i++) {
        const char *name = strings_get(header, i);
        if (*name && !g_hash_table_contains(self->by_name, name) &&
            !add_column(self, span_of(name), err))
            return NULL;
    }
    return g_steal_pointer(&self);
}
