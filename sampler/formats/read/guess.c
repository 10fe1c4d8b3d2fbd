#include "sampler/formats/read/guess.h"

enum {
    MAX_LISTED = 6
};

static bool names_an_id_or_address(const column_t *column)
{
    static const char *const endings[] = {"_id", " id", "-id", "Id", "ID", "_at", "_key"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(column->name.bytes, endings[i]))
            return true;
    static const char *const words[] = {"url",       "link",     "date",  "time",
                                        "timestamp", "address",  "hash",  "path",
                                        "filename",  "username", "author"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_has_suffix(column->key, words[i]))
            return true;
    return name_rank(column->key, ROLE_ID) || name_rank(column->key, ROLE_ANNOTATOR);
}

static bool is_free(const columns_t *self, const column_t *column)
{
    return column->role == ROLE_METADATA && !names_an_id_or_address(column) &&
           !name_is_listed(column->key, self->options->id);
}

static bool repeats_words(const profile_t *profile)
{
    return profile_repeats(profile) && profile_is_categorical(profile) && !profile->n_spaced;
}

/* Only where the names are known to be names: a first row of data must not pass for a header. */
column_t *guess_text(const columns_t *self)
{
    column_t *only = NULL;
    bool named = self->label || self->options->no_header || !self->records->parser->header;
    for (size_t i = 0; i < self->all->len; i++) {
        column_t *column = columns_at(self, i);
        named |= name_rank(column->key, ROLE_ID) || name_is_listed(column->key, self->options->id);
        if (!is_free(self, column) || column->answer || !profile_is_prose(&column->profile) ||
            name_rank(column->key, ROLE_LABEL) || repeats_words(&column->profile))
            continue;
        if (only)
            return NULL;
        only = column;
    }
    return named ? only : NULL;
}

bool guess_header_is_an_item(const columns_t *self, const column_t *text)
{
    const profile_t *profile = &text->profile;
    bool label_like = profile_is_categorical(profile) || !profile->n_spaced;
    if (!self->records->parser->header || name_rank(text->key, ROLE_TEXT) > NAME_POSSIBLE ||
        !label_like || !profile->n_filled)
        return false;
    if (profile->holds_its_name)
        return true;
    for (size_t i = 0; !self->label && i < self->all->len; i++) {
        const column_t *other = columns_at(self, i);
        if (other != text && 2 * other->profile.n_spaced > other->profile.n_filled &&
            other->profile.n_bytes > profile->n_bytes)
            return true;
    }
    return false;
}

bool guess_text_is_doubtful(const columns_t *self)
{
    const column_t *text = self->texts[0];
    name_rank_t rank = name_rank(text->key, ROLE_TEXT);
    for (size_t i = 0; rank == NAME_POSSIBLE && i < self->all->len; i++) {
        const column_t *other = columns_at(self, i);
        if (other->role == ROLE_METADATA && other->profile.n_spaced &&
            other->profile.n_bytes > text->profile.n_bytes)
            return true;
    }
    return rank == NAME_UNKNOWN;
}

static bool may_be_labels(const columns_t *self, const column_t *column, bool by_name)
{
    const profile_t *profile = &column->profile;
    if (!is_free(self, column) || !profile->n_filled || g_str_equal(column->key, "labelinherited"))
        return false;
    bool ranked = g_hash_table_contains(self->by_name, "rank"); /* a batch, with its scores */
    if (ranked && span_is_among(span_of(column->key), "rank score"))
        return false;
    bool coded =
        profile->n_worded && !profile_is_prose(profile) && profile->n_bytes > 8 * profile->n_filled;
    bool named = name_rank(column->key, ROLE_LABEL) || strstr(column->key, "label");
    return named ||
           (!by_name && !coded && (profile_is_categorical(profile) || profile_is_flags(profile)));
}

/* As an option's value, in quotes where a shell needs them. */
static void append_list(GString *out, const columns_t *self, const GPtrArray *columns)
{
    g_autoptr(GString) list = g_string_new("");
    const column_t *first = columns->pdata[0], *last = columns->pdata[columns->len - 1];
    guint from = 0, to = 0;
    g_ptr_array_find(self->all, first, &from);
    g_ptr_array_find(self->all, last, &to);
    if (columns->len > MAX_LISTED && to - from + 1 == columns->len)
        g_string_printf(list, "%s..%s", first->name.bytes, last->name.bytes);
    else
        columns_append_names(list, columns, ",");
    g_autofree char *quoted = g_shell_quote(list->str);
    g_string_append(out, strpbrk(list->str, " '\"()?*&|;<>$#!`\\") ? quoted : list->str);
}

char *guess_labels(const columns_t *self, bool by_name)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new(), flags = g_ptr_array_new(),
                         alike = g_ptr_array_new();
    for (size_t i = 0; i < self->all->len; i++) {
        column_t *column = columns_at(self, i);
        if (!may_be_labels(self, column, by_name))
            continue;
        const column_t *before = all->len ? all->pdata[all->len - 1] : NULL;
        if (before && profiles_share_values(&before->profile, &column->profile)) {
            if (!g_ptr_array_find(alike, before, NULL))
                g_ptr_array_add(alike, (column_t *)before);
            g_ptr_array_add(alike, column);
        }
        if (profile_is_flags(&column->profile))
            g_ptr_array_add(flags, column);
        g_ptr_array_add(all, column);
    }
    if (!all->len)
        return NULL;
    GString *hint = g_string_new("");
    if (flags->len > 1) {
        append_list(g_string_append(hint, "--label "), self, flags);
        g_string_append(hint, " reads a column for each class, and --votes one for each annotator");
    } else if (alike->len) {
        append_list(g_string_append(hint, "--votes "), self, alike);
        g_string_append(hint, " reads a column for each annotator");
    } else {
        for (size_t i = 0; i < MIN(all->len, MAX_LISTED); i++) {
            g_autoptr(GPtrArray) one = g_ptr_array_new();
            g_ptr_array_add(one, all->pdata[i]);
            append_list(g_string_append(hint, i ? " or --label " : "--label "), self, one);
        }
        g_string_append(hint, " takes a column that looks like labels");
    }
    return g_string_free(hint, false);
}
