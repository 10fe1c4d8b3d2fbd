#include "cartography/base/rng.h"
#include "cartography/text/sentences.h"
#include "tests/support/test.h"

/* The sentences, joined by "|". */
static const char *split(const char *text)
{
    err_t err = {0};
    g_autoptr(GArray) sentences = sentences_split(text, strlen(text), &err);
    ck_assert_msg(sentences, "%s", err.message);
    GString *joined = g_string_new("");
    for (size_t i = 0; i < sentences->len; i++) {
        g_autofree char *sentence = sentence_text(text, g_array_index(sentences, sentence_t, i));
        g_string_append_printf(joined, "%s%s", i ? "|" : "", sentence);
    }
    return test_keep(g_string_free(joined, false));
}

TEST(splits_at_stops_in_any_script)
{
    ck_assert_str_eq(split(" Weak work. Why bother?  No!\n"), "Weak work.|Why bother?|No!");
    ck_assert_str_eq(split("写得很差。没有新意。"), "写得很差。|没有新意。");
    ck_assert_str_eq(split(" \n\n "), "");
}

TEST(abbreviations_and_numbers_do_not_end_a_sentence)
{
    ck_assert_str_eq(split("See Fig. 3. It gives 0.5, e.g. BERT vs. ELMo. Why?"),
                     "See Fig. 3.|It gives 0.5, e.g. BERT vs. ELMo.|Why?");
    ck_assert_str_eq(split("Cite Li et al. (2019). So do Wu et al. This is old."),
                     "Cite Li et al. (2019).|So do Wu et al.|This is old.");
}

TEST(list_items_and_headings_stand_alone)
{
    ck_assert_str_eq(split("Weaknesses\n1. No baseline\n2. Too long\n- typos\n(a) one more"),
                     "Weaknesses|1. No baseline|2. Too long|- typos|(a) one more");
}

TEST(wrapped_lines_are_joined_whatever_ends_them)
{
    const char *lines[] = {"The method is compared with nothing but an untuned copy of",
                           "BERT, which says",
                           "little. Sad.",
                           "",
                           "next paragraph",
                           NULL};
    const char *const endings[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        ck_assert_str_eq(split(test_keep(g_strjoinv(endings[i], (char **)lines))),
                         "The method is compared with nothing but an untuned copy of BERT, which "
                         "says little.|Sad.|next paragraph");
}

TEST(refuses_what_is_not_utf8)
{
    err_t err = {0};
    ck_assert_ptr_null(sentences_split("caf\xe9", 4, &err));
    ck_assert_int_eq(err.code, ERR_INPUT);
}

static const char *without(const char *text, const char *characters)
{
    g_auto(GStrv) parts = g_strsplit_set(text, characters, -1);
    return test_keep(g_strjoinv("", parts));
}

PROPERTY_TEST(nothing_but_space_is_lost, 20)
{
    const char *const pieces[] = {"Fig.", " ", " ", "\n", "\r\n", ".", "1", "é", "Word",
                                  "al.",  "(", "?", "- ", "好",   "😀", "a", ":"};
    rng_t rng = rng_seeded((uint64_t)seed, "text");
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < 300; i++)
        g_string_append(text, pieces[rng_below(&rng, G_N_ELEMENTS(pieces))]);
    ck_assert_str_eq(without(split(text->str), " |"), without(text->str, " \r\n"));
}
