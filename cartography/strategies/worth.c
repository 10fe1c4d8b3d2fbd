#include "cartography/strategies/worth.h"

#include "cartography/learn/solvers.h"

#include <math.h>

enum {
    MAX_EXAMPLES = 1000 /* of each of g's two classes */
};

/* From this probability on, a district's labels count as guesses. */
static const double likely = 0.6;
/* g's decision value d gives the log odds steepness * (d + lean). Barren examples are the fewer, so
 * without the lean their borders would be drawn too tight. */
static const double steepness = 4, lean = 0.1;

/* What g trains on: positions among the survey's answered items, and whether each is barren. */
typedef struct {
    uint32_t *items;
    targets_t *barren;
    size_t counts[2];
} lessons_t;

static void add_lesson(lessons_t *self, size_t item, bool barren)
{
    if (self->counts[barren] == MAX_EXAMPLES)
        return;
    self->counts[barren]++;
    self->items[self->barren->n] = (uint32_t)item;
    self->barren->classes[self->barren->n++] = barren;
}

/* In a district of guesses, some labels look easy by luck, so those count as neither. */
static void list_lessons(lessons_t *self, const round_spec_t *spec, const survey_t *survey)
{
    for (size_t i = survey->n_labeled; i < survey->answered.places->rows; i++)
        add_lesson(self, i, true);
    for (size_t i = 0; i < survey->n_labeled; i++) {
        region_t region = survey->held_out ? survey->held_out->points[i].region : REGION_AMBIGUOUS;
        bool guessed = survey->is_guessed[survey->answered.homes[i]] > likely;
        if (region != REGION_EASY || !(guessed || spec->without_easy))
            add_lesson(self, i, guessed);
    }
}

static rows_t *gather_texts(const selection_t *selection, const lessons_t *lessons)
{
    const rows_t *labeled = selection->labeled->rows;
    rows_t *rows = rows_select(labeled, NULL, 0);
    for (size_t l = 0; l < lessons->barren->n; l++) {
        size_t i = lessons->items[l];
        rows_add(rows, i < labeled->n ? rows_get(labeled, i)
                                      : rows_get(selection->skipped, i - labeled->n));
    }
    return rows;
}

/* Writes two outputs for each row. The kernel machine sees only the places, for its time grows
 * with the product of its examples, the rows and their features. */
static void train_and_apply(const selection_t *selection, const survey_t *survey,
                            const lessons_t *lessons, const rows_t *rows, const dense_t *places,
                            float *outputs)
{
    const dense_t *answered = survey->answered.places;
    OWNED(rows) *all = rows_from_dense(answered->values, answered->rows, PLACE_AXES);
    OWNED(rows) *known = rows_select(all, lessons->items, lessons->barren->n);
    solver_options_t options = {
        .loss = LOSS_SQUARED_HINGE_DUAL, .cost = 1, .tolerance = 0.1, .bias = 1};
    if (g_str_equal(selection->spec->g, "rbf")) {
        OWNED(rbf) *g = rbf_train(known, lessons->barren, &options, 0);
        OWNED(rows) *asked = rows_from_dense(places->values, places->rows, PLACE_AXES);
        rbf_apply(g, asked, outputs);
        return;
    }
    OWNED(rows) *texts = gather_texts(selection, lessons);
    OWNED(rows) *train = places_join(texts, known->dense);
    OWNED(linear) *g = solver_train(train, lessons->barren, &options);
    OWNED(rows) *asked = places_join(rows, places->values);
    linear_apply(g, asked, outputs);
}

void worth_estimate(const selection_t *selection, const survey_t *survey, const rows_t *rows,
                    const located_t *located, double *worths)
{
    g_autofree uint32_t *items = g_new(uint32_t, 2 * (size_t)MAX_EXAMPLES);
    OWNED(targets) *barren = targets_new(TASK_CLASSIFY, 2 * (size_t)MAX_EXAMPLES, 2);
    barren->n = 0;
    lessons_t lessons = {.items = items, .barren = barren};
    list_lessons(&lessons, selection->spec, survey);
    if (!targets_vary(barren)) {
        for (size_t i = 0; i < rows->n; i++)
            worths[i] = 1;
        return;
    }
    g_autofree float *outputs = g_new(float, 2 * rows->n);
    train_and_apply(selection, survey, &lessons, rows, located->places, outputs);
    for (size_t i = 0; i < rows->n; i++)
        worths[i] = 1 / (1 + exp(steepness * (outputs[2 * i + 1] - outputs[2 * i] + lean)));
}
