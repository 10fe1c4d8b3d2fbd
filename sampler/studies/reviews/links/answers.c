#include "sampler/studies/reviews/links/answers.h"

#include "sampler/formats/read/grid.h"
#include "sampler/formats/span.h"

/* Under either of two names. */
static const strings_t *column(const grid_t *grid, const char *path, const char *name,
                               const char *other_name, err_t *err)
{
    const strings_t *cells = grid_column(grid, name) ?: grid_column(grid, other_name);
    if (!cells) {
        g_autofree char *names = grid_names(grid);
        err_set(err, ERR_INPUT, "%s has no column named %s; it has %s", path, name, names);
    }
    return cells;
}

static char *cell(const strings_t *cells, size_t row)
{
    return span_copy(span_trim(span_of(strings_get(cells, row))));
}

static void answer_clear(void *element)
{
    link_answer_t *self = element;
    g_free(self->paper);
    g_free(self->sentence);
    g_free(self->type);
    g_free(self->node);
}

GArray *link_answers_read(const char *path, err_t *err)
{
    OWNED(grid) *grid = grid_read(path, &(read_options_t){0}, err);
    const strings_t *papers, *sentences, *targets, *types;
    if (!grid || !(papers = column(grid, path, "paper_id", "paper", err)) ||
        !(sentences = column(grid, path, "review_sentence_id", "sentence", err)) ||
        !(targets = column(grid, path, "paper_sentence_id", "target", err)) ||
        !(types = column(grid, path, "type", "link_type", err)))
        return NULL;
    GArray *answers = g_array_new(false, false, sizeof(link_answer_t));
    g_array_set_clear_func(answers, answer_clear);
    for (size_t row = 0; row < grid->n_rows; row++) {
        link_answer_t answer = {cell(papers, row), cell(sentences, row), cell(types, row),
                                cell(targets, row)};
        char *mark = strrchr(answer.node, '@');
        if (mark)
            *mark = '\0';
        g_array_append_val(answers, answer);
    }
    return answers;
}

GHashTable *paper_splits_read(const char *path, err_t *err)
{
    OWNED(grid) *grid = grid_read(path, &(read_options_t){0}, err);
    const strings_t *papers, *parts;
    if (!grid || !(papers = column(grid, path, "paper_id", "paper", err)) ||
        !(parts = column(grid, path, "split", "set", err)))
        return NULL;
    g_autoptr(GHashTable) splits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t row = 0; row < grid->n_rows; row++) {
        g_autofree char *written = cell(parts, row);
        char *part = g_ascii_strdown(written, -1);
        g_hash_table_insert(splits, cell(papers, row), part);
        if (!g_strv_contains((const char *[]){"train", "dev", "test", NULL}, part)) {
            err_set(err, ERR_INPUT, "%s: line %zu: a split is train, dev or test, not \"%s\"", path,
                    grid->lines[row], written);
            return NULL;
        }
    }
    return g_steal_pointer(&splits);
}
