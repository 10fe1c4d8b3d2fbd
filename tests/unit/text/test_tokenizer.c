#include "cartography/base/rng.h"
#include "cartography/text/fold.h"
#include "cartography/text/tokenizer.h"
#include "tests/support/test.h"

static const char *joined(const tokenizer_t *tokens)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < tokens->n; i++)
        g_string_append_printf(out, "%s%.*s", i ? "|" : "",
                               (int)(tokens->ends[i] - tokens->starts[i]),
                               tokens->folded->str + tokens->starts[i]);
    return test_keep(g_string_free(out, FALSE));
}

static const char *split(const char *text)
{
    OWNED(tokenizer) *tokens = tokenizer_new();
    tokenizer_split(tokens, text, strlen(text));
    return joined(tokens);
}

static uint64_t fingerprint(const char *text)
{
    return text_fingerprint(text, strlen(text));
}

TEST(words_are_folded_and_symbols_stand_alone)
{
    ck_assert_str_eq(split("Don't  PANIC:\t42!?"), "don|'|t|panic|:|42|!|?");
    ck_assert_str_eq(split("Straße CAFE\u0301 ＡＢＣ"), "strasse|café|abc");
    ck_assert_str_eq(split("good👍👍 soft\u00adware"), "good|👍|👍|software");
    ck_assert_str_eq(split(" \n"), "");
}

TEST(scripts_without_spaces_are_split_into_words)
{
    ck_assert_str_eq(split("味道不错，速度很快"), "味道|不错|,|速度|很快");
    ck_assert_str_eq(split("ภาษาไทย"), "ภาษา|ไทย");
}

PROPERTY_TEST(the_fast_path_gives_the_same_tokens, 4)
{
    rng_t rng = rng_seeded((uint64_t)seed, "ascii");
    OWNED(tokenizer) *tokens = tokenizer_new();
    for (size_t length = 0; length < 300; length++) {
        char text[300];
        for (size_t i = 0; i < length; i++)
            text[i] = (char)(rng_below(&rng, 2) ? 'A' + rng_below(&rng, 58) : rng_below(&rng, 128));
        tokenizer_split(tokens, text, length);
        const char *fast = joined(tokens);
        tokenizer_split_unicode(tokens, text, length);
        ck_assert_str_eq(fast, joined(tokens));
    }
}

TEST(fingerprints_ignore_case_and_spacing_alone)
{
    ck_assert_uint_eq(fingerprint("Weak paper."), fingerprint(" weak \t\u00a0PAPER.\n"));
    ck_assert_uint_eq(fingerprint("CAFÉ"), fingerprint("cafe\u0301"));
    ck_assert_uint_ne(fingerprint("Weak paper."), fingerprint("Weak paper"));
    ck_assert_uint_ne(fingerprint("x²"), fingerprint("x2"));
    for (size_t length = 60; length < 5000; length += length < 70 ? 1 : 1007) {
        const char *long_word = test_keep(g_strnfill(length, 'A'));
        ck_assert_uint_eq(fingerprint(test_keep(g_strconcat(long_word, " b", NULL))),
                          fingerprint(test_keep(g_strconcat(long_word, "  B", NULL))));
    }
}

/* Stores hold fingerprints, so a change here would orphan their duplicate groups. */
TEST(fingerprints_are_frozen)
{
    ck_assert_uint_eq(fingerprint("Weak paper."), 0xfc467809a8a26116u);
}
