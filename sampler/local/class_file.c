#include "sampler/local/class_file.h"

#include "cartography/names/phrase.h"
#include "proto/params.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/grid.h"
#include "sampler/formats/targets.h"

const param_t class_file_options[] = {
    {"class_file", PARAM_STRING, "FILE",
     "The classes: rows of label and, optionally, description. With an encoder, these give a "
     "model before the first label"},
    {0},
};

static ptrdiff_t find_label(const class_file_t *self, const char *label)
{
    for (size_t i = 0; i < self->labels->n; i++)
        if (g_str_equal(strings_get(self->labels, i), label))
            return (ptrdiff_t)i;
    return -1;
}

static int add_class(class_file_t *self, const char *cell, const char *given, size_t line,
                     err_t *err)
{
    g_autoptr(GString) label = g_string_new(cell);
    label_normalize(label);
    g_autofree char *description = g_strstrip(g_strdup(given));
    ptrdiff_t earlier = find_label(self, label->str);
    if (g_str_has_prefix(label->str, "```")) /* a Markdown fence around the list */
        return 0;
    if (!label->len || label_has_several(label->str) || g_str_has_prefix(label->str, "[\""))
        return err_set(err, ERR_INPUT, "line %zu: a row needs one label", line);
    if (earlier >= 0 && !g_str_equal(strings_get(self->descriptions, (size_t)earlier), description))
        return err_set(err, ERR_INPUT, "line %zu: \"%.200s\" came earlier with another description",
                       line, label->str);
    if (earlier >= 0)
        return 0;
    if (self->labels->n == TARGETS_MAX_WIDTH)
        return err_set(err, ERR_LIMIT, "more than %d classes", TARGETS_MAX_WIDTH);
    strings_add(self->labels, label->str);
    strings_add(self->descriptions, description);
    return 0;
}

static const strings_t *label_column(const grid_t *grid)
{
    static const char *const names[] = {"label", "labels", "class", "classes", "name"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (grid_column(grid, names[i]))
            return grid_column(grid, names[i]);
    return NULL;
}

static int add_rows(class_file_t *self, const char *path, const grid_t *grid,
                    const progress_t *progress, err_t *err)
{
    const strings_t *labels = label_column(grid), *descriptions = grid_column(grid, "description");
    g_autofree char *names = grid_names(grid);
    if (!labels && grid->names->n)
        return err_set(err, ERR_INPUT,
                       "needs a header with label and, optionally, description; it has %.500s",
                       names);
    if (!descriptions && grid->names->n > 1)
        progress_note(progress,
                      "%s: no column is named description, so only the labels are read "
                      "from %.500s",
                      path, names);
    for (size_t i = 0; labels && i < grid->n_rows; i++)
        if (add_class(self, strings_get(labels, i),
                      descriptions ? strings_get(descriptions, i) : "", grid->lines[i], err) < 0)
            return -1;
    return 0;
}

static int add_lines(class_file_t *self, const items_t *lines, err_t *err)
{
    for (size_t i = 0; i < lines->n; i++)
        if (add_class(self, strings_get(lines->texts, i), "", lines->lines[i], err) < 0)
            return -1;
    return 0;
}

class_file_t *class_file_read(const json_t *options, const progress_t *progress, err_t *err)
{
    const char *path = params_string(options, "class_file");
    read_options_t reading = {.encoding = params_string(options, "encoding")};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    OWNED(grid) *grid = grid_read(path, &reading, err);
    bool is_list = g_str_has_suffix(lower, ".txt") && !(grid && label_column(grid));
    reading.format = "lines";
    OWNED(items) *lines = is_list ? items_read(path, &reading, NULL, err) : NULL;
    if (is_list ? !lines : !grid)
        return NULL;
    OWNED(class_file) *self = g_new(class_file_t, 1);
    *self = (class_file_t){.labels = strings_new(), .descriptions = strings_new()};
    if ((is_list ? add_lines(self, lines, err) : add_rows(self, path, grid, progress, err)) < 0)
        err_prefix(err, "%s", path);
    else if (!self->labels->n)
        err_set(err, ERR_INPUT, "%s names no class", path);
    else
        return g_steal_pointer(&self);
    return NULL;
}

void class_file_destroy(class_file_t **self_p)
{
    g_autofree class_file_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->labels);
    strings_destroy(&self->descriptions);
}

strings_t *class_file_classes(const class_file_t *self, const strings_t *used,
                              const progress_t *progress)
{
    OWNED(strings) *all = strings_copy(self->labels);
    for (size_t i = 0; used && i < used->n; i++)
        if (find_label(self, strings_get(used, i)) < 0)
            strings_add(all, strings_get(used, i));
    if (all->n > self->labels->n)
        progress_note(progress,
                      "labels that --class-file lacks become classes too: %zu, such as \"%.200s\"",
                      all->n - self->labels->n, strings_get(all, self->labels->n));
    return labels_classes(all);
}

strings_t *class_file_phrases(const class_file_t *self, const strings_t *classes)
{
    strings_t *phrases = strings_new();
    for (size_t c = 0; c < classes->n; c++) {
        const char *name = strings_get(classes, c);
        ptrdiff_t row = find_label(self, name);
        g_autofree char *phrase =
            class_phrase(name, row < 0 ? NULL : strings_get(self->descriptions, (size_t)row));
        strings_add(phrases, phrase);
    }
    return phrases;
}
