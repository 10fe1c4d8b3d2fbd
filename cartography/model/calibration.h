/* What a model's held-out outputs say about it, and the confidence that follows from them. */
#pragma once

#include "cartography/learn/linear.h"
#include "cartography/learn/task.h"
#include "cartography/model/moderation.h"

/* All zero for a model that was not measured. */
typedef struct {
    uint32_t tested; /* labels that were held out */
    /* On those: the share with every label right, or the root mean square error of scores. Labels
     * that a strategy picked are harder than the pool, whose accuracy is the mean confidence. */
    float accuracy, error;
    /* With several labels, all are right with the product of their chances to this power, as they
     * are not independent. At 0, the confidence is the chance of the least sure one. */
    float power;
    tone_thresholds_t thresholds; /* of scores */
} calibration_t;

/* `held_out` has outputs for each target, from a model that was trained without it. */
calibration_t calibration_measure(const targets_t *targets, const float *held_out);
/* Temperature scaling, of the model and of `held_out`. No decision changes. */
void calibration_scale(linear_t *model, const targets_t *targets, float *held_out);
/* Its last step alone. A few labels that are simply wrong make the likeliest temperature too timid
 * for all other items, so this raises the confidence to within a standard error of the accuracy. */
void calibration_sharpen(linear_t *model, const targets_t *targets, float *held_out);

/* The task's `decide`, but returns the chance that the whole label is right. `self` may be NULL. */
float calibration_decide(const calibration_t *self, const float *activated, targets_t *out,
                         size_t to);

/* u32 tested; f32 accuracy, error and power; the thresholds. */
void calibration_pack(const calibration_t *self, GByteArray *out);
calibration_t calibration_unpack(unpack_t *in);
