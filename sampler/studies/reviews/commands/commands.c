#include "sampler/studies/reviews/commands/commands.h"

#include "sampler/console/notes.h"
#include "sampler/formats/file.h"
#include "sampler/formats/label.h"
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/formats/load.h"

const param_t corpus_params[] = {
    {"text", PARAM_STRING, "COLUMN", "The column of a table that holds the text"},
    {"encoding", PARAM_STRING, "NAME", "Of tables and plain text, if it is not UTF-8"},
    {"scale", PARAM_STRINGS, "LOW:HIGH",
     "The range of the overall score, by default that of the scores found. Repeat it for each "
     "corpus"},
    {"score_field", PARAM_STRING, "NAME", "The column or field that holds the overall score"},
    {"score_word", PARAM_STRINGS, "WORDS=NUMBER",
     "The number for a score in words; may be repeated"},
    {0},
};

static json_t *parse_score_words(const json_t *given, err_t *err)
{
    json_auto_t *words = json_object();
    for (size_t i = 0; i < json_array_size(given); i++) {
        g_autofree char *pair = g_utf8_make_valid(json_string_value(json_array_get(given, i)), -1);
        char *equals = strrchr(pair, '=');
        double score;
        if (!equals || equals == pair || !label_score(g_strstrip(equals + 1), &score)) {
            err_set(err, ERR_USAGE, "--score-word is words and a number, as in 'Very good=4'");
            return NULL;
        }
        *equals = '\0';
        g_autofree char *key = form_key(pair);
        json_object_set_new(words, key, json_real(score));
    }
    return g_steal_pointer(&words);
}

static int parse_scale(const char *text, double *low, double *high, err_t *err)
{
    g_auto(GStrv) ends = g_strsplit(text, ":", -1);
    if (g_strv_length(ends) == 2 && label_score(ends[0], low) && label_score(ends[1], high) &&
        *low < *high)
        return 0;
    return err_set(err, ERR_USAGE, "--scale is the lowest and the highest score, as in 1:10");
}

review_corpus_t *corpus_open(const char *path, const args_t *args, size_t place, err_t *err)
{
    const json_t *scales = json_object_get(args->options, "scale");
    const char *scale =
        json_string_value(json_array_get(scales, MIN(place, json_array_size(scales) - 1)));
    double low = 0, high = 0;
    if (scale && parse_scale(scale, &low, &high, err) < 0)
        return NULL;
    json_auto_t *words = parse_score_words(json_object_get(args->options, "score_word"), err);
    if (!words)
        return NULL;
    corpus_options_t options = {.table = {.encoding = params_string(args->options, "encoding"),
                                          .text = params_string(args->options, "text")},
                                .score_field = params_string(args->options, "score_field"),
                                .score_words = words};
    OWNED(strings) *notes = strings_new();
    OWNED(review_corpus) *corpus = review_corpus_load(path, &options, notes, err);
    notes_print(notes);
    if (!corpus || (scale && review_corpus_set_range(corpus, low, high, err) < 0))
        return NULL;
    return g_steal_pointer(&corpus);
}

static void corpus_free(void *corpus)
{
    review_corpus_destroy(&(review_corpus_t *){corpus});
}

GPtrArray *corpus_open_all(const args_t *args, err_t *err)
{
    g_autoptr(GPtrArray) corpora = g_ptr_array_new_with_free_func(corpus_free);
    for (size_t i = 0; i < args->n_operands; i++) {
        review_corpus_t *corpus = corpus_open(args->operands[i], args, i, err);
        if (!corpus)
            return NULL;
        g_ptr_array_add(corpora, corpus);
    }
    return g_steal_pointer(&corpora);
}

int page_save(const page_t *page, const char *path, err_t *err)
{
    g_autofree char *html = page_html(page);
    return file_write(path, html, strlen(html), err);
}
