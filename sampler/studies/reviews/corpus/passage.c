#include "sampler/studies/reviews/corpus/passage.h"

#include "cartography/text/sentences.h"
#include "sampler/formats/span.h"

static void passage_clear(void *element)
{
    passage_t *self = element;
    g_free(self->id);
    g_free(self->type);
    json_decref(self->meta);
}

GArray *passages_new(void)
{
    GArray *self = g_array_new(false, false, sizeof(passage_t));
    g_array_set_clear_func(self, passage_clear);
    return self;
}

int passages_split(GArray *self, const char *text, const char *prefix, err_t *err)
{
    g_autoptr(GArray) sentences = sentences_split(text, strlen(text), err);
    for (size_t i = 0; sentences && i < sentences->len; i++) {
        sentence_t sentence = g_array_index(sentences, sentence_t, i);
        passage_t passage = {g_strdup_printf("%s@%zu", prefix, i), sentence.start, sentence.end};
        g_array_append_val(self, passage);
    }
    return sentences ? 0 : -1;
}

void passages_from_characters(GArray *self, const char *text)
{
    if (!self->len)
        return;
    size_t n = 0, length = strlen(text);
    g_autofree size_t *bytes = g_new(size_t, length + 1);
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        bytes[n++] = (size_t)(at - text);
    bytes[n] = length;
    for (size_t i = 0; i < self->len; i++) {
        passage_t *passage = passages_get(self, i);
        passage->start = bytes[MIN(passage->start, n)];
        passage->end = MAX(bytes[MIN(passage->end, n)], passage->start);
    }
}

size_t *passages_in_characters(const GArray *self, const char *text)
{
    size_t length = strlen(text);
    g_autofree size_t *characters = g_new0(size_t, length + 1);
    for (size_t i = 0; i < length; i++)
        characters[i + 1] = characters[i] + ((text[i] & 0xc0) != 0x80);
    size_t *offsets = g_new(size_t, 2 * self->len + 1);
    for (size_t i = 0; i < self->len; i++) {
        offsets[2 * i] = characters[passages_get(self, i)->start];
        offsets[2 * i + 1] = characters[passages_get(self, i)->end];
    }
    return offsets;
}

static int by_start(const void *a, const void *b)
{
    size_t first = ((const passage_t *)a)->start, second = ((const passage_t *)b)->start;
    return (first > second) - (first < second);
}

void passages_tidy(GArray *self, const char *text)
{
    g_array_sort(self, by_start);
    unsigned kept = 0;
    for (size_t i = 0, reached = 0; i < self->len; i++) {
        passage_t passage = *passages_get(self, i);
        reached = MAX(reached, passage.start);
        span_t content = span_trim(span_between(text + reached, text + MAX(passage.end, reached)));
        reached = MAX(reached, passage.end);
        if (!content.length)
            continue;
        passage.start = (size_t)(content.bytes - text);
        passage.end = passage.start + content.length;
        *passages_get(self, i) = *passages_get(self, kept);
        *passages_get(self, kept++) = passage;
    }
    g_array_set_size(self, kept);
}

char *passage_text(const passage_t *self, const char *text)
{
    return g_strchomp(sentence_text(text, (sentence_t){self->start, self->end}));
}

char *prose_line(const char *text)
{
    return passage_text(&(passage_t){.end = strlen(text)}, text);
}
