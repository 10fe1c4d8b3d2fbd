#include "tests/unit/encoders/helpers.h"
#include "workers/models/encoders/tokenizer_json.h"

#define ENDS "'post_processor': {'cls': ['<s>', 1], 'sep': ['</s>', 2]}"
#define WORDPIECE                                                                         \
    ENDS ", 'normalizer': {'type': 'BertNormalizer'},"                                    \
         "'pre_tokenizer': {'type': 'BertPreTokenizer'},"                                 \
         "'model': {'unk_token': '?!', 'continuing_subword_prefix': '##',"                \
         "'max_input_chars_per_word': 8, 'vocab': {'?!': 0, 'un': 3, 'u': 4, '##do': 5, " \
         "'##d': 6, 'cafe': 7, ',': 8, '中': 9}}"
#define UNIGRAM                                                                                 \
    ENDS ", 'pre_tokenizer': {'type': 'Metaspace', 'replacement': '▁'},"                      \
         "'model': {'unk_id': 0, 'vocab': [['<unk>', 0], ['<s>', 0], ['</s>', 0], ['▁', -1]," \
         "['▁ab', -5], ['▁a', -2], ['bc', -2], ['c', -2]]}"

static model_tokenizer_t *build(const char *fields, err_t *err)
{
    const char *text = test_keep(g_strdelimit(g_strconcat("{", fields, "}", NULL), "'", '"'));
    json_auto_t *description = json_loads(text, 0, NULL);
    ck_assert_msg(description, "%s", text);
    size_t n_ids;
    return tokenizer_from_json(description, NULL, false, &n_ids, err);
}

static const char *ids(const char *fields, const char *text)
{
    err_t err = {0};
    OWNED(model_tokenizer) *tokenizer = build(fields, &err);
    ck_assert_msg(tokenizer, "%s", err.message);
    size_t n;
    g_autofree uint32_t *found = model_tokenizer_encode(tokenizer, text, 8, &n);
    return ids_text(found, n);
}

TEST(wordpiece_takes_the_longest_piece_or_gives_up_on_the_word)
{
    ck_assert_str_eq(ids(WORDPIECE, "undod undox"), "1 3 5 6 0 2");
    ck_assert_str_eq(ids(WORDPIECE, "undododo undododod"), "1 3 5 5 5 0 2");
}

TEST(bert_cleans_lowers_and_splits)
{
    ck_assert_str_eq(ids(WORDPIECE, "CA\u00adFÉ,中中u"), "1 7 8 9 9 4 2");
    ck_assert_str_eq(ids(WORDPIECE, "\xff u\u00a0u"), "1 4 4 2");
}

TEST(empty_and_long_texts_keep_both_marks)
{
    ck_assert_str_eq(ids(WORDPIECE, ""), "1 2");
    ck_assert_str_eq(ids(WORDPIECE, "u u u u u undo u"), "1 4 4 4 4 4 3 2");
}

TEST(unigram_takes_the_best_total_and_joins_unknown_characters)
{
    ck_assert_str_eq(ids(UNIGRAM, "abc ab"), "1 5 6 4 2");
    ck_assert_str_eq(ids(UNIGRAM, "aé😀c  c"), "1 5 0 7 3 3 7 2");
}

TEST(blanks_are_trimmed_and_squeezed_where_the_model_says_so)
{
    const char *fields = UNIGRAM ", 'normalizer': {'type': 'Sequence', 'normalizers': [{'type': "
                                 "'Lowercase'}, {'type': 'Strip'}, {'type': 'Replace', 'pattern': "
                                 "{'Regex': ' {2,}'}, 'content': ' '}]}";
    ck_assert_str_eq(ids(fields, "  A   a \n"), "1 5 5 2");
}

TEST(added_tokens_follow_their_flags)
{
    const char *fields = WORDPIECE ", 'added_tokens': [{'content': '[A]', 'id': 20},"
                                   "{'content': 'DO', 'id': 21, 'normalized': true, "
                                   "'single_word': true}]";
    ck_assert_str_eq(ids(fields, "u[A]u Do undo"), "1 4 20 4 21 3 5 2");
    fields = UNIGRAM ", 'added_tokens': [{'content': '<m>', 'id': 20, 'lstrip': true}]";
    ck_assert_str_eq(ids(fields, "a  <m>a"), "1 5 20 5 2");
}

/* A trie that maps "x" to "ab". The root's children are at 0, and those of "x" at 'x' ^ 1. */
TEST(a_character_map_replaces_and_is_checked)
{
    uint32_t units[128] = {['x'] = 'x' | 1u << 8 | 1u << 10, ['x' ^ 1] = 1u << 31};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    pack_u32(bytes, sizeof units);
    pack_array(bytes, units, sizeof units, 1);
    pack_array(bytes, "ab", 3, 1);
    const char *fields = test_keep(
        g_strconcat(UNIGRAM ", 'normalizer': {'type': 'Precompiled', 'precompiled_charsmap': '",
                    test_keep(g_base64_encode(bytes->data, bytes->len)), "'}", NULL));
    ck_assert_str_eq(ids(fields, "xc x"), "1 5 6 4 2");
    err_t err = {0};
    ck_assert(!charsmap_new(bytes->data, bytes->len - 1, &err));
    ck_assert(!charsmap_new(bytes->data, 100, &err));
}

TEST(other_tokenizers_are_refused_by_name)
{
    err_t err = {0};
    ck_assert(!build("'model': {'type': 'BPE', 'vocab': {}, 'merges': []}", &err));
    assert_contains(err.message, "not BPE");
    ck_assert(!build(UNIGRAM ", 'normalizer': {'type': 'NFKC'}", &err));
    assert_contains(err.message, "normalizer is not supported: \"NFKC\"");
}
