#include "cartography/model/moderation.h"

static const double harsh_bound = -0.2, poor_bound = 0.3;

const char *tone_name(tone_t tone)
{
    static const char *const names[] = {"harsh", "poor-practice", "regular"};
    return names[tone];
}

tone_scale_t tone_scale_of(const model_t *model, bool high_is_harsh)
{
    double low = model->lowest, high = model->highest;
    bool papers_scale = low >= -1 && low < 0 && high > 0 && high <= 1;
    double middle = papers_scale ? 0 : (low + high) / 2;
    double unit = (papers_scale ? 1 : (high - low) / 2) * (high_is_harsh ? -1 : 1);
    double harsh = middle + harsh_bound * unit;
    return (tone_scale_t){harsh, middle + poor_bound * unit, harsh, high_is_harsh};
}

static bool harsher(const tone_scale_t *scale, double a, double b)
{
    return scale->high_is_harsh ? a > b : a < b;
}

tone_t tone_of(const tone_scale_t *scale, double score)
{
    if (harsher(scale, score, scale->harsh))
        return TONE_HARSH;
    return harsher(scale, scale->poor, score) ? TONE_REGULAR : TONE_POOR_PRACTICE;
}

bool tone_flagged(const tone_scale_t *scale, double score)
{
    return harsher(scale, score, scale->threshold);
}
