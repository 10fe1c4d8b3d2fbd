#include "cartography/round/check.h"

#include "cartography/round/best.h"

#include <math.h>

enum {
    MAX_QUOTA = 10 * ROUND_MAX_BATCH /* the longest shortlist of any strategy */
};

static bool all_finite(const float *values, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static bool in_pool(const question_t *question, uint32_t row)
{
    return row < question->n_rows &&
           (!question->eligible || question->eligible[row / 8] >> row % 8 & 1);
}

static int check_row(const question_t *question, uint32_t row, GHashTable *seen, err_t *err)
{
    if (!in_pool(question, row))
        return err_set(err, ERR_INPUT, "a worker picked row %u, which it may not", row);
    if (!g_hash_table_add(seen, GUINT_TO_POINTER(row)))
        return err_set(err, ERR_INPUT, "a worker picked row %u twice", row);
    return 0;
}

int fit_check_map(const data_map_t *map, const question_t *question, err_t *err)
{
    if (map->n != question->n_labeled)
        return err_set(err, ERR_INPUT, "a worker's map has %zu points for %zu labels", map->n,
                       question->n_labeled);
    for (size_t i = 0; i < map->n; i++)
        if (map->points[i].predicted >= question->width)
            return err_set(err, ERR_INPUT, "a worker's map names a class that does not exist");
    return 0;
}

int fit_check(const fit_t *self, const question_t *question, err_t *err)
{
    const quota_t *quota = &self->quota;
    if (self->task != question->task)
        return err_set(err, ERR_INPUT, "a worker's fit is for another kind of label");
    if (quota->ranked == 0 || quota->ranked > MAX_QUOTA || quota->expanded > quota->ranked ||
        quota->drawn > MAX_QUOTA || quota->sampled > quota->drawn || quota->watched > GAUGE_ROWS)
        return err_set(err, ERR_INPUT, "a worker's fit asks for an impossible scan");
    const linear_t *model = self->model;
    if (model && (model->width != question->width || model->dense_dim != question->dense_dim ||
                  model->sparse_dim != question->sparse_dim))
        return err_set(err, ERR_INPUT, "a worker's model has other classes or features");
    return self->map ? fit_check_map(self->map, question, err) : 0;
}

static int check_gauge(const gauge_t *gauge, const quota_t *quota, err_t *err)
{
    bool sound = gauge->n <= quota->watched && gauge->accuracy >= 0 && gauge->accuracy <= 1;
    for (size_t i = 1; i < gauge->n; i++)
        sound &= gauge->readings[i - 1].draw <= gauge->readings[i].draw;
    return sound ? 0 : err_set(err, ERR_INPUT, "a worker's gauge is not the one asked for");
}

int candidates_check_list(const candidate_t *list, size_t n, size_t most,
                          const question_t *question, err_t *err)
{
    if (n > most)
        return err_set(err, ERR_INPUT, "a worker sent %zu candidates, and %zu were asked for", n,
                       most);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < n; i++) {
        if (check_row(question, list[i].row, seen, err) < 0)
            return -1;
        if (!(list[i].key > -INFINITY) || (i > 0 && candidate_compare(&list[i - 1], &list[i]) > 0))
            return err_set(err, ERR_INPUT, "a worker's candidates are out of order");
    }
    return 0;
}

/* The first `most` of the list come with their features, up to the first blank one. */
static int check_features(const examples_t *features, const candidate_t *list, size_t most,
                          const question_t *question, err_t *err)
{
    const rows_t *rows = features->rows;
    if (rows->dense_dim != question->dense_dim || rows->sparse_dim != question->sparse_dim)
        return err_set(err, ERR_INPUT, "a worker's candidates have other features than the pool");
    size_t expected = 0;
    while (expected < most && isfinite(list[expected].key))
        expected++;
    bool same = rows->n == expected && !features->targets && !features->texts;
    for (size_t i = 0; same && i < expected; i++)
        same = features->fingerprints[i] == list[i].fingerprint;
    if (!same)
        return err_set(err, ERR_INPUT, "a worker's candidates and their features do not match");
    if (!all_finite(rows->dense, rows->n * rows->dense_dim) ||
        !all_finite(rows->values, rows->starts[rows->n]))
        return err_set(err, ERR_INPUT, "a worker's candidates have features that are no numbers");
    return 0;
}

int candidates_check(const candidates_t *self, const question_t *question, const quota_t *quota,
                     err_t *err)
{
    if (self->eligible > question->n_rows || self->eligible < MAX(self->n_ranked, self->n_drawn))
        return err_set(err, ERR_INPUT, "a worker miscounted the rows that it scanned");
    size_t expanded = MIN(self->n_ranked, quota->expanded);
    size_t sampled = MIN(self->n_drawn, quota->sampled);
    if (candidates_check_list(self->ranked, self->n_ranked, quota->ranked, question, err) < 0 ||
        candidates_check_list(self->drawn, self->n_drawn, quota->drawn, question, err) < 0 ||
        check_features(self->head, self->ranked, expanded, question, err) < 0 ||
        check_features(self->sample, self->drawn, sampled, question, err) < 0)
        return -1;
    return check_gauge(&self->gauge, quota, err);
}

static bool all_in_pool(const question_t *question, const uint32_t *rows, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (!in_pool(question, rows[i]))
            return false;
    return true;
}

static bool is_text(const char *remark)
{
    return !remark || g_utf8_validate(remark, -1, NULL);
}

int ranking_check(const ranking_t *self, const question_t *question, const quota_t *quota,
                  err_t *err)
{
    if (self->n > quota->ranked + quota->drawn)
        return err_set(err, ERR_INPUT, "a worker ranked more rows than it was given");
    if (!is_text(self->fallback) || !is_text(self->note))
        return err_set(err, ERR_INPUT, "a worker's note is not UTF-8");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const pick_t *pick = self->picks; pick < self->picks + self->n; pick++) {
        if (check_row(question, pick->row, seen, err) < 0)
            return -1;
        if (!isfinite(pick->score) || pick->topped_up > 1)
            return err_set(err, ERR_INPUT, "a worker gave row %u an impossible score", pick->row);
    }
    for (size_t r = 0; r < self->barren.n; r++) {
        const barren_t *region = &self->barren.regions[r];
        if (!all_in_pool(question, region->members, region->n_members) ||
            !all_in_pool(question, region->others, region->n_others))
            return err_set(err, ERR_INPUT, "a worker found a region of rows that it never saw");
    }
    return check_gauge(&self->gauge, quota, err);
}
