#include "sampler/console/confusion.h"

#include "cartography/model/evaluation_classes.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"

#include <math.h>

enum {
    WIDEST_MATRIX = 12
};

static json_t *count_json(double items, bool exact)
{
    return exact && items != floor(items) ? json_real(items) : json_integer(llround(items));
}

static int commonest_first(const void *a, const void *b)
{
    double first = ((const confusion_t *)a)->items, second = ((const confusion_t *)b)->items;
    return (first < second) - (first > second);
}

static void print_pairs(bool json, GArray *cells, const strings_t *classes)
{
    if (!json)
        g_array_sort(cells, commonest_first);
    OWNED(table) *table = table_new(json, "items truth predicted");
    for (size_t i = 0; i < cells->len; i++) {
        confusion_t cell = g_array_index(cells, confusion_t, i);
        if (json || cell.truth != cell.predicted)
            table_add(table, json_pack("{s:s, s:s, s:o}", "truth", strings_get(classes, cell.truth),
                                       "predicted", strings_get(classes, cell.predicted), "items",
                                       count_json(cell.items, true)));
    }
}

/* Columns go by number, as a class's name may be long. */
static void print_matrix(const GArray *cells, const strings_t *classes)
{
    double counts[WIDEST_MATRIX][WIDEST_MATRIX] = {0};
    for (size_t i = 0; i < cells->len; i++) {
        confusion_t cell = g_array_index(cells, confusion_t, i);
        counts[cell.truth][cell.predicted] = cell.items;
    }
    g_autoptr(GString) columns = g_string_new("class truth");
    json_auto_t *rows = json_array();
    for (size_t t = 0; t < classes->n; t++) {
        g_string_append_printf(columns, " as_%zu", t + 1);
        json_t *row =
            json_pack("{s:i, s:s}", "class", (int)t + 1, "truth", strings_get(classes, t));
        for (size_t p = 0; p < classes->n; p++) {
            g_autofree char *key = g_strdup_printf("as_%zu", p + 1);
            json_object_set_new(row, key, count_json(counts[t][p], false));
        }
        json_array_append_new(rows, row);
    }
    table_print(false, columns->str, rows);
}

void confusion_print(bool json, const evaluation_t *evaluation, const strings_t *classes)
{
    g_autoptr(GArray) cells = evaluation_confusions(evaluation);
    if (json || classes->n > WIDEST_MATRIX)
        print_pairs(json, cells, classes);
    else
        print_matrix(cells, classes);
    if (evaluation->runs > 1)
        terminal_note("the counts are means over %u runs", evaluation->runs);
}
