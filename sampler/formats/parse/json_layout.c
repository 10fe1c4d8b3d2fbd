#include "sampler/formats/parse/json_layout.h"

#include "sampler/formats/limits.h"
#include "sampler/formats/parse/names.h"

enum {
    MAX_LOOKED_AT = 200 /* members of an object, in search of a name */
};

static name_rank_t rank_of(span_t string, role_t role, const char *option)
{
    if (string.length > FORMAT_MAX_NAME)
        return NAME_UNKNOWN;
    g_autofree char *name = json_walk_text(string), *key = name_key(span_of(name));
    return name_is_listed(key, option) ? NAME_EXACT : name_rank(key, role);
}

bool json_layout_is_name(span_t string, const read_options_t *options)
{
    return span_starts_with(string, "\"") &&
           !(string.length > 1 && g_ascii_isdigit(string.bytes[1])) &&
           (rank_of(string, ROLE_TEXT, options->text) ||
            rank_of(string, ROLE_LABEL, options->label) || rank_of(string, ROLE_ID, options->id));
}

static bool has_names(span_t object, const read_options_t *options)
{
    json_walk_t walk = json_walk(object);
    for (size_t i = 0; i < MAX_LOOKED_AT && json_walk_next(&walk); i++)
        if (json_layout_is_name(walk.key, options))
            return true;
    return false;
}

/* The best rank as a text's name among the members that are strings. */
static name_rank_t text_rank(span_t object, const read_options_t *options)
{
    name_rank_t best = NAME_UNKNOWN;
    json_walk_t walk = json_walk(object);
    for (size_t i = 0; i < MAX_LOOKED_AT && walk.close == '}' && json_walk_next(&walk); i++)
        if (span_starts_with(walk.value, "\""))
            best = MAX(best, rank_of(walk.key, ROLE_TEXT, options->text));
    return best;
}

static span_t member(span_t object, const char *name)
{
    for (json_walk_t walk = json_walk(object); json_walk_next(&walk);) {
        g_autofree char *key = json_walk_text(walk.key);
        if (g_str_equal(key, name))
            return walk.value;
    }
    return span_of("");
}

bool json_layout_is_row(span_t text, const read_options_t *options)
{
    bool nests = false;
    json_walk_t walk = json_walk(text);
    for (size_t i = 0; i < MAX_LOOKED_AT && json_walk_next(&walk); i++) {
        nests |= json_walk(walk.value).close != '\0';
        /* An annotation tool's single task. */
        if (span_is_among(walk.key, "\"data\" \"fields\"") && span_starts_with(walk.value, "{") &&
            text_rank(walk.value, options))
            return true;
    }
    return !nests || text_rank(text, options) >= NAME_USUAL;
}

static size_t count(span_t container)
{
    size_t n = 0;
    for (json_walk_t walk = json_walk(container); json_walk_next(&walk);)
        n++;
    return n;
}

/* What an object's members are. */
typedef struct {
    size_t n, n_objects, n_arrays;
    size_t n_lists;            /* arrays of objects or of arrays */
    json_walk_t list, strings; /* the last such member, and the last array of strings */
    GString *list_keys;
} census_t;

static void take_census(span_t object, census_t *census)
{
    for (json_walk_t walk = json_walk(object); json_walk_next(&walk); census->n++) {
        bool array = span_starts_with(walk.value, "[");
        census->n_objects += span_starts_with(walk.value, "{");
        census->n_arrays += array;
        span_t first = array ? json_walk_first(walk.value) : span_of("");
        if (span_starts_with(first, "\""))
            census->strings = walk;
        if (!json_walk(first).close)
            continue;
        census->list = walk;
        g_autofree char *key = json_walk_text(walk.key);
        if (census->n_lists++ < 20)
            g_string_append_printf(census->list_keys, "%s%.40s", census->n_lists > 1 ? ", " : "",
                                   key);
    }
}

static bool has_even_columns(span_t object, const census_t *census)
{
    if (census->n_arrays != census->n && census->n_objects != census->n)
        return false;
    span_t cell = json_walk_first(json_walk_first(object));
    if (span_starts_with(cell, "[") && span_starts_with(json_walk_first(cell), "{"))
        return false; /* rows, a level further down */
    size_t length = count(json_walk_first(object));
    for (json_walk_t walk = json_walk(object); json_walk_next(&walk);)
        if (count(walk.value) != length)
            return false;
    return census->n <= FORMAT_MAX_COLUMNS && (length > 1 || census->n > 1 || census->n_objects);
}

static bool is_by_index(span_t object, const read_options_t *options)
{
    json_walk_t walk = json_walk(object);
    if (!json_walk_next(&walk))
        return false;
    bool numbered = walk.key.length > 1 && g_ascii_isdigit(walk.key.bytes[1]);
    json_walk_t inner = json_walk(walk.value);
    bool inner_numbered =
        json_walk_next(&inner) && inner.key.length > 1 && g_ascii_isdigit(inner.key.bytes[1]);
    return !has_names(object, options) &&
           (has_names(walk.value, options) || (numbered && !inner_numbered));
}

static json_layout_t list_in(const json_walk_t *found)
{
    return (json_layout_t){.kind = JSON_LIST, .rows = found->value, .key = found->key};
}

static int find_in_object(span_t object, const read_options_t *options, json_layout_t *layout,
                          err_t *err)
{
    g_autoptr(GString) list_keys = g_string_new("");
    census_t census = {.list_keys = list_keys};
    take_census(object, &census);
    bool worded =
        text_rank(object, options) != NAME_UNKNOWN; /* a row's text, or a data set's description */
    bool lists_rows =
        census.n_lists && (!worded || text_rank(json_walk_first(census.list.value), options));
    bool lists_texts = census.strings.value.length && census.n_arrays == 1 && !worded &&
                       rank_of(census.strings.key, ROLE_TEXT, options->text);
    span_t names = census.n < MAX_LOOKED_AT ? member(object, "columns") : span_of("");
    if (span_starts_with(names, "[") && span_starts_with(member(object, "data"), "[")) {
        *layout = (json_layout_t){.kind = JSON_LIST,
                                  .rows = member(object, "data"),
                                  .names = names,
                                  .index = member(object, "index")};
    } else if (census.n_objects == census.n && is_by_index(object, options)) {
        *layout = (json_layout_t){.kind = JSON_INDEX, .rows = object};
    } else if (census.n && (!census.n_lists || census.strings.value.length) &&
               has_even_columns(object, &census)) {
        *layout = (json_layout_t){.kind = JSON_COLUMNS, .rows = object};
    } else if (lists_rows && census.n_lists > 1) {
        return err_set(err, ERR_INPUT, "it holds several lists; choose one with --key: %s",
                       list_keys->str);
    } else if (lists_rows || lists_texts) {
        *layout = list_in(lists_rows ? &census.list : &census.strings);
    }
    return 0;
}

static int follow_key(span_t *value, const char *path, err_t *err)
{
    const char *whole[] = {path, NULL};
    g_auto(GStrv) steps =
        member(*value, path).length ? g_strdupv((char **)whole) : g_strsplit(path, ".", -1);
    for (char **step = steps; *step; step++) {
        span_t inner = member(*value, *step);
        if (json_walk(inner).close) {
            *value = inner;
            continue;
        }
        g_autoptr(GString) keys = g_string_new("");
        for (json_walk_t walk = json_walk(*value); keys->len < 300 && json_walk_next(&walk);) {
            g_autofree char *key = json_walk_text(walk.key);
            g_string_append_printf(keys, "%s%.40s", keys->len ? ", " : "", key);
        }
        return err_set(err, ERR_INPUT, "--key %s names no list; the keys found are: %s", path,
                       keys->str);
    }
    return 0;
}

int json_layout_find(span_t document, const read_options_t *options, json_layout_t *layout,
                     err_t *err)
{
    *layout = (json_layout_t){.kind = JSON_ONE_ROW};
    if (options->key && span_starts_with(document, "{") &&
        follow_key(&document, options->key, err) < 0)
        return -1;
    if (span_starts_with(document, "{"))
        return find_in_object(document, options, layout, err);
    *layout = (json_layout_t){.kind = JSON_LIST, .rows = document};
    return 0;
}
