#include "cartography/survey/survey.h"

#include "cartography/geometry/similarity.h"
#include "cartography/learn/out_of_fold.h"
#include "cartography/survey/evidence.h"

enum {
    FOLDS = 4,
    FOLD_EPOCHS = 5,
    /* Rows that the axes and districts are made from. Answered ones are among them, because a
     * small kind of text can draw many picks. */
    BASIS_ANSWERED = 400,
    BASIS_WITHOUT_SAMPLE = 2000,
};

located_t survey_locate(const survey_t *self, const rows_t *rows)
{
    dense_t *places = places_of(self->places, rows);
    return (located_t){places, districts_assign(&self->districts, places)};
}

void located_clear(located_t *self)
{
    dense_destroy(&self->places);
    g_clear_pointer(&self->homes, g_free);
}

static located_t locate_first(const survey_t *self, const dense_t *places, size_t n)
{
    dense_t *first = dense_new(n, PLACE_AXES);
    memcpy(first->values, places->values, n * PLACE_AXES * sizeof *first->values);
    return (located_t){first, districts_assign(&self->districts, first)};
}

static void divide(survey_t *self, const survey_input_t *input)
{
    OWNED(rows) *answered = rows_select(input->labeled->rows, NULL, 0);
    rows_append(answered, input->labeled->rows);
    if (input->skipped)
        rows_append(answered, input->skipped);

    const rows_t *sample = input->sample && input->sample->n ? input->sample : NULL;
    OWNED(rows) *basis = rows_select(answered, NULL, 0);
    if (sample)
        rows_append(basis, sample);
    size_t spread = MIN(answered->n, sample ? BASIS_ANSWERED : BASIS_WITHOUT_SAMPLE);
    for (size_t i = 0; i < spread; i++)
        rows_add(basis, rows_get(answered, i * answered->n / spread));

    OWNED(dense) *own = NULL;
    self->places = places_new(basis, input->seed, &own);
    self->districts = districts_find(own, sample ? sample->n : basis->n, input->seed);
    self->answered = survey_locate(self, answered);
    self->sample = sample ? locate_first(self, own, sample->n)
                          : locate_first(self, self->answered.places, answered->n);
    for (size_t i = 0; i < answered->n; i++)
        (i < self->n_labeled ? self->labeled : self->skipped)[self->answered.homes[i]]++;
}

static double mean_correctness(const data_map_t *map)
{
    double sum = 0;
    for (size_t i = 0; i < map->n; i++)
        sum += map->points[i].correctness;
    return sum / (double)map->n;
}

/* Chance is how often the predictions fit the labels of other items. */
static double measure_chance(const targets_t *targets, const float *outputs)
{
    g_autofree uint32_t *shifted = g_new(uint32_t, targets->n);
    for (size_t i = 0; i < targets->n; i++)
        shifted[i] = (uint32_t)((i + targets->n / 2) % targets->n);
    OWNED(targets) *others = targets_select(targets, shifted, targets->n);
    OWNED(data_map) *map = data_map_new(others, outputs, 1, &(region_bounds_t){0});
    return mean_correctness(map);
}

static int hold_out(survey_t *self, const survey_input_t *input, err_t *err)
{
    const targets_t *targets = input->labeled->targets;
    OWNED(rows) *joined = places_join(input->labeled->rows, self->answered.places->values);
    examples_t placed = *input->labeled;
    placed.rows = joined; /* so that a district whose labels agree is learned from a few */
    OWNED(out_of_fold) *dynamics =
        out_of_fold_new(input->learner, &placed, NULL, FOLDS, FOLD_EPOCHS, input->seed, err);
    if (!dynamics)
        return -1;
    size_t size = targets->n * targets->width;
    g_autofree float *mean = g_new0(float, size);
    for (size_t epoch = 0; epoch < FOLD_EPOCHS; epoch++)
        for (size_t at = 0; at < size; at++)
            mean[at] += dynamics->held_out[epoch * size + at] / FOLD_EPOCHS;
    self->held_out = data_map_new(targets, dynamics->held_out, FOLD_EPOCHS, &input->bounds);
    self->chance = measure_chance(targets, mean);
    evidence_of_guesses(&self->districts, targets, mean, self->answered.homes, self->is_guessed);
    return 0;
}

survey_t *survey_new(const survey_input_t *input, err_t *err)
{
    OWNED(survey) *self = g_new0(survey_t, 1);
    self->n_labeled = input->labeled->rows->n;
    divide(self, input);
    if (input->skipped && input->skipped->n)
        evidence_of_skips(&self->districts, self->labeled, self->skipped, self->is_skipped);
    if (targets_vary(input->labeled->targets) && hold_out(self, input, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

void survey_destroy(survey_t **self_p)
{
    g_autofree survey_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    places_destroy(&self->places);
    located_clear(&self->answered);
    located_clear(&self->sample);
    data_map_destroy(&self->held_out);
}
