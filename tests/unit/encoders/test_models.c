#include "cartography/base/rng.h"
#include "tests/support/tiny_model.h"
#include "tests/unit/encoders/helpers.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WIDTH = TINY_MODEL_WIDTH
};

static strings_t *random_texts(rng_t *rng, size_t n, size_t longest)
{
    strings_t *texts = strings_new();
    for (size_t i = 0; i < n; i++) {
        size_t length = rng_below(rng, longest);
        g_autofree char *text = g_malloc0(length + 1);
        while (length--)
            text[length] = "abcdefghijk  ."[rng_below(rng, 14)];
        strings_add(texts, text);
    }
    return texts;
}

static void assert_independent_of_company(const char *spec, uint64_t seed, size_t n, size_t longest)
{
    OWNED(encoder) *encoder = open_ok(spec);
    size_t width = encoder_dimension(encoder);
    rng_t rng = rng_seeded(seed, "texts");
    OWNED(strings) *texts = random_texts(&rng, n, longest);
    setenv("CARTAL_THREADS", "3", 1);
    const float *all = embed_all(encoder, texts);

    setenv("CARTAL_THREADS", "1", 1);
    g_autofree uint32_t *order = rng_permutation(&rng, n);
    OWNED(strings) *half = strings_select(texts, order, n / 2);
    const float *some = embed_all(encoder, half);
    for (size_t i = 0; i < half->n; i++)
        ck_assert_mem_eq(some + i * width, all + order[i] * width, width * sizeof *all);
    ck_assert_mem_eq(embed_one(encoder, strings_get(texts, 0)), all, width * sizeof *all);
}

PROPERTY_TEST(a_vector_does_not_depend_on_threads_or_other_texts, 4)
{
    tiny_model_write("model", (uint64_t)seed);
    assert_independent_of_company(seed % 2 ? "model:int8" : "model", (uint64_t)seed, 100, 250);
}

TEST(int8_is_close_to_float32)
{
    OWNED(encoder) *exact = open_ok(tiny_model_write("model", 1));
    OWNED(encoder) *quick = open_ok("model:int8");
    double similarity = cosine(embed_one(exact, "a text"), embed_one(quick, "a text"), WIDTH);
    ck_assert(similarity > 0.999 && similarity < 1 - 1e-7);
}

TEST(the_length_limit_is_the_models_own)
{
    OWNED(encoder) *encoder = open_ok(tiny_model_write("model", 1));
    const char *full = test_keep(g_strnfill(TINY_MODEL_MAX_TOKENS - 2, '.'));
    const float *expected = embed_one(encoder, full);
    const float *longer = embed_one(encoder, test_keep(g_strconcat(full, " more", NULL)));
    ck_assert_mem_eq(longer, expected, WIDTH * sizeof *expected);
    ck_assert_mem_ne(embed_one(encoder, full + 1), expected, WIDTH * sizeof *expected);

    tiny_model_edit("model/sentence_bert_config.json", "150", "1e30");
    OWNED(encoder) *unlimited = open_ok("model");
    size_t n;
    g_free(encoder_tokenize(unlimited, test_keep(g_strnfill(1000, '.')), &n));
    ck_assert_uint_eq(n, 200);
}

static const float *pooled(const char *mode)
{
    tiny_model_write("model", 1);
    tiny_model_edit("model/modules.json", ", {\"type\": \"models.Normalize\"}", "");
    tiny_model_edit("model/1_Pooling/config.json", "mean", mode);
    OWNED(encoder) *encoder = open_ok("model");
    return embed_one(encoder, "");
}

/* An empty text has two tokens, so the mean and the first give the other. */
TEST(the_poolings_agree_with_each_other)
{
    const float *mean = pooled("mean"), *first = pooled("cls"), *max = pooled("max");
    const float *rooted = pooled("mean_sqrt_len_tokens");
    ck_assert_double_lt(cosine(mean, first, WIDTH), 0.9999);
    for (size_t i = 0; i < WIDTH; i++) {
        ck_assert_float_eq_tol(max[i], MAX(first[i], 2 * mean[i] - first[i]), 1e-5f);
        ck_assert_float_eq_tol(rooted[i], mean[i] * sqrtf(2), 1e-5f);
    }
}

TEST(identity_follows_content_and_not_place)
{
    const char *identity = identity_of(tiny_model_write("a", 1));
    ck_assert_str_eq(identity, identity_of(tiny_model_write("b", 1)));
    ck_assert_str_ne(identity, identity_of("a:int8"));
    ck_assert_str_ne(identity, identity_of(tiny_model_write("c", 2)));
    tiny_model_edit("b/1_Pooling/config.json", "mean", "cls");
    ck_assert_str_ne(identity, identity_of("b"));
}

TEST(only_paths_become_absolute)
{
    tiny_model_write("model", 1);
    const char *spec = test_keep(encoder_absolute_spec("model:int8"));
    ck_assert(spec[0] == '/' && g_str_has_suffix(spec, "/model:int8"));
    ck_assert_str_eq(test_keep(encoder_absolute_spec("owner/name")), "owner/name");
}

static const struct {
    const char *file, *old, *new, *message;
} damage[] = {
    {"config.json", "\"bert", "\"gpt2", "config.json: model type \"gpt2\" is not supported"},
    {"config.json", "gelu", "relu", "activation \"relu\" is not supported"},
    {"config.json", "layers\": 2", "layers\": 3", "no tensor encoder.layer.2."},
    {"config.json", "heads\": 4", "heads\": 5", "shapes do not fit config.json"},
    {"config.json", "}", "", "config.json is damaged: line 1"},
    {"modules.json", "Normalize", "Dense", "module 2 (\"models.Dense\") is not supported"},
    {"modules.json", "1_Pooling", "../other", "not a plain folder name"},
    {"1_Pooling/config.json", "mean", "lasttoken", "this pooling is not supported"},
    {"tokenizer.json", "\"##z\": 54", "\"##z\": 55", "vectors for 55 tokens"},
    {"tokenizer.json", "\"[UNK]\": 0", "\"x\": 0", "tokenizer.json: the vocabulary is damaged"},
    {"tokenizer.json", "{", "version https://git-lfs.github.com", "only a Git LFS pointer"},
    {"model.safetensors", "{", "?", "model.safetensors: its header is damaged"},
    {"model.safetensors", "F32", "I32", "holds I32 numbers"},
    {"model.safetensors", "[55,48]", "[56,48]", "does not match its shape"},
    {"model.safetensors", "[200,48]", "[400,24]", "is 400 by 24, which does not fit"},
};

PROPERTY_TEST(a_damaged_or_unsupported_model_is_refused_with_the_cause, G_N_ELEMENTS(damage))
{
    tiny_model_write("model", 1);
    const char *path = test_keep(g_build_filename("model", damage[seed].file, NULL));
    tiny_model_edit(path, damage[seed].old, damage[seed].new);
    assert_contains(refusal("model"), damage[seed].message);
}

TEST(missing_things_are_named)
{
    tiny_model_write("model", 1);
    assert_contains(refusal("model/model.safetensors"), "name the model's folder");
    ck_assert_int_eq(truncate("model/model.safetensors", 100000), 0);
    assert_contains(refusal("model"), "model.safetensors: it is cut short");
    unlink("model/model.safetensors");
    assert_contains(refusal("model"), "encoder model: the model has no model.safetensors");
    assert_contains(refusal("./absent"), "no such file or folder");
    assert_contains(refusal("vectors/glove.txt"), "no such file or folder");
}

PROPERTY_TEST(weights_that_are_not_numbers_fail_the_embedding, 2)
{
    tiny_model_write("model", 1);
    g_autofree char *bytes = NULL;
    size_t size;
    ck_assert(g_file_get_contents("model/model.safetensors", &bytes, &size, NULL));
    memset(bytes + size - 1000, 0xff, 8); /* in the last linear layer */
    ck_assert(g_file_set_contents("model/model.safetensors", bytes, (gssize)size, NULL));
    OWNED(encoder) *encoder = open_ok(seed ? "model:int8" : "model");
    OWNED(strings) *texts = strings_of((const char *[]){"a", NULL});
    err_t err = {0};
    ck_assert(!encoder_embed(encoder, texts, NULL, &err));
    assert_contains(err.message, "weights are damaged");
}

/* The rest use the real all-MiniLM-L6-v2, from the cache or the hub. */

PROPERTY_TEST(minilm_does_not_depend_on_threads_or_other_texts, 2)
{
    assert_independent_of_company(seed ? "all-MiniLM-L6-v2:int8" : "all-MiniLM-L6-v2", 1, 16, 80);
}

TEST(minilm_matches_what_sentence_transformers_gave)
{
    json_auto_t *cases = json_load_file(source_path("tests/unit/encoders/minilm.json"), 0, NULL);
    ck_assert_uint_gt(json_array_size(cases), 20);
    OWNED(strings) *texts = strings_new();
    for (size_t i = 0; i < json_array_size(cases); i++)
        strings_add(texts, json_string_value(json_object_get(json_array_get(cases, i), "text")));
    OWNED(encoder) *exact = open_ok("all-MiniLM-L6-v2");
    OWNED(encoder) *quick = open_ok("all-MiniLM-L6-v2:int8");
    const float *rows = embed_all(exact, texts), *quick_rows = embed_all(quick, texts);
    size_t width = encoder_dimension(exact);
    for (size_t i = 0, n; i < texts->n; i++) {
        const json_t *expected = json_array_get(cases, i);
        g_autofree uint32_t *ids = encoder_tokenize(exact, strings_get(texts, i), &n);
        ck_assert_str_eq(ids_text(ids, n), json_string_value(json_object_get(expected, "ids")));
        const json_t *every_32nd = json_object_get(expected, "every_32nd");
        for (size_t j = 0; j < width; j += 32)
            ck_assert_double_eq_tol(rows[i * width + j],
                                    json_number_value(json_array_get(every_32nd, j / 32)), 5e-6);
        ck_assert_double_gt(cosine(rows + i * width, quick_rows + i * width, width), 0.99);
    }
}
