#include "workers/models/moderate.h"

#include "cartography/model/moderation.h"
#include "cartography/text/sentences.h"
#include "proto/params.h"

const param_t moderate_params[] = {
    {"threshold", PARAM_REAL, "SCORE",
     "Flag sentences that are harsher than this; by default, the class harsh"},
    {"high_is_harsh", PARAM_FLAG, NULL, "The model's high scores are the harsh ones, not its low"},
    {0},
};

typedef struct {
    const char *text;
    size_t byte;
    json_int_t character, line;
} cursor_t;

static void advance(cursor_t *self, size_t byte)
{
    self->character += g_utf8_strlen(self->text + self->byte, (gssize)(byte - self->byte));
    for (; self->byte < byte; self->byte++) {
        const char *at = self->text + self->byte;
        self->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
}

static json_t *verdict(const tone_scale_t *scale, const char *text, float score, cursor_t *cursor,
                       sentence_t sentence)
{
    advance(cursor, sentence.start);
    cursor_t start = *cursor;
    advance(cursor, sentence.end);
    /* Judged as it is shown, so that the two never disagree at a bound. */
    json_t *shown = prediction_number(score);
    return json_pack("{s:s, s:o, s:s, s:b, s:I, s:I, s:I}", "text", text, "score", shown, "class",
                     tone_name(tone_of(scale, json_real_value(shown))), "flagged",
                     tone_flagged(scale, json_real_value(shown)), "line", start.line, "start",
                     start.character, "end", cursor->character);
}

json_t *moderate_review(const trained_t *trained, const char *review, const json_t *params,
                        err_t *err)
{
    if (trained->model->task != TASK_REGRESS) {
        err_set(
            err, ERR_INPUT,
            "the model gives classes, and moderation needs scores: train it with --task regress");
        return NULL;
    }
    g_autoptr(GArray) sentences = sentences_split(review, strlen(review), err);
    if (!sentences)
        return NULL;
    OWNED(strings) *texts = strings_new();
    for (size_t i = 0; i < sentences->len; i++) {
        g_autofree char *text = sentence_text(review, g_array_index(sentences, sentence_t, i));
        strings_add(texts, text);
    }
    g_autofree float *scores = trained_apply(trained, texts, NULL, err);
    if (!scores)
        return NULL;

    tone_scale_t scale =
        tone_scale_of(&(tone_thresholds_t){0}, trained->model->lowest, trained->model->highest,
                      params_flag(params, "high_is_harsh"));
    if (json_object_get(params, "threshold"))
        scale.threshold = params_real(params, "threshold");
    cursor_t cursor = {review, .line = 1};
    json_t *rows = json_array();
    for (size_t i = 0; i < texts->n; i++)
        json_array_append_new(rows, verdict(&scale, strings_get(texts, i), scores[i], &cursor,
                                            g_array_index(sentences, sentence_t, i)));
    return rows;
}
