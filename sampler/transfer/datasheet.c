#include "sampler/transfer/datasheet.h"

#include "cartography/learn/task.h"
#include "proto/params.h"
#include "sampler/report/handout.h"
#include "sampler/scheduler/goals/splits.h"

#include <errno.h>
#include <math.h>

enum {
    ANSWERS_TO_TEST = 20
};

typedef struct {
    handout_t *sheet;
    const finished_set_t *set;
    const json_t *status, *settings, *agreement;
    const json_t *goal;  /* of the status, or NULL */
    const json_t *round; /* the last, or NULL */
} writing_t;

static void add_source_row(json_t *rows, const char *key, const char *name, source_counts_t counts,
                           const char *description)
{
    json_array_append_new(
        rows, json_pack("{s:s, s:I, s:I, s:I, s:s}", key, name, "rows",
                        (json_int_t)counts.by_person + (json_int_t)counts.by_model, "by_people",
                        (json_int_t)counts.by_person, "by_the_model", (json_int_t)counts.by_model,
                        "description", description ? description : ""));
}

static void describe_contents(const writing_t *self)
{
    const finished_set_t *set = self->set;
    handout_heading(self->sheet, "Contents");
    json_auto_t *rows = json_array();
    add_source_row(rows, "items", "all", set->all, NULL);
    if (set->out_of_scope.by_person + set->out_of_scope.by_model > 0)
        add_source_row(rows, "items", "out of scope, with no label", set->out_of_scope, NULL);
    handout_table(self->sheet, "items rows by_people by_the_model", rows);
    handout_paragraph(
        self->sheet,
        "%ld rows repeat the text of another, apart from case and spacing, and one "
        "answer covers all copies. "
        "The column label_source says who labeled each row. Labels that were imported "
        "count as people's.",
        params_int(self->status, "duplicates"));
    if (!json_object_get(set->first_page, "test"))
        return;
    json_array_clear(rows);
    for (split_part_t part = SPLIT_TRAIN; part <= SPLIT_TEST; part++)
        json_array_append_new(rows, json_pack("{s:s, s:I}", "split", split_part_name(part), "rows",
                                              (json_int_t)set->parts[part]));
    handout_table(self->sheet, "split rows", rows);
    handout_paragraph(self->sheet,
                      "Classes are divided in proportion, and copies of a text share a "
                      "split. The test part has only people's labels of "
                      "items that were drawn at random from those still unanswered. "
                      "Difficult items had been picked before many of these draws, "
                      "so it is likely easier than the whole set.");
}

static void describe_classes(const writing_t *self)
{
    OWNED(strings) *names = params_strings(self->settings, "classes");
    const json_t *descriptions = json_object_get(self->settings, "descriptions");
    json_auto_t *rows = json_array();
    for (size_t c = 0; c < names->n; c++) {
        const char *name = strings_get(names, c);
        const source_counts_t *counts = g_hash_table_lookup(self->set->classes, name);
        add_source_row(rows, "class", name, counts ? *counts : (source_counts_t){0},
                       params_string(descriptions, name));
    }
    if (names->n == 0)
        return;
    handout_heading(self->sheet, "Classes");
    handout_table(self->sheet,
                  json_object_size(descriptions) ? "class rows by_people by_the_model description"
                                                 : "class rows by_people by_the_model",
                  rows);
}

static void describe_people(const writing_t *self)
{
    const char *guidelines = params_string(self->settings, "guidelines");
    handout_heading(self->sheet, "Guidelines");
    if (guidelines && *guidelines)
        handout_quote(self->sheet, guidelines);
    else
        handout_paragraph(self->sheet, "The project has none.");
    handout_heading(self->sheet, "Agreement");
    handout_paragraph(self->sheet, "Annotators: %ld. Opinions asked for on each item: %ld.",
                      params_int(self->status, "annotators"),
                      params_int(self->settings, "overlap"));
    if (json_is_number(json_object_get(self->agreement, "alpha")))
        handout_paragraph(
            self->sheet,
            "Krippendorff's alpha is %.3f on the %ld texts that several labeled. They differ on "
            "%ld, of which %ld are ties that the model labels.",
            params_real(self->agreement, "alpha"), params_int(self->agreement, "shared"),
            params_int(self->agreement, "conflicts"), params_int(self->agreement, "ties"));
    else
        handout_paragraph(
            self->sheet,
            "Too few texts were labeled by more than one person to measure their agreement.");
}

static void plot_curve(const writing_t *self)
{
    const json_t *curve = json_object_get(self->goal, "curve");
    size_t n = json_array_size(curve);
    g_autofree double *answers = g_new(double, n + 1), *estimates = g_new(double, n + 1);
    for (size_t i = 0; i < n; i++) {
        answers[i] = params_real(json_array_get(curve, i), "answers");
        estimates[i] = params_real(json_array_get(curve, i), "estimate");
    }
    OWNED(plot) *plot = plot_new(
        (plot_frame_t){.x = {.label = "people's answers"},
                       .y = {.label = params_string(self->goal, "kind"), .percent = true}});
    plot_line(plot, NULL, NULL, answers, estimates, NULL, NULL, n);
    if (n > 1)
        handout_plot(self->sheet, plot,
                     "The estimate as answers came in. Before an audit it is the model's own.");
}

static void describe_method(const writing_t *self)
{
    handout_heading(self->sheet, "Method");
    handout_paragraph(
        self->sheet,
        "Made with cartal " CARTAL_VERSION
        ". Active learning chose the items that people answered. A linear model labeled the rest. "
        "It learned from those answers, from the unlabeled texts and, with an encoder and declared "
        "classes, from the classes' names.");
    json_auto_t *rows = json_array();
    for (const char *const *key =
             (const char *[]){"task", "encoder", "features", "consensus", "goal", "target", NULL};
         *key; key++)
        if (params_string(self->settings, *key))
            json_array_append_new(rows, json_pack("{s:s, s:s}", "setting", *key, "value",
                                                  params_string(self->settings, *key)));
    if (params_string(self->round, "strategy"))
        json_array_append_new(rows, json_pack("{s:s, s:s}", "setting", "the last round's strategy",
                                              "value", params_string(self->round, "strategy")));
    handout_table(self->sheet, "setting value", rows);
    const json_t *sources = json_object_get(self->status, "sources");
    if (sources) {
        handout_paragraph(
            self->sheet,
            "The model also went by these other models' suggestions, as far as people's "
            "labels bore them out. Their accuracy is on the random draws that people checked.");
        handout_table(self->sheet, "source items checked right accuracy", sources);
    }
    if (self->goal)
        plot_curve(self);
}

static void describe_estimate(const writing_t *self)
{
    const finished_set_t *set = self->set;
    double rows = (double)(set->all.by_person + set->all.by_model);
    if (json_object_get(set->first_page, "error"))
        handout_paragraph(
            self->sheet,
            "On labels that were held out, the model's scores have a root mean square "
            "error of %.3g. No audit has checked that.",
            params_real(set->first_page, "error"));
    else if (set->all.by_model > 0 && params_int(self->status, "labeled") < ANSWERS_TO_TEST)
        handout_paragraph(self->sheet, "No audit of accuracy covers the model's labels, and people "
                                       "have given too few to tell how good they are.");
    else if (set->all.by_model > 0 && isfinite(set->sum_confidence))
        handout_paragraph(self->sheet,
                          "No audit of accuracy covers the model's labels. By its own confidence, "
                          "about %.1f%% of all rows are right.",
                          100 * ((double)set->all.by_person + set->sum_confidence) / rows);
    else if (set->all.by_model == 0)
        handout_paragraph(self->sheet, "People answered every row.");
}

static void describe_certificate(const writing_t *self)
{
    const json_t *goal = self->goal;
    bool is_recall = g_strcmp0(params_string(goal, "kind"), "recall") == 0;
    bool covers_labels = params_int(self->set->first_page, "certificate") > 0;
    handout_heading(self->sheet, "Certificate");
    if (!params_flag(goal, "met") || (!is_recall && !covers_labels)) {
        handout_paragraph(self->sheet, "There is none: %s.",
                          goal ? "the project's goal is not met" : "the project has no goal");
        describe_estimate(self);
        return;
    }
    handout_paragraph(
        self->sheet,
        "With %.0f%% confidence, %s at least %.2f%% of %s. The estimate is %.1f%%, and "
        "the goal was %.4g%%.",
        100 * params_real(goal, "confidence"),
        is_recall ? "people have found" : "the labels are right in", 100 * params_real(goal, "low"),
        is_recall ? "the rows of the target class" : "all rows",
        100 * params_real(goal, "estimate"), 100 * params_real(goal, "wanted"));
    handout_paragraph(
        self->sheet,
        "This rests on audit number %ld. It drew %ld texts at random from those that nobody had "
        "answered, and %ld of them %s. "
        "The test holds however often it is looked at, and the project's audits share the risk of "
        "a false certificate.",
        params_int(goal, "audits"), params_int(goal, "audited"), params_int(goal, "misses"),
        is_recall ? "were of the target class"
                  : "differed from the model's labels, which were frozen before the draw");
    handout_paragraph(self->sheet,
                      "It assumes that people's answers are right, skips included, and "
                      "that they answered the audit like any other item. "
                      "It is about the rows of this set as a whole: not about one "
                      "class, one split, or other texts.");
    if (is_recall)
        describe_estimate(self);
}

int datasheet_write(const transfer_t *transfer, const finished_set_t *set, bool as_markdown,
                    FILE *out, err_t *err)
{
    json_auto_t *project = json_pack("{s:s}", "project", transfer->project);
    json_auto_t *status = remote_call(transfer->remote, "status", json_copy(project), err);
    json_auto_t *settings =
        status ? remote_call(transfer->remote, "project_show", json_copy(project), err) : NULL;
    json_auto_t *agreement =
        settings ? remote_call(transfer->remote, "agreement", json_copy(project), err) : NULL;
    json_auto_t *rounds =
        agreement ? remote_call(transfer->remote, "rounds",
                                json_pack("{s:s, s:i, s:I}", "project", transfer->project, "limit",
                                          1, "before", params_int(status, "round") + 1),
                                err)
                  : NULL;
    if (!rounds)
        return -1;
    g_autofree char *title = g_strdup_printf("Datasheet of %s", transfer->project);
    OWNED(handout) *sheet = handout_new(title, as_markdown);
    writing_t self = {.sheet = sheet,
                      .set = set,
                      .status = status,
                      .settings = settings,
                      .agreement = agreement,
                      .goal = json_object_get(status, "goal"),
                      .round = json_array_get(json_object_get(rounds, "rounds"), 0)};
    describe_certificate(&self);
    describe_contents(&self);
    describe_classes(&self);
    describe_people(&self);
    describe_method(&self);
    g_autofree char *text = handout_text(sheet);
    if (fputs(text, out) < 0 || fflush(out) != 0)
        return err_set(err, ERR_SYSTEM, "cannot write the datasheet: %s", g_strerror(errno));
    return 0;
}
