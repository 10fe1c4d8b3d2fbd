#include "sampler/local/map/atlas.h"

#include "cartography/stats/describe.h"
#include "sampler/formats/json_figure.h"
#include "sampler/formats/label.h"
#include "sampler/formats/targets.h"
#include "workers/models/learners.h"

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

static examples_t *featurize(const items_t *items, const vectors_t *given, const json_t *options,
                             const progress_t *progress, err_t *err)
{
    OWNED(featurizer) *featurizer =
        featurizer_open(options, given != NULL, items->sparse_pairs, progress, err);
    OWNED(space) *space = NULL;
    return featurizer ? featurizer_examples(featurizer, items->texts, given, &space, progress, err)
                      : NULL;
}

atlas_t *atlas_learn(gold_t *gold, const char *task, const json_t *options,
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
    OWNED(examples) *features =
        learner ? featurize(items, gold->vectors, options, progress, err) : NULL;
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
    if (suggested->task == TASK_CLASSIFY)
        return json_string(strings_get(self->classes, suggested->classes[i]));
    if (suggested->task == TASK_REGRESS)
        return json_figure(suggested->values[i]);
    json_t *names = json_array();
    for (size_t c = 0; c < suggested->width; c++)
        if (suggested->values[i * suggested->width + c] > 0)
            json_array_append_new(names, json_string(strings_get(self->classes, c)));
    return names;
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
