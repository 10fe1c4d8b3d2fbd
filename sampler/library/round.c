/* libcartal's rounds. */
#include "cartography/round/round.h"

#include "cartography/features/fingerprint_set.h"
#include "cartography/learn/consensus.h"
#include "sampler/formats/label.h"
#include "sampler/formats/targets.h"
#include "sampler/library/boundary.h"
#include "sampler/library/pool.h"

struct cartal_round {
    size_t n_picks;
    cartal_pick_t *picks;
    GHashTable *points; /* a labeled row to its cartal_point_t */
    char *fallback;
};

/* Lists the rows that have a label, and those labels. */
static int gather_labels(const char *const *labels, size_t n, GArray *rows, strings_t *given,
                         err_t *err)
{
    g_autoptr(GString) label = g_string_new(NULL);
    for (uint32_t row = 0; labels && row < n; row++) {
        if (!labels[row])
            continue;
        if (!g_utf8_validate(labels[row], -1, NULL))
            return err_set(err, ERR_INPUT, "label %u is not UTF-8", row);
        label_normalize(g_string_assign(label, labels[row]));
        if (label->len) {
            g_array_append_val(rows, row);
            strings_add(given, label->str);
        }
    }
    return 0;
}

/* The first row of each text that has no label. Caller frees. */
static bool *find_eligible(const pool_t *pool, const examples_t *votes)
{
    OWNED(fingerprint_set) *seen = fingerprint_set_new(pool->n);
    fingerprint_set_add(seen, votes->fingerprints, votes->rows->n, NULL, NULL);
    bool *eligible = g_new0(bool, pool->n + 1);
    for (size_t s = 0; s < pool->n_shards; s++)
        fingerprint_set_add(seen, pool->shards[s]->fingerprints, pool->shards[s]->n, NULL,
                            eligible + pool->first_rows[s]);
    return eligible;
}

/* The map has a point for each of `examples`, and each vote for that text shares it. */
static GHashTable *place_rows(const data_map_t *map, const examples_t *examples,
                              const examples_t *votes, const GArray *rows)
{
    GHashTable *points = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; map && i < map->n; i++)
        g_hash_table_insert(by_text, &examples->fingerprints[i], &map->points[i]);
    for (size_t i = 0; i < rows->len; i++) {
        const map_point_t *found = g_hash_table_lookup(by_text, &votes->fingerprints[i]);
        if (!found)
            continue;
        cartal_point_t point = {found->confidence, found->variability, found->correctness,
                                region_name(found->region)};
        g_hash_table_insert(points, GSIZE_TO_POINTER(g_array_index(rows, uint32_t, i)),
                            g_memdup2(&point, sizeof point));
    }
    return points;
}

static cartal_round_t *run(const pool_t *pool, const char *const *labels, const char *options,
                           err_t *err)
{
    json_auto_t *values = boundary_parse(options, round_params, err);
    g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    OWNED(strings) *given = strings_new();
    if (!values || gather_labels(labels, pool->n, rows, given, err) < 0)
        return NULL;
    OWNED(strings) *classes = labels_classes(given);
    targets_t *targets = labels_to_targets(given, NULL, labels_task(given), classes, err);
    if (!targets)
        return NULL;
    OWNED(examples) *votes = examples_from_pool(pool, (uint32_t *)rows->data, rows->len, targets);
    size_t ties;
    OWNED(examples) *examples = consensus_of_duplicates(votes, &ties);
    g_autofree bool *eligible = find_eligible(pool, votes);

    round_spec_t spec = round_spec_defaults();
    params_bind(round_params, values, &spec);
    spec.classes = classes;
    OWNED(fit) *fit = NULL;
    OWNED(ranking) *ranking =
        round_run(&spec, examples, &(local_pool_t){pool, eligible}, NULL, &fit, err);
    if (!ranking)
        return NULL;
    cartal_round_t *self = g_new(cartal_round_t, 1);
    *self = (cartal_round_t){ranking->batch, g_new(cartal_pick_t, ranking->batch),
                             place_rows(fit->map, examples, votes, rows),
                             g_steal_pointer(&ranking->fallback)};
    for (size_t i = 0; i < self->n_picks; i++) {
        const pick_t *pick = &ranking->picks[i];
        self->picks[i] = (cartal_pick_t){pick->row, pick->score, (int)pick->topped_up};
    }
    return self;
}

cartal_round_t *cartal_round_new(const cartal_pool_t *pool, const char *const *labels,
                                 const char *options, cartal_error_t *error)
{
    err_t err = {0};
    return boundary_return(run(pool->features, labels, options, &err), &err, error);
}

void cartal_round_free(cartal_round_t *round)
{
    if (!round)
        return;
    g_free(round->picks);
    g_hash_table_unref(round->points);
    g_free(round->fallback);
    g_free(round);
}

const cartal_pick_t *cartal_round_pick(const cartal_round_t *round, size_t index)
{
    return index < round->n_picks ? &round->picks[index] : NULL;
}

const cartal_point_t *cartal_round_point(const cartal_round_t *round, size_t row)
{
    return g_hash_table_lookup(round->points, GSIZE_TO_POINTER(row));
}

const char *cartal_round_fallback(const cartal_round_t *round)
{
    return round->fallback;
}
