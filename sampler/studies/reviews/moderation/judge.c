#include "sampler/studies/reviews/moderation/judge.h"

#include "proto/params.h"
#include "sampler/formats/file.h"
#include "sampler/formats/label.h"
#include "sampler/formats/read/reader.h"
#include "sampler/studies/reviews/corpus/passage.h"
#include "sampler/studies/reviews/formats/form.h"
#include "workers/models/harshness/default_model.h"

#include <math.h>

const param_t judge_params[] = {
    {"verdicts", PARAM_STRINGS, "FILE",
     "Sentences labeled harsh, poor-practice or regular, or from -1 to 1, for the default model to "
     "learn from; may be repeated"},
    {0},
};

/* The middle of each class on the paper's scale. */
static bool verdict_score(const char *label, double *score)
{
    static const double middles[N_TONES] = {-0.6, 0.05, 0.65};
    g_autofree char *given = form_key(label);
    for (tone_t tone = 0; tone < N_TONES; tone++) {
        g_autofree char *name = form_key(tone_name(tone));
        *score = middles[tone];
        if (g_str_equal(given, name))
            return true;
    }
    return label_score(label, score) && fabs(*score) <= 1;
}

static int read_verdicts(graded_t *verdicts, const char *path, const progress_t *progress,
                         err_t *err)
{
    OWNED(strings) *notes = strings_new();
    OWNED(items) *items = items_read(path, &(read_options_t){.mode = READ_LABELED}, notes, err);
    progress_notes(progress, notes);
    for (size_t i = 0; items && i < items->n; i++) {
        item_t item = items_get(items, i);
        double score;
        if (!*item.label)
            continue;
        if (!verdict_score(item.label, &score))
            return err_set(err, ERR_INPUT,
                           "%s: line %zu: a verdict is harsh, poor-practice, regular or a score "
                           "from -1 to 1, not \"%s\"",
                           path, item.line, item.label);
        g_autofree char *text = prose_line(item.text);
        graded_add(verdicts, text, (float)score);
    }
    return items ? 0 : -1;
}

static int open_default(judge_t *self, const json_t *options, const progress_t *progress,
                        err_t *err)
{
    if (params_flag(options, "high_is_harsh"))
        return err_set(
            err, ERR_USAGE,
            "--high-is-harsh is for a model of your own: the default's low scores are harsh");
    const json_t *paths = json_object_get(options, "verdicts");
    self->verdicts = paths ? graded_new() : NULL;
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (read_verdicts(self->verdicts, json_string_value(json_array_get(paths, i)), progress,
                          err) < 0)
            return -1;
    if (paths && !self->verdicts->texts->n)
        return err_set(err, ERR_INPUT, "--verdicts: no sentence has a label yet");
    self->trained =
        harshness_default_model(self->verdicts, params_string(options, "encoder"), progress, err);
    return self->trained ? 0 : -1;
}

static int open_file(judge_t *self, const json_t *options, const progress_t *progress, err_t *err)
{
    if (json_object_get(options, "verdicts"))
        return err_set(err, ERR_USAGE, "--verdicts teach the default model, so leave out %s",
                       self->path);
    g_autoptr(GBytes) file = file_read(self->path, MODEL_MAX_BYTES, err);
    if (!file)
        return -1;
    self->trained = trained_open(file, params_string(options, "encoder"), progress, err);
    return self->trained ? 0 : err_prefix(err, "%s", self->path);
}

judge_t *judge_open(const char *path, const json_t *options, const progress_t *progress, err_t *err)
{
    OWNED(judge) *self = g_new0(judge_t, 1);
    self->path = g_strdup(path);
    if ((path ? open_file : open_default)(self, options, progress, err) < 0 ||
        moderator_init(&self->moderator, self->trained, options, err) < 0)
        return NULL;
    self->moderator.verdicts = self->verdicts;
    return g_steal_pointer(&self);
}

void judge_destroy(judge_t **self_p)
{
    judge_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    trained_destroy(&self->trained);
    graded_destroy(&self->verdicts);
    g_free(self->path);
    g_free(self);
}

bool judge_is_makeshift(const judge_t *self)
{
    return !self->path && !self->trained->featurizer->encoder;
}

char *judge_describe(const judge_t *self)
{
    GString *text = g_string_new("Scores come from ");
    g_autofree char *name = self->path ? g_filename_display_basename(self->path) : NULL;
    g_string_append(text, name
                              ?: "cartal's default model, which learned from model-written and "
                                 "model-labelled examples");
    if (self->verdicts)
        g_string_append_printf(text, " and from %zu of your verdicts", self->verdicts->texts->n);
    const tone_scale_t *scale = &self->moderator.scale;
    g_string_append_printf(text,
                           ". %s scores are harsher, and a sentence is flagged %s %.2f. Citations, "
                           "formulas and fragments are never flagged.",
                           scale->high_is_harsh ? "Higher" : "Lower",
                           scale->high_is_harsh ? "above" : "below", scale->threshold);
    return g_string_free(text, false);
}
