#include "cartography/base/rng.h"
#include "cartography/text/prose.h"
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

TEST(initials_do_not_end_a_sentence_and_letters_do)
{
    ck_assert_str_eq(split("As shown by J. R. Firth in 1957, it is old. Ask É. Roux, or me."),
                     "As shown by J. R. Firth in 1957, it is old.|Ask É. Roux, or me.");
    ck_assert_str_eq(split("See Appendix B. Results, sadly, lack vitamin D. Patients differ."),
                     "See Appendix B.|Results, sadly, lack vitamin D.|Patients differ.");
    ck_assert_str_eq(split("Compare A and B. However, do it well."),
                     "Compare A and B.|However, do it well.");
}

static const char *const citations[] = {
    "[1] A. Abel, B. Brandt, C. Cho. Useless ideas. 2014.",
    "[Ng19] Why should I trust bad models? NeurIPS 2019.",
    "Rao, S., & Lind, P. (2011). Nothing works. Annals of Despair, 12(3), 33-58.",
    "Rao, S. (2011). Nothing works.",
    "2. Rao SK, Lind P, Ito M. Waste in trials. Lancet. 2009;374:86-9.",
    "- Maria Rao, Per Lind, and Mei Ito. 2020. Stupid backoff. In Proceedings of X, pages 1-9.",
    "Rao, Maria, and Per Lind. \"Garbage in, garbage out.\" arXiv preprint (2018).",
    "Rao et al., Failing loudly. ICML 2018.",
    "M. van der Berg and P. Lind, “Dumb agents,” in Proc. AAAI, 2017, pp. 1–8.",
    "[a] Bad nets. Rao et al. https://example.org/abs/1",
};

TEST(an_entry_of_a_list_of_references_is_one_citation)
{
    for (size_t i = 0; i < G_N_ELEMENTS(citations); i++) {
        g_autofree char *lines = g_strdup_printf("It is known.\n\n%s\n\nBad.", citations[i]);
        g_autofree char *line = g_strdup_printf("It is known. %s This is bad.", citations[i]);
        g_autofree char *apart = g_strdup_printf("It is known.|%s|Bad.", citations[i]);
        ck_assert_str_eq(split(lines), apart);
        ck_assert_msg(g_str_has_suffix(split(line), "|This is bad.") ||
                          !g_str_has_suffix(citations[i], "."),
                      "%s", split(line));
        ck_assert_msg(prose_kind(citations[i]) == PROSE_CITATION, "%s", citations[i]);
    }
    ck_assert_str_eq(split("[1]\u00a0A.\u00a0Abel,\u00a0B. Brandt.  Bad \r\nideas. 2014."),
                     "[1] A. Abel, B. Brandt. Bad ideas. 2014.");
    ck_assert_str_eq(split("[1] A. Abel. One. 2014. [2] B. Brandt. Two. 2015."),
                     "[1] A. Abel. One. 2014.|[2] B. Brandt. Two. 2015.");
}

static void check_kind(prose_kind_t kind, const char *const *texts)
{
    for (; *texts; texts++)
        ck_assert_msg(prose_kind(*texts) == kind, "%s is a %s", *texts,
                      prose_kind_name(prose_kind(*texts)));
}

TEST(only_a_writers_own_sentences_are_prose)
{
    check_kind(PROSE_CITATION, (const char *[]){"In Proceedings of the Workshop, 2019.",
                                                "Lind et al., 2019.", "ICML 2018.", NULL});
    check_kind(PROSE_FORMULA, (const char *[]){"$\\sum_i \\log p(y_i) = 0$", "x_t = f(x_{t-1})",
                                               "loss = -log(p) + λ * |w|", NULL});
    check_kind(PROSE_FRAGMENT,
               (const char *[]){"Dear editor,", "Best regards", "Weaknesses", "**Weak points**",
                                "Cons:", "## Bad things", "3.", "Page 3, line 14.", "N/A", "No.",
                                "- \"a terrible loss\"", "----", "p. 5: wrost -> worst",
                                "\"is fail\" should be \"fails\"", NULL});
    check_kind(PROSE_SENTENCE,
               (const char *[]){"Pathetic.", "Garbage", "utter garbage", "Weak.", "No novelty.",
                                "写得很差。", "$x_i = y^2$ is nonsense.", "\"You are all fools.\"",
                                "Rao et al. (2019) did it better, and honestly.",
                                "[1] This is garbage, as was shown at ICML 2014.",
                                "Sloppy, Lazy work that was stale in 2010.",
                                "Such drivel has no place at ICLR 2020.", NULL});
    ck_assert_str_eq(split("[1] Rao et al. did so in 2014. The authors are lazy."),
                     "[1] Rao et al. did so in 2014.|The authors are lazy.");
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
