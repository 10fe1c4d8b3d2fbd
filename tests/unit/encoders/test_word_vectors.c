#include "cartography/base/rng.h"
#include "tests/support/run.h"
#include "tests/unit/encoders/helpers.h"

#include <unistd.h>

static const char GLOVE[] = "good 1 0\nbad 0 -2\nGood 8 8\n! 3 0.5\n";

static void assert_vector(const encoder_t *encoder, const char *text, float x, float y)
{
    const float *row = embed_one(encoder, text);
    ck_assert_msg(fabsf(row[0] - x) + fabsf(row[1] - y) < 1e-5f, "%s: %g %g", text, row[0], row[1]);
}

static const char *write_bytes(const char *name, const GByteArray *bytes)
{
    ck_assert(g_file_set_contents(name, (const char *)bytes->data, bytes->len, NULL));
    return name;
}

TEST(a_text_is_the_mean_of_its_known_words)
{
    OWNED(encoder) *encoder = open_ok(write_file("v", GLOVE));
    ck_assert_uint_eq(encoder_dimension(encoder), 2);
    assert_vector(encoder, "good unheard-of bad", 0.5f, -1);
    assert_vector(encoder, "Good", 8, 8);
    assert_vector(encoder, "(GOOD!)", 2, 0.25f);
    assert_vector(encoder, "nothing \xff known", 0, 0);
    assert_vector(encoder, "", 0, 0);
}

TEST(words_may_be_odd)
{
    OWNED(encoder) *encoder =
        open_ok(write_file("v", ". . . 9 9\n7 1 2\ne-mail 3 4\n天气 5 6\ne-mail 0 0\n"));
    assert_vector(encoder, "7 e-mail", 2, 3);
    assert_vector(encoder, "因为天气很好", 5, 6);
}

static GByteArray *binary_word2vec(const char *row_end)
{
    const char *words[] = {"good ", "bad ", "Good ", "! "};
    const float rows[][2] = {{1, 0}, {0, -2}, {8, 8}, {3, 0.5f}};
    GByteArray *bytes = g_byte_array_new();
    pack_array(bytes, "4 2\n", 4, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        pack_array(bytes, words[i], strlen(words[i]), 1);
        pack_array(bytes, rows[i], 2, sizeof(float));
        pack_array(bytes, row_end, strlen(row_end), 1);
    }
    return bytes;
}

TEST(every_spelling_of_a_table_is_the_same_encoder)
{
    const char *identity = identity_of(write_file("v", GLOVE));
    const char *spellings[] = {
        "4 2\ngood 1 0 \nbad 0 -2 \nGood 8 8 \n! 3 0.5 \n",
        "\ufeff4 2\r\ngood 1.0 0\r\nbad 0 -2e0\r\n\r\nGood +8 8.\r\n! 3 .5",
        "4 2\rgood 1 0\rbad 0 -2\rGood 8 8\r! 3 0.5\r",
        "good 1 0\rbad 0 -2\rGood 8 8\r! 3 0.5",
        "\ngood\t1\t0\nbad  0  -2\n Good 8 8\n! 3 0.50000000000000000000\n\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        ck_assert_str_eq(identity_of(write_file("other", spellings[i])), identity);
    g_autoptr(GByteArray) original = binary_word2vec("\n"), from_gensim = binary_word2vec("");
    ck_assert_str_eq(identity_of(write_bytes("a.bin", original)), identity);
    ck_assert_str_eq(identity_of(write_bytes("b.bin", from_gensim)), identity);
    run_ok("gzip v a.bin");
    ck_assert_str_eq(identity_of("v.gz"), identity);
    ck_assert_str_eq(identity_of("a.bin.gz"), identity);
    ck_assert_str_ne(identity_of(write_file("other", "good 1 0\n")), identity);

    ck_assert(truncate("v.gz", 30) == 0 && truncate("b.bin", 35) == 0);
    assert_contains(refusal("v.gz"), "cannot inflate it: unexpected end of file");
    assert_contains(refusal("b.bin"), "word 3: the file is cut short");
}

/* Long enough to cross the reader's buffer several times. */
TEST(numbers_are_read_as_strtod_reads_them)
{
    rng_t rng = rng_seeded(1, "numbers");
    g_autoptr(GString) file = g_string_new(NULL);
    OWNED(strings) *words = strings_new();
    static float expected[40000];
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        char word[16], number[64];
        g_snprintf(word, sizeof word, "w%zu", i);
        g_snprintf(number, sizeof number, "%.*f", (int)rng_below(&rng, 18), 9 * rng_normal(&rng));
        g_string_append_printf(file, "%s %s\n", word, number);
        strings_add(words, word);
        expected[i] = (float)g_ascii_strtod(number, NULL) + 0.0f;
    }
    OWNED(encoder) *encoder = open_ok(write_file("v", file->str));
    ck_assert_mem_eq(embed_all(encoder, words), expected, sizeof expected);
}

TEST(bad_files_are_refused_with_the_line)
{
    const char *cases[][2] = {
        {"a 1 2\nb 1\n", "encoder v: line 2: 1 numbers where the file's vectors have 2"},
        {"a 1 2\nb 1 nan\n", "line 2: \"nan\" is not a finite number"},
        {"a 1 1e99\n", "line 1: \"1e99\" is not a finite number"},
        {"a 0,5 0,25\n", "line 1: expected a word and its numbers"},
        {"3 2\na 1 2\n", "line 1 announces 3 words, but the file has 1"},
        {"999999999999 5000\n", "the dimension must be from 1 to 4096"},
        {"\xff\xfe", "UTF-16"},
        {"PK\3\4", "zip archive"},
        {"", "holds no word vectors"},
        {test_keep(g_strnfill(200000, 'a')), "line 1 is longer than 128 KiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(refusal(write_file("v", cases[i][0])), cases[i][1]);
    assert_contains(refusal("v:int8"), "is for transformers");
}

/* A model that the fastText program trained, and what its print-word-vectors gave. */
TEST(a_fasttext_model_builds_words_from_ngrams)
{
    const char *model = source_path("tests/fuzz/seeds/word_vectors/fasttext.bin");
    OWNED(encoder) *encoder = open_ok(model);
    assert_vector(encoder, "good", 0.14604f, -0.060763f);
    assert_vector(encoder, "café", -0.05746f, 0.001204f);
    assert_vector(encoder, "naïveté", 0.0040817f, -0.045088f);
    run_ok("head -c 150 '%s' > cut.bin", model);
    assert_contains(refusal("cut.bin"), "cut short");
}

DATA_TEST(published_files_open)
{
    OWNED(encoder) *glove = open_ok(data_path("as-published/test_glove.txt"));
    OWNED(encoder) *vec = open_ok(data_path("as-published/lee_fasttext.vec"));
    OWNED(encoder) *binary = open_ok(data_path("as-published/euclidean_vectors.bin"));
    assert_vector(glove, "the", 0.418f, 0.24968f);
    assert_vector(vec, "the", -0.65992f, 0.20966f);
    assert_vector(binary, "the", 0.42145327f, 0.93435585f);
}
