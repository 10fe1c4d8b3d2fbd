#include "sampler/service/metrics.h"

static const double bucket_seconds[] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                        0.1,   0.25,   1,     5,    30};

typedef struct {
    uint64_t by_code[ERR_SYSTEM + 1];
    uint64_t within[G_N_ELEMENTS(bucket_seconds)];
    uint64_t calls;
    double seconds;
} tally_t;

struct metrics {
    GTree *tallies; /* by operation name */
};

static int compare_names(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

metrics_t *metrics_new(void)
{
    metrics_t *self = g_new(metrics_t, 1);
    self->tallies = g_tree_new_full(compare_names, NULL, NULL, g_free);
    return self;
}

void metrics_destroy(metrics_t **self_p)
{
    g_autofree metrics_t *self = g_steal_pointer(self_p);
    if (self)
        g_tree_unref(self->tallies);
}

void metrics_count_call(metrics_t *self, const operation_t *operation, err_code_t code,
                        double seconds)
{
    tally_t *tally = g_tree_lookup(self->tallies, operation->name);
    if (!tally)
        g_tree_insert(self->tallies, (char *)operation->name, tally = g_new0(tally_t, 1));
    tally->by_code[code]++;
    tally->calls++;
    tally->seconds += seconds;
    for (size_t i = 0; i < G_N_ELEMENTS(bucket_seconds); i++)
        tally->within[i] += seconds <= bucket_seconds[i];
}

void metrics_write_heading(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP cartal_%s %s.\n# TYPE cartal_%s %s\n", name, help, name,
                           type);
}

static gboolean write_outcomes(void *operation, void *value, void *out)
{
    const tally_t *tally = value;
    for (err_code_t code = ERR_NONE; code < G_N_ELEMENTS(tally->by_code); code++)
        if (code == ERR_NONE || tally->by_code[code])
            g_string_append_printf(
                out, "cartal_calls_total{operation=\"%s\",outcome=\"%s\"} %" G_GUINT64_FORMAT "\n",
                (char *)operation, code ? err_code_name(code) : "ok", tally->by_code[code]);
    return FALSE;
}

static gboolean write_durations(void *operation, void *value, void *out)
{
    const tally_t *tally = value;
    g_autofree char *label = g_strdup_printf("operation=\"%s\"", (char *)operation);
    for (size_t i = 0; i < G_N_ELEMENTS(bucket_seconds); i++)
        g_string_append_printf(out,
                               "cartal_call_seconds_bucket{%s,le=\"%g\"} %" G_GUINT64_FORMAT "\n",
                               label, bucket_seconds[i], tally->within[i]);
    g_string_append_printf(out,
                           "cartal_call_seconds_bucket{%s,le=\"+Inf\"} %" G_GUINT64_FORMAT "\n"
                           "cartal_call_seconds_sum{%s} %.6f\n"
                           "cartal_call_seconds_count{%s} %" G_GUINT64_FORMAT "\n",
                           label, tally->calls, label, tally->seconds, label, tally->calls);
    return FALSE;
}

void metrics_write(const metrics_t *self, GString *out)
{
    metrics_write_heading(out, "calls_total", "counter", "Calls answered, through any door");
    g_tree_foreach(self->tallies, write_outcomes, out);
    metrics_write_heading(out, "call_seconds", "histogram",
                          "Time from a call's arrival to its answer");
    g_tree_foreach(self->tallies, write_durations, out);
}

void metrics_write_gauge(GString *out, const char *name, const char *help, double value)
{
    metrics_write_heading(out, name, "gauge", help);
    g_string_append_printf(out, "cartal_%s %.15g\n", name, value);
}
