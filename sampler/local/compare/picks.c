/* The picks of a tournament as a table of strategy, seed and id: written for other tools to start
 * from, and read so that their picks meet the same judge. */
#include "sampler/formats/csv_row.h"
#include "sampler/formats/file.h"
#include "sampler/formats/read/grid.h"
#include "sampler/local/compare/tournament.h"

int tournament_write_picks(const tournament_t *self, const char *path, err_t *err)
{
    g_autoptr(GString) out = g_string_new("strategy,seed,round,id\n");
    size_t initial = (size_t)self->protocol.initial, batch = (size_t)self->protocol.batch;
    for (size_t t = 0; t < tournament_size(self); t++) {
        char seed[24], round[24];
        g_snprintf(seed, sizeof seed, "%" G_GUINT64_FORMAT, tournament_plan(self, t).seed);
        for (size_t i = 0; i < self->trials[t]->n_picks; i++) {
            g_snprintf(round, sizeof round, "%zu", i < initial ? 0 : 1 + (i - initial) / batch);
            const char *cells[] = {tournament_entrant(self, t / self->n_seeds)->name, seed, round,
                                   strings_get(self->ids, self->trials[t]->picks[i])};
            csv_row_append(out, cells, G_N_ELEMENTS(cells), ',');
        }
    }
    return file_write(path, out->str, out->len, err);
}

/* The named strategy's picks for each seed, added to the tournament when first met. */
static GPtrArray *runs_of(tournament_t *self, GHashTable *known, const char *name)
{
    GPtrArray *runs = g_hash_table_lookup(known, name);
    if (runs)
        return runs;
    runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t s = 0; s < self->n_seeds; s++)
        g_ptr_array_add(runs, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    g_hash_table_insert(known, (char *)name, runs);
    tournament_add_replay(self, name, runs);
    return runs;
}

static int collect(tournament_t *self, const grid_t *grid, err_t *err)
{
    const strings_t *names = grid_column(grid, "strategy"), *seeds = grid_column(grid, "seed");
    const strings_t *ids = grid_column(grid, "id");
    if (!names || !seeds || !ids) {
        g_autofree char *found = grid_names(grid);
        return err_set(err, ERR_INPUT, "needs the columns strategy, seed and id, but has %s",
                       found);
    }
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < self->ids->n; row++)
        g_hash_table_insert(rows, (char *)strings_get(self->ids, row), GSIZE_TO_POINTER(row + 1));

    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    uint64_t first = tournament_plan(self, 0).seed, last = first + self->n_seeds - 1;
    for (size_t i = 0; i < grid->n_rows; i++) {
        guint64 seed;
        if (!g_ascii_string_to_unsigned(strings_get(seeds, i), 10, first, last, &seed, NULL))
            return err_set(err, ERR_INPUT, "line %zu: the seed '%s' is not one of %zu to %zu",
                           grid->lines[i], strings_get(seeds, i), (size_t)first, (size_t)last);
        uint32_t row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, strings_get(ids, i)));
        if (row-- == 0)
            return err_set(err, ERR_INPUT, "line %zu: the pool has no item '%s'", grid->lines[i],
                           strings_get(ids, i));
        g_array_append_val(runs_of(self, known, strings_get(names, i))->pdata[seed - first], row);
        if (self->entrants->len > TOURNAMENT_MAX_ENTRANTS)
            return err_set(err, ERR_LIMIT, "line %zu: more than %d strategies", grid->lines[i],
                           TOURNAMENT_MAX_ENTRANTS);
    }
    return 0;
}

static int check_run(const tournament_t *self, const GArray *picks, err_t *err)
{
    trial_plan_t plan = tournament_plan(self, 0);
    size_t n = self->ids->n;
    size_t planned = protocol_labels(&self->protocol, (size_t)self->protocol.rounds, n);
    if (picks->len < planned)
        return err_set(err, ERR_INPUT, "has %u picks, and the protocol needs %zu", picks->len,
                       planned);
    size_t wanted = trial_length(&plan, (const uint32_t *)picks->data, picks->len);
    if (picks->len < wanted)
        return err_set(err, ERR_INPUT, "its %u picks end before a recall of %g", picks->len,
                       self->protocol.recall);
    g_autofree bool *seen = g_new0(bool, n);
    for (size_t i = 0; i < wanted; i++) {
        uint32_t row = g_array_index(picks, uint32_t, i);
        if (seen[row])
            return err_set(err, ERR_INPUT, "picks '%s' twice", strings_get(self->ids, row));
        seen[row] = true;
    }
    return 0;
}

int tournament_read_replay(tournament_t *self, const char *path, err_t *err)
{
    OWNED(grid) *grid = grid_read(path, &(read_options_t){0}, err);
    if (!grid)
        return -1;
    size_t first = tournament_size(self);
    if (collect(self, grid, err) < 0)
        return err_prefix(err, "%s", path);
    for (size_t t = first; t < tournament_size(self); t++) {
        const entrant_t *entrant = tournament_entrant(self, t / self->n_seeds);
        if (check_run(self, entrant->replayed->pdata[t % self->n_seeds], err) < 0)
            return err_prefix(err, "%s: %s, seed %zu", path, entrant->name,
                              (size_t)tournament_plan(self, t).seed);
    }
    return 0;
}
