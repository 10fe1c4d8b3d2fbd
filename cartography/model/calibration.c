#include "cartography/model/calibration.h"

#include "cartography/blend/trust.h"
#include "cartography/model/quality.h"

#include <math.h>

/* Minus the log of the product of the chances of an item's decisions. */
static double doubt_of(const float *activated, uint32_t width)
{
    double doubt = 0;
    for (uint32_t c = 0; c < width; c++)
        doubt -= log((double)fmaxf(activated[c], 1 - activated[c]));
    return doubt;
}

/* The power at which the confidences add up to the items that are right. A few made-up items hold
 * it near 1. */
static float fit_power(const targets_t *targets, const float *held_out)
{
    const task_type_t *type = task_type(targets->task);
    const double made_up = 10;
    g_autofree float *chances = g_new(float, targets->width);
    g_autofree double *doubts = g_new(double, targets->n + 1);
    double right = made_up / 2, low = 0.01, high = 100;
    for (size_t i = 0; i < targets->n; i++) {
        const float *outputs = held_out + i * targets->width;
        type->activate(outputs, targets->width, chances);
        doubts[i] = doubt_of(chances, targets->width);
        right += type->judge(targets, i, outputs, chances, 0).correct;
    }
    while (high > low * 1.001) {
        double power = sqrt(low * high), expected = made_up * exp2(-power);
        for (size_t i = 0; i < targets->n; i++)
            expected += exp(-power * doubts[i]);
        if (expected > right)
            low = power;
        else
            high = power;
    }
    return (float)low;
}

calibration_t calibration_measure(const targets_t *targets, const float *held_out)
{
    const task_type_t *type = task_type(targets->task);
    calibration_t self = {.tested = (uint32_t)targets->n,
                          .power = type->several ? fit_power(targets, held_out) : 0};
    if (self.tested && type->has_classes) {
        self.accuracy = (float)metric_value(METRIC_ACCURACY, targets, held_out);
    } else if (self.tested) {
        self.error = (float)fmin(metric_value(METRIC_RMSE, targets, held_out), G_MAXFLOAT);
        self.thresholds = tone_thresholds_measure(targets->values, held_out, targets->n);
    }
    return self;
}

static void multiply(float *values, size_t n, float factor)
{
    for (size_t i = 0; i < n; i++)
        values[i] *= factor;
}

static void scale(linear_t *model, const targets_t *targets, float *held_out, float factor)
{
    multiply(held_out, targets->n * targets->width, factor);
    multiply(model->sparse_weights, (size_t)model->n_slots * model->stride, factor);
    multiply(model->dense_weights, (size_t)model->dense_dim * model->stride, factor);
    multiply(model->bias, model->stride, factor);
}

static double mean_confidence(const targets_t *targets, const float *held_out, float factor)
{
    uint32_t width = targets->width;
    g_autofree float *chances = g_new(float, width);
    double sum = 0;
    for (size_t i = 0; i < targets->n; i++) {
        memcpy(chances, held_out + i * width, width * sizeof *chances);
        multiply(chances, width, factor);
        task_classify.activate(chances, width, chances);
        sum += chances[outputs_best(chances, width)];
    }
    return sum / (double)targets->n;
}

void calibration_sharpen(linear_t *model, const targets_t *targets, float *held_out)
{
    if (task_type(targets->task)->several || !targets->n)
        return;
    double accuracy = metric_value(METRIC_ACCURACY, targets, held_out);
    double surely = accuracy - 0.5 / sqrt((double)targets->n);
    float factor = 1;
    while (factor < 2 && mean_confidence(targets, held_out, factor) < surely)
        factor *= 1.04f;
    scale(model, targets, held_out, factor);
}

void calibration_scale(linear_t *model, const targets_t *targets, float *held_out)
{
    float factor;
    trust_weigh(targets, &(witness_t){.logits = held_out, .usual = 1, .spread = 1}, 1, &factor);
    scale(model, targets, held_out, MAX(factor, 0.01f));
    calibration_sharpen(model, targets, held_out);
}

float calibration_decide(const calibration_t *self, const float *activated, targets_t *out,
                         size_t to)
{
    const task_type_t *type = task_type(out->task);
    float least_sure = type->decide(activated, out, to);
    if (!self || self->power == 0 || !type->several)
        return least_sure;
    return (float)exp(-self->power * doubt_of(activated, out->width));
}

void calibration_pack(const calibration_t *self, GByteArray *out)
{
    pack_u32(out, self->tested);
    pack_array(out, (float[]){self->accuracy, self->error, self->power}, 3, sizeof(float));
    tone_thresholds_pack(&self->thresholds, out);
}

calibration_t calibration_unpack(unpack_t *in)
{
    calibration_t self = {.tested = unpack_u32(in)};
    float *figures[] = {&self.accuracy, &self.error, &self.power};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        unpack_into(in, figures[i], sizeof(float));
        unpack_require(in, isfinite(*figures[i]) && *figures[i] >= 0);
    }
    self.thresholds = tone_thresholds_unpack(in);
    return self;
}
