#include "cartography/learn/data_map.h"

#include "cartography/learn/outputs.h"

#include <math.h>
#include <stdlib.h>

const param_t region_params[] = {REGION_PARAMS(0), {0}};

const char *region_name(region_t region)
{
    return (const char *[]){"easy", "ambiguous", "hard"}[region];
}

/* `outputs` is the item's first epoch, and `scratch` holds 2 x width. */
static map_point_t follow_item(const targets_t *targets, size_t i, const float *outputs,
                               uint32_t epochs, double tolerance, float *scratch)
{
    uint32_t width = targets->width, n_correct = 0, forgetting = 0;
    float *activated = scratch, *totals = memset(scratch + width, 0, width * sizeof *scratch);
    double sum = 0, squares = 0, margins = 0;
    bool was_correct = false;
    for (uint32_t epoch = 0; epoch < epochs; epoch++, outputs += targets->n * width) {
        outputs_activate(targets->task, outputs, width, activated);
        for (uint32_t k = 0; k < width; k++)
            totals[k] += activated[k];
        grade_t grade = task_type(targets->task)->judge(targets, i, outputs, activated, tolerance);
        sum += grade.probability;
        squares += grade.probability * grade.probability;
        margins += grade.margin;
        n_correct += grade.correct;
        forgetting += was_correct && !grade.correct;
        was_correct = grade.correct;
    }
    double mean = sum / epochs;
    return (map_point_t){
        .confidence = (float)mean,
        .variability = (float)sqrt(fmax(0, squares / epochs - mean * mean)),
        .correctness = (float)n_correct / (float)epochs,
        .margin = (float)(margins / epochs),
        .forgetting = forgetting,
        .predicted = outputs_best(totals, width),
    };
}

static int compare_floats(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

void data_map_assign_regions(data_map_t *self, const region_bounds_t *bounds)
{
    /* Shares of epochs are floats, and must not fall off a bound that they equal. */
    const double slack = 1e-6;
    if (self->n == 0)
        return;
    g_autofree float *sorted = g_new(float, self->n);
    for (size_t i = 0; i < self->n; i++)
        sorted[i] = self->points[i].variability;
    qsort(sorted, self->n, sizeof *sorted, compare_floats);
    float steady = sorted[(size_t)(bounds->easy_variability * (double)(self->n - 1) + slack)];
    for (map_point_t *point = self->points; point < self->points + self->n; point++) {
        if (round(point->correctness * 5.0 + slack) / 5 <= bounds->hard_correctness + slack)
            point->region = REGION_HARD;
        else if (point->correctness >= bounds->easy_correctness - slack &&
                 point->variability <= steady)
            point->region = REGION_EASY;
        else
            point->region = REGION_AMBIGUOUS;
    }
}

data_map_t *data_map_new(const targets_t *targets, const float *outputs, uint32_t epochs,
                         const region_bounds_t *bounds)
{
    double mean, deviation = 1;
    if (targets->task == TASK_REGRESS)
        targets_spread(targets, &mean, &deviation);
    data_map_t *self = g_new(data_map_t, 1);
    *self = (data_map_t){targets->n, epochs, g_new(map_point_t, targets->n)};
    g_autofree float *scratch = g_new(float, 2 * targets->width);
    for (size_t i = 0; i < self->n; i++)
        self->points[i] =
            follow_item(targets, i, outputs + i * targets->width, epochs, deviation / 2, scratch);
    data_map_assign_regions(self, bounds);
    return self;
}

void data_map_destroy(data_map_t **self_p)
{
    if (*self_p)
        g_free((*self_p)->points);
    g_clear_pointer(self_p, g_free);
}

void data_map_pack(const data_map_t *self, GByteArray *out)
{
    pack_u32(out, (uint32_t)self->n);
    pack_u32(out, self->epochs);
    pack_array(out, self->points, self->n, sizeof *self->points);
}

data_map_t *data_map_unpack(unpack_t *in)
{
    OWNED(data_map) *self = g_new0(data_map_t, 1);
    self->n = unpack_u32(in);
    self->epochs = unpack_u32(in);
    self->points = unpack_array(in, self->n, sizeof *self->points);
    for (size_t i = 0; self->points && i < self->n; i++)
        unpack_require(in, self->points[i].region < N_REGIONS);
    return in->failed ? NULL : g_steal_pointer(&self);
}
