#include "workers/models/harshness/moderate.h"

#include "cartography/text/prose.h"
#include "proto/params.h"

const param_t moderate_params[] = {
    {"threshold", PARAM_REAL, "SCORE",
     "Flag sentences that are harsher than this; by default, the class harsh"},
    {"high_is_harsh", PARAM_FLAG, NULL, "The model's high scores are the harsh ones, not its low"},
    {0},
};

int moderator_init(moderator_t *self, const trained_t *trained, const json_t *params, err_t *err)
{
    const model_t *model = trained->model;
    if (model->task != TASK_REGRESS)
        return err_set(
            err, ERR_INPUT,
            "the model gives classes, and moderation needs scores: train it with --task regress");
    *self = (moderator_t){
        .trained = trained,
        .scale = tone_scale_of(&predictor_calibration(model->predictor)->thresholds, model->lowest,
                               model->highest, params_flag(params, "high_is_harsh"))};
    if (json_object_get(params, "threshold"))
        self->scale.threshold = params_real(params, "threshold");
    return 0;
}

static json_t *judged(const moderator_t *self, const char *text, float score)
{
    /* Judged as it is shown, so that the two never disagree at a bound. */
    json_t *shown = prediction_number(score);
    return json_pack("{s:s, s:o, s:s, s:b}", "text", text, "score", shown, "class",
                     tone_name(tone_of(&self->scale, json_real_value(shown))), "flagged",
                     tone_flagged(&self->scale, json_real_value(shown)));
}

/* Its score is the middle of the regular class, so that sorting by score never brings it up. */
static json_t *passed_over(const moderator_t *self, const char *text, prose_kind_t kind)
{
    const model_t *model = self->trained->model;
    double kindest = self->scale.high_is_harsh ? model->lowest : model->highest;
    return json_pack("{s:s, s:o, s:s, s:b, s:s}", "text", text, "score",
                     prediction_number((float)((self->scale.poor + kindest) / 2)), "class",
                     tone_name(TONE_REGULAR), "flagged", false, "passed_over",
                     prose_kind_name(kind));
}

json_t *moderate_sentences(const moderator_t *self, const strings_t *sentences, err_t *err)
{
    json_auto_t *rows = json_array();
    OWNED(strings) *open = strings_new();
    for (size_t i = 0; i < sentences->n; i++) {
        const char *text = strings_get(sentences, i);
        const float *verdict = graded_find(self->verdicts, text);
        prose_kind_t kind = prose_kind(text);
        json_t *row = verdict                  ? judged(self, text, *verdict)
                      : kind != PROSE_SENTENCE ? passed_over(self, text, kind)
                                               : json_null();
        if (json_is_null(row))
            strings_add(open, text);
        json_array_append_new(rows, row);
    }
    g_autofree float *scores = trained_apply(self->trained, open, NULL, err);
    if (!scores)
        return NULL;
    for (size_t i = 0, next = 0; i < sentences->n; i++)
        if (json_is_null(json_array_get(rows, i)))
            json_array_set_new(rows, i, judged(self, strings_get(sentences, i), scores[next++]));
    return g_steal_pointer(&rows);
}

static void advance(text_cursor_t *self, size_t byte)
{
    self->character += g_utf8_strlen(self->text + self->byte, (gssize)(byte - self->byte));
    for (; self->byte < byte; self->byte++) {
        const char *at = self->text + self->byte;
        self->line_breaks += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
}

void moderate_locate(json_t *row, text_cursor_t *cursor, sentence_t sentence)
{
    advance(cursor, sentence.start);
    json_object_set_new(row, "line", json_integer(cursor->line_breaks + 1));
    json_object_set_new(row, "start", json_integer(cursor->character));
    advance(cursor, sentence.end);
    json_object_set_new(row, "end", json_integer(cursor->character));
}

json_t *moderate_review(const moderator_t *self, const char *review, err_t *err)
{
    g_autoptr(GArray) sentences = sentences_split(review, strlen(review), err);
    if (!sentences)
        return NULL;
    OWNED(strings) *texts = strings_new();
    for (size_t i = 0; i < sentences->len; i++) {
        g_autofree char *text = sentence_text(review, g_array_index(sentences, sentence_t, i));
        strings_add(texts, text);
    }
    json_t *rows = moderate_sentences(self, texts, err);
    text_cursor_t cursor = {.text = review};
    for (size_t i = 0; i < json_array_size(rows); i++)
        moderate_locate(json_array_get(rows, i), &cursor, g_array_index(sentences, sentence_t, i));
    return rows;
}
