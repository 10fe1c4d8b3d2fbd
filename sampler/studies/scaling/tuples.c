#include "sampler/formats/file.h"
#include "sampler/studies/scaling/read.h"
#include "sampler/studies/scaling/tuple_table.h"

#define MAX_TUPLE_FILE ((size_t)1 << 30)

int study_read_items(study_t *study, const char *path, const read_options_t *options,
                     strings_t *notes, err_t *err)
{
    OWNED(reader) *reader = reader_open(path, options, err);
    if (!reader)
        return -1;
    size_t before = study->items->n, rows = 0;
    for (;;) {
        OWNED(items) *chunk = NULL;
        if (reader_next(reader, &chunk, err))
            return -1;
        if (!chunk)
            break;
        json_auto_t *description = reader_describe(reader);
        bool has_ids = json_is_string(json_object_get(description, "id_column"));
        for (size_t i = 0; i < chunk->n; i++, rows++) {
            item_t item = items_get(chunk, i);
            g_autofree char *name = g_strstrip(g_strdup(has_ids ? item.id : item.text));
            uint32_t number = study_add_item(study, name, has_ids ? item.text : NULL);
            if (has_ids && strcmp(study_text(study, number), item.text) != 0)
                return err_set(err, ERR_INPUT,
                               "%s:%zu: the id \"%.100s\" came before with another text", path,
                               item.line, name);
        }
        if (study->items->n > BWS_MAX_ITEMS)
            return err_set(err, ERR_LIMIT, "%s: more than %d items to scale", path, BWS_MAX_ITEMS);
    }
    for (size_t i = 0; i < reader_notes(reader)->n; i++)
        strings_add(notes, strings_get(reader_notes(reader), i));
    size_t repeats = rows - (study->items->n - before);
    if (repeats) {
        g_autofree char *note =
            g_strdup_printf("%s: rows that repeat an item and were left out: %zu", path, repeats);
        strings_add(notes, note);
    }
    return 0;
}

/* Where a table keeps one string for each position of its tuples. */
typedef struct {
    const strings_t *numbered[BWS_MAX_SIZE + 1];
    size_t n_numbered;
    const strings_t *arrays;
} positions_t;

static positions_t find_positions(const grid_t *grid, const char *stem)
{
    g_autofree char *plural = g_strconcat(stem, "s", NULL);
    positions_t found = {.arrays = grid_column(grid, plural)};
    for (; found.n_numbered < G_N_ELEMENTS(found.numbered); found.n_numbered++) {
        g_autofree char *name = g_strdup_printf("%s%zu", stem, found.n_numbered + 1);
        if (!(found.numbered[found.n_numbered] = grid_column(grid, name)))
            break;
    }
    return found;
}

static GStrv row_cells(const positions_t *positions, size_t row)
{
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    for (size_t i = 0; i < positions->n_numbered; i++)
        g_strv_builder_add(cells, strings_get(positions->numbered[i], row));
    if (!positions->n_numbered && positions->arrays) {
        json_auto_t *array = json_loads(strings_get(positions->arrays, row), 0, NULL);
        for (size_t i = 0; i < json_array_size(array); i++) {
            const json_t *cell = json_array_get(array, i);
            g_autofree char *number =
                json_is_number(cell) ? json_dumps(cell, JSON_ENCODE_ANY) : NULL;
            g_strv_builder_add(cells, number                 ? number
                                      : json_is_string(cell) ? json_string_value(cell)
                                                             : "");
        }
    }
    return g_strv_builder_end(cells);
}

/* The first tuple sets the size. `tuples` has room for tuples of any size. */
static int add_tuple(study_t *study, bws_tuples_t *tuples, GStrv names, GStrv texts, err_t *err)
{
    size_t size = g_strv_length(names), n_texts = texts ? g_strv_length(texts) : 0;
    if (size < 2 || size > BWS_MAX_SIZE)
        return err_set(err, ERR_INPUT, "a tuple has 2 to %d items, not %zu", BWS_MAX_SIZE, size);
    if (tuples->n && size != tuples->size)
        return err_set(err, ERR_INPUT, "%zu items, where earlier tuples have %zu", size,
                       tuples->size);
    for (size_t i = 0; i < size; i++) {
        if (!*g_strstrip(names[i]))
            return err_set(err, ERR_INPUT, "item %zu is blank", i + 1);
        tuples->items[tuples->n * size + i] =
            study_add_item(study, names[i], i < n_texts ? texts[i] : NULL);
    }
    tuples->size = size;
    tuples->n++;
    return 0;
}

static bws_tuples_t *room_for(size_t n)
{
    bws_tuples_t *tuples = bws_tuples_new(n, BWS_MAX_SIZE);
    tuples->n = 0;
    return tuples;
}

static bool is_present(positions_t positions)
{
    return positions.n_numbered || positions.arrays;
}

bool grid_has_tuples(const grid_t *grid)
{
    return is_present(find_positions(grid, "item")) || is_present(find_positions(grid, "text"));
}

/* The only stem with columns 1 and 2, as a list of its columns; or NULL. */
static char *numbered_columns(const grid_t *grid)
{
    g_autoptr(GString) list = NULL;
    for (size_t i = 0; i < grid->names->n; i++) {
        const char *name = strings_get(grid->names, i);
        g_autofree char *stem =
            g_str_has_suffix(name, "1") ? g_strndup(name, strlen(name) - 1) : NULL;
        size_t n = stem && *stem && !g_ascii_isdigit(stem[strlen(stem) - 1])
                       ? find_positions(grid, stem).n_numbered
                       : 0;
        if (n > 1 && list)
            return NULL;
        for (size_t k = 1; n > 1 && k <= n; k++)
            g_string_append_printf(list = list ? list : g_string_new(""), "%s%s%zu",
                                   k > 1 ? "," : "", stem, k);
    }
    return list ? g_strdup(list->str) : NULL;
}

int grid_name_tuples(grid_t *grid, const char *list, const char *path, strings_t *notes, err_t *err)
{
    g_autofree char *guessed = list || grid_has_tuples(grid) ? NULL : numbered_columns(grid);
    g_auto(GStrv) given = g_strsplit(list ? list : guessed ? guessed : "", ",", -1);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (char **name = given; *name; name++) {
        const strings_t *column = grid_column(grid, *name);
        if (!column && grid_has_tuples(grid))
            return 0;
        if (!column) {
            g_autofree char *names = grid_names(grid);
            return err_set(err, ERR_INPUT, "%s: --item-columns %s names no column; found: %s", path,
                           *name, names);
        }
        g_ptr_array_add(columns, (strings_t *)column);
    }
    if (!columns->len)
        return 0;
    strings_t *names = strings_new();
    for (size_t i = 0; i < grid->names->n; i++) {
        guint place;
        const char *old = strings_get(grid->names, i);
        bool displaced = g_ascii_strncasecmp(old, "item", strlen("item")) == 0;
        g_autofree char *name = g_ptr_array_find(columns, grid->columns[i], &place)
                                    ? g_strdup_printf("Item%u", place + 1)
                                    : g_strconcat(displaced ? "other " : "", old, NULL);
        strings_add(names, name);
    }
    strings_destroy(&grid->names);
    grid->names = names;
    g_autofree char *note =
        guessed
            ? g_strdup_printf("%s: the items are taken from %s; --item-columns names other columns",
                              path, guessed)
            : NULL;
    if (note)
        strings_add(notes, note);
    return 0;
}

bws_tuples_t *tuples_from_grid(study_t *study, const grid_t *grid, const char *path, err_t *err)
{
    positions_t items = find_positions(grid, "item"), texts = find_positions(grid, "text");
    if (!grid_has_tuples(grid)) {
        g_autofree char *names = grid_names(grid);
        err_set(
            err, ERR_INPUT,
            "%s: no columns Item1, Item2... and none called items; name them with --item-columns; "
            "found: %s",
            path, names);
        return NULL;
    }
    OWNED(bws_tuples) *tuples = room_for(grid->n_rows);
    for (size_t row = 0; row < grid->n_rows; row++) {
        g_auto(GStrv) row_items = row_cells(is_present(items) ? &items : &texts, row);
        g_auto(GStrv) row_texts = row_cells(&texts, row);
        if (add_tuple(study, tuples, row_items, row_texts, err)) {
            err_prefix(err, "%s:%zu", path, grid->lines[row]);
            return NULL;
        }
    }
    return g_steal_pointer(&tuples);
}

/* Kiritchenko and Mohammad's layout has no header and no quoting. */
static bws_tuples_t *read_lines(study_t *study, const char *path, const char *encoding, err_t *err)
{
    g_autofree char *content = file_read_text(path, encoding, MAX_TUPLE_FILE, err);
    if (!content)
        return NULL;
    g_auto(GStrv) lines = g_strsplit_set(content, strchr(content, '\n') ? "\n" : "\r", -1);
    OWNED(bws_tuples) *tuples = room_for(g_strv_length(lines));
    for (size_t line = 0; lines[line]; line++) {
        g_auto(GStrv) names = g_strsplit_set(g_strchomp(lines[line]), "\t", -1);
        if (*names && add_tuple(study, tuples, names, NULL, err)) {
            err_prefix(err, "%s:%zu", path, line + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&tuples);
}

bws_tuples_t *study_read_tuples(study_t *study, const char *path, const read_options_t *options,
                                err_t *err)
{
    if (g_str_has_suffix(path, ".tuples") || g_str_has_suffix(path, ".txt"))
        return read_lines(study, path, options->encoding, err);
    OWNED(grid) *grid = grid_read(path, options, err);
    return grid ? tuples_from_grid(study, grid, path, err) : NULL;
}
