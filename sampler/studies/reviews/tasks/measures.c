#include "sampler/studies/reviews/tasks/measures.h"

#include "cartography/stats/describe.h"
#include "sampler/formats/json_figure.h"

#include <math.h>

json_t *measure_row(const char *name, const double *values, size_t runs)
{
    bool defined = !isnan(stats_mean(values, runs));
    return json_pack("{s:s, s:o, s:o}", "metric", name, "median",
                     json_figure(defined ? stats_quantile(values, runs, 0.5) : NAN), "deviation",
                     json_figure(stats_deviation(values, runs)));
}

json_t *measure_set_interval(json_t *row, interval_t interval)
{
    json_object_set_new(row, "low", json_figure(interval.low));
    json_object_set_new(row, "high", json_figure(interval.high));
    return row;
}

json_t *measure_by(const char *name, const evaluation_t *evaluation, measure_fn *measure,
                   const void *context)
{
    const targets_t *truth = evaluation->truth;
    g_autofree double *values = g_new(double, evaluation->runs);
    double baseline = 0;
    for (size_t run = 0; run < evaluation->runs; run++) {
        size_t offset = run * truth->n * truth->width;
        values[run] = measure(truth, evaluation->outputs + offset, context);
        baseline += measure(truth, evaluation->baseline + offset, context) / evaluation->runs;
    }
    json_t *row = measure_row(name, values, evaluation->runs);
    json_object_set_new(row, "baseline", json_figure(baseline));
    return row;
}

json_t *measure_metric(const evaluation_t *evaluation, metric_t metric, double unit)
{
    summary_t summary = evaluation_summarize(evaluation, metric);
    return measure_set_interval(json_pack("{s:s, s:o, s:o, s:o}", "metric", metric_name(metric),
                                          "median", json_figure(unit * summary.median), "deviation",
                                          json_figure(unit * summary.deviation), "baseline",
                                          json_figure(unit * summary.baseline)),
                                (interval_t){0, unit * summary.low, unit * summary.high});
}
