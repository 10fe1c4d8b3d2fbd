#include "sampler/local/map/atlas.h"

#include "cartography/stats/describe.h"
#include "sampler/formats/json_figure.h"
#include "sampler/formats/label.h"
#include "sampler/formats/targets.h"
#include "sampler/report/barren.h"
#include "workers/models/learners.h"
#include "workers/models/trained.h"

const param_t atlas_params[] = {
    {"epochs", PARAM_INT, "N", "Epochs to watch", "10", .min = 1, .max = 200},
    {"seed", PARAM_INT, "K", "Seed of the order of training", "0", .min = 0, .max = 1e15},
    {0},
};

void atlas_destroy(atlas_t **self_p)
{
    g_autofree atlas_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    items_destroy(&self->items);
    data_map_destroy(&self->map);
    strings_destroy(&self->classes);
    targets_destroy(&self->targets);
    g_free(self->outputs);
    suspects_destroy(&self->suspects);
    json_decref(self->barren);
}

region_bounds_t atlas_bounds(const json_t *options)
{
    region_bounds_t bounds = {0};
    params_bind(region_params, options, &bounds);
    return bounds;
}

void atlas_survey(atlas_t *self, uint32_t epochs, const rows_t *rows, const json_t *options)
{
    region_bounds_t bounds = atlas_bounds(options);
    self->map = data_map_new(self->targets, self->outputs, epochs, &bounds);
    self->suspects = suspects_new(self->targets, self->outputs, epochs, rows);
}

typedef struct {
    const items_t *labeled, *skipped;
} answered_t;

static int read_answered(const void *context, const uint32_t *rows, size_t n, items_t *items,
                         err_t *err G_GNUC_UNUSED)
{
    const answered_t *from = context;
    for (size_t i = 0; i < n; i++) {
        item_t item = rows[i] < from->labeled->n
                          ? items_get(from->labeled, rows[i])
                          : items_get(from->skipped, rows[i] - from->labeled->n);
        items_add(items, &item);
    }
    return 0;
}

/* In a space of all the answered texts: in that of the labeled ones, a skipped text of another
 * kind would have no known word. */
static int find_barren(atlas_t *self, const examples_t *labeled, const vectors_t *vectors,
                       const items_t *skipped, const featurizer_t *featurizer, uint64_t seed,
                       err_t *err)
{
    answered_t answered = {self->items, skipped};
    if (skipped->n == 0) {
        barren_list_t found = barren_among(labeled, NULL, seed);
        self->barren = barren_describe(&found, read_answered, &answered, err);
        return 0;
    }
    if (featurizer->dense && !featurizer->encoder)
        return err_set(err, ERR_USAGE, "--vectors has no rows for the items of --skipped");
    OWNED(vectors) *of_skipped = NULL;
    if (featurizer_vectors(featurizer, skipped->texts, NULL, NULL, &of_skipped, err) < 0)
        return -1;
    OWNED(pool) *pool = pool_featurize(self->items->texts, vectors, featurizer->sparse);
    OWNED(pool) *more = pool_featurize(skipped->texts, of_skipped, featurizer->sparse);
    for (size_t s = 0; s < more->n_shards; s++)
        pool_add(pool, g_steal_pointer(&more->shards[s]));
    pool_finish(pool, featurizer->sparse, labeled->rows->dense_dim);
    OWNED(examples) *with_labels =
        examples_from_pool(pool, NULL, self->items->n, targets_copy(self->targets));
    OWNED(examples) *passed_over =
        examples_from_texts(pool->space, skipped->texts, of_skipped, NULL);
    barren_list_t found = barren_among(with_labels, passed_over, seed);
    self->barren = barren_describe(&found, read_answered, &answered, err);
    return 0;
}

atlas_t *atlas_learn(gold_t *gold, const items_t *skipped, const char *task, const json_t *options,
                     const progress_t *progress, err_t *err)
{
    OWNED(atlas) *self = g_new0(atlas_t, 1);
    const items_t *items = self->items = g_steal_pointer(&gold->items);
    self->classes = labels_classes(items->labels);
    self->targets =
        labels_to_targets(items->labels, NULL, task ? task_parse(task) : labels_task(items->labels),
                          self->classes, err);
    if (!self->targets)
        return NULL;
    if (!targets_vary(self->targets)) {
        err_set(err, ERR_INPUT, "a map needs two different labels, and %s",
                items->n ? "all are the same" : "there is none yet");
        return NULL;
    }
    OWNED(learner) *learner = learner_open(params_string(options, "learner"),
                                           &(learner_options_t){.progress = progress}, err);
    OWNED(featurizer) *featurizer = learner ? featurizer_open(options, gold->vectors != NULL,
                                                              items->sparse_pairs, progress, err)
                                            : NULL;
    OWNED(vectors) *vectors = NULL;
    if (!featurizer ||
        featurizer_vectors(featurizer, items->texts, gold->vectors, progress, &vectors, err) < 0)
        return NULL;
    const featurizer_t embedded = {.sparse = featurizer->sparse, .dense = featurizer->dense};
    OWNED(space) *space = NULL;
    OWNED(examples) *features =
        featurizer_examples(&embedded, items->texts, vectors, &space, NULL, err);
    if (!features)
        return NULL;
    examples_t train = {features->rows, features->fingerprints, self->targets, items->texts};
    lesson_t lesson = {&train, .epochs = (uint32_t)params_int(options, "epochs"),
                       .seed = (uint64_t)params_int(options, "seed")};
    OWNED(outcome) *outcome = learner->teach(learner, &lesson, err);
    if (!outcome)
        return NULL;
    self->outputs = g_steal_pointer(&outcome->train_outputs);
    atlas_survey(self, outcome->epochs, features->rows, options);
    if (skipped && find_barren(self, &train, vectors, skipped, featurizer, lesson.seed, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

double atlas_doubt(const atlas_t *self, size_t i)
{
    return self->suspects ? self->suspects->doubts[i] : 1 - self->map->points[i].confidence;
}

bool atlas_disputes(const atlas_t *self, size_t i)
{
    return self->suspects ? self->suspects->disputed[i]
                          : self->map->points[i].region == REGION_HARD;
}

uint32_t *atlas_errors(const atlas_t *self, size_t *n)
{
    g_autofree double *keys = g_new(double, self->map->n);
    *n = 0;
    for (size_t i = 0; i < self->map->n; i++) {
        *n += atlas_disputes(self, i);
        keys[i] = atlas_disputes(self, i) ? -atlas_doubt(self, i) : 1;
    }
    return stats_order(keys, self->map->n);
}

static json_t *suggestion(const atlas_t *self, size_t i)
{
    if (!self->suspects || !self->suspects->disputed[i])
        return json_null();
    const targets_t *suggested = self->suspects->suggested;
    return task_type(suggested->task)->has_classes ? target_json(suggested, i, self->classes)
                                                   : json_figure(suggested->values[i]);
}

json_t *atlas_row(const atlas_t *self, size_t i)
{
    item_t item = items_get(self->items, i);
    const map_point_t *point = &self->map->points[i];
    return json_pack("{ss so so so so ss si so so so ss}", "id", item.id, "label",
                     label_to_json(item.label), "confidence", json_figure(point->confidence),
                     "variability", json_figure(point->variability), "correctness",
                     json_figure(point->correctness), "region", region_name(point->region),
                     "forgetting", (int)point->forgetting, "aum", json_figure(point->margin),
                     "doubt", json_figure(atlas_doubt(self, i)), "suggested", suggestion(self, i),
                     "text", item.text);
}

json_t *atlas_counts(const atlas_t *self)
{
    json_int_t regions[N_REGIONS] = {0}, errors = 0;
    for (size_t i = 0; i < self->map->n; i++) {
        regions[self->map->points[i].region]++;
        errors += atlas_disputes(self, i);
    }
    return json_pack("{sI sI sI sI sI}", "items", (json_int_t)self->map->n, "easy",
                     regions[REGION_EASY], "ambiguous", regions[REGION_AMBIGUOUS], "hard",
                     regions[REGION_HARD], "likely errors", errors);
}

int atlas_join_items(atlas_t *atlas, const items_t *known, const char *path, err_t *err)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < known->n; i++)
        g_hash_table_insert(places, (char *)strings_get(known->ids, i), GSIZE_TO_POINTER(i + 1));
    size_t width = atlas->classes ? atlas->classes->n : 0;
    g_autofree const char **names = g_new0(const char *, width + 1);
    for (size_t c = 0; c < width; c++)
        names[c] = strings_get(atlas->classes, c);
    OWNED(items) *joined = items_new();
    for (size_t i = 0; i < atlas->items->n; i++) {
        const char *id = strings_get(atlas->items->ids, i);
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, id));
        if (!place)
            return err_set(err, ERR_INPUT, "%s has no labeled item with the id %s", path, id);
        item_t item = items_get(known, place - 1);
        items_add(joined, &item);
        if (width)
            names[atlas->targets->classes[i]] = item.label;
    }
    strings_t *classes = width ? strings_of(names) : NULL;
    strings_destroy(&atlas->classes);
    items_destroy(&atlas->items);
    atlas->classes = classes;
    atlas->items = g_steal_pointer(&joined);
    return 0;
}
