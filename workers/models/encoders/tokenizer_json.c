#include "workers/models/encoders/tokenizer_json.h"

#include "workers/models/encoders/model_files.h"

enum {
    MAX_PIECE_BYTES = 256,
    MAX_ADDED_TOKENS = 4096,
    MAX_WORD_CHARACTERS = 1000,
    MAX_STEPS = 16,
};

typedef struct {
    model_tokenizer_t *tokenizer;
    const json_t *config;
    size_t n_steps, n_ids;
} building_t;

static int unsupported(const char *what, const json_t *part, err_t *err)
{
    return err_set(err, ERR_INPUT, "this %s is not supported: \"%s\"", what,
                   field_text(part, "type"));
}

static int damaged(const char *what, err_t *err)
{
    return err_set(err, ERR_INPUT, "%s is damaged", what);
}

static normalizer_t *add_step(building_t *building, normalizer_kind_t kind)
{
    return normalizer_append(&building->tokenizer->normalizer, kind);
}

static void add_step_if(building_t *building, bool wanted, normalizer_kind_t kind)
{
    if (wanted)
        add_step(building, kind);
}

/* As in transformers, tokenizer_config.json has the last word. */
static void add_bert_normalizer(building_t *building, const json_t *part)
{
    const json_t *config = building->config;
    bool lower = field_flag(config, "do_lower_case", field_flag(part, "lowercase", true));
    bool han = field_flag(config, "tokenize_chinese_chars",
                          field_flag(part, "handle_chinese_chars", true));
    bool accents = field_flag(config, "strip_accents", field_flag(part, "strip_accents", lower));
    add_step_if(building, field_flag(part, "clean_text", true), NORMALIZE_CONTROLS);
    add_step_if(building, han, NORMALIZE_SPACE_HAN);
    add_step_if(building, accents, NORMALIZE_DROP_ACCENTS);
    add_step_if(building, lower, NORMALIZE_LOWER_CASE);
}

static int add_charsmap(building_t *building, const json_t *part, err_t *err)
{
    size_t size;
    g_autofree void *bytes = g_base64_decode(field_text(part, "precompiled_charsmap"), &size);
    normalizer_t *step = add_step(building, NORMALIZE_CHARSMAP);
    step->charsmap = charsmap_new(bytes, size, err);
    return step->charsmap ? 0 : -1;
}

typedef int part_fn(building_t *building, const json_t *part, err_t *err);

/* Calls `add` for one part, or for each of a Sequence of them, which lists them under `key`. */
static int add_parts(building_t *building, const json_t *part, const char *key, part_fn *add,
                     err_t *err)
{
    if (!part || json_is_null(part))
        return 0;
    if (++building->n_steps > MAX_STEPS)
        return err_set(err, ERR_LIMIT, "it has more than %d steps", MAX_STEPS);
    if (!field_is(part, "type", "Sequence"))
        return add(building, part, err);
    const json_t *list = json_object_get(part, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (add_parts(building, json_array_get(list, i), key, add, err))
            return -1;
    return 0;
}

static int add_normalizer(building_t *building, const json_t *part, err_t *err)
{
    const char *type = field_text(part, "type");
    if (g_str_equal(type, "Precompiled"))
        return add_charsmap(building, part, err);
    if (g_str_equal(type, "BertNormalizer")) {
        add_bert_normalizer(building, part);
    } else if (g_str_equal(type, "Lowercase")) {
        add_step(building, NORMALIZE_LOWER_CASE);
    } else if (g_str_equal(type, "Strip")) {
        add_step_if(building, field_flag(part, "strip_left", true), NORMALIZE_TRIM_START);
        add_step_if(building, field_flag(part, "strip_right", true), NORMALIZE_TRIM_END);
    } else if (g_str_equal(type, "Replace") &&
               field_is(json_object_get(part, "pattern"), "Regex", " {2,}") &&
               g_utf8_strlen(field_text(part, "content"), -1) == 1) {
        add_step(building, NORMALIZE_BLANK_RUNS)->replacement =
            g_strdup(field_text(part, "content"));
    } else {
        return unsupported("normalizer", part, err);
    }
    return 0;
}

static bool marks_every_word(const json_t *part)
{
    return field_is(part, "type", "Metaspace") && field_is(part, "replacement", "▁") &&
           field_flag(part, "add_prefix_space", true) && field_flag(part, "split", true) &&
           (field_is(part, "prepend_scheme", "") || field_is(part, "prepend_scheme", "always"));
}

static int add_splitter(building_t *building, const json_t *part, err_t *err)
{
    model_tokenizer_t *tokenizer = building->tokenizer;
    if (field_is(part, "type", "BertPreTokenizer"))
        tokenizer->split_at_spaces = tokenizer->split_at_punctuation = true;
    else if (field_is(part, "type", "WhitespaceSplit"))
        tokenizer->split_at_spaces = true;
    else if (marks_every_word(part))
        tokenizer->mark_word_starts = true;
    else
        return unsupported("pre-tokenizer", part, err);
    return 0;
}

static bool take_id(building_t *building, const json_t *value, uint32_t *id)
{
    int64_t number = whole_number(value);
    *id = (uint32_t)number;
    building->n_ids = MAX(building->n_ids, (size_t)(number + 1));
    return number >= 0;
}

static bool is_piece(const char *piece)
{
    return piece && strlen(piece) <= MAX_PIECE_BYTES;
}

static subwords_t *build_wordpiece(const json_t *model)
{
    json_t *vocabulary = json_object_get(model, "vocab"), *value;
    size_t n = json_object_size(vocabulary);
    /* A vocabulary made from a list with repeated lines has gaps. */
    g_autofree const char **by_id = g_new0(const char *, 2 * n + 1);
    const char *piece;
    int64_t last = -1;
    json_object_foreach (vocabulary, piece, value) {
        int64_t id = whole_number(value);
        if (id < 0 || (size_t)id >= 2 * n || !is_piece(piece))
            return NULL;
        by_id[id] = piece;
        last = MAX(last, id);
    }
    int64_t unknown = whole_number(json_object_get(vocabulary, field_text(model, "unk_token")));
    int64_t longest = whole_number(json_object_get(model, "max_input_chars_per_word"));
    const char *prefix = field_text(model, "continuing_subword_prefix");
    if (unknown < 0 || longest < 0 || longest > MAX_WORD_CHARACTERS || !is_piece(prefix))
        return NULL;
    strings_t *pieces = strings_new();
    for (int64_t id = 0; id <= last; id++)
        strings_add(pieces, by_id[id] ?: "");
    return subwords_new_wordpiece(pieces, (uint32_t)unknown, prefix, (size_t)longest);
}

static subwords_t *build_unigram(const json_t *model)
{
    const json_t *vocabulary = json_object_get(model, "vocab");
    size_t n = json_array_size(vocabulary);
    int64_t unknown = whole_number(json_object_get(model, "unk_id"));
    if (unknown < 0 || (size_t)unknown >= n)
        return NULL;
    OWNED(strings) *pieces = strings_new();
    g_autofree double *scores = g_new(double, n);
    for (size_t id = 0; id < n; id++) {
        const json_t *entry = json_array_get(vocabulary, id);
        const char *piece = json_string_value(json_array_get(entry, 0));
        if (!is_piece(piece) || !json_is_number(json_array_get(entry, 1)))
            return NULL;
        strings_add(pieces, piece);
        scores[id] = json_number_value(json_array_get(entry, 1));
    }
    return subwords_new_unigram(g_steal_pointer(&pieces), (uint32_t)unknown,
                                g_steal_pointer(&scores));
}

static int add_subwords(building_t *building, const json_t *model, err_t *err)
{
    /* Older files do not name the type. */
    bool wordpiece = json_object_get(model, "max_input_chars_per_word");
    bool unigram = json_object_get(model, "unk_id") && !field_flag(model, "byte_fallback", false);
    if (!wordpiece && !unigram)
        return err_set(err, ERR_INPUT,
                       "only WordPiece and Unigram vocabularies are supported, not BPE or bytes");
    subwords_t *subwords = wordpiece ? build_wordpiece(model) : build_unigram(model);
    if (!subwords)
        return damaged("the vocabulary", err);
    building->tokenizer->subwords = subwords;
    building->n_ids = subwords_count(subwords);
    return 0;
}

/* The id of the special token at one place of a template, or NULL. */
static const json_t *template_id(const json_t *processor, size_t place)
{
    const json_t *entry = json_array_get(json_object_get(processor, "single"), place);
    const char *name = field_text(json_object_get(entry, "SpecialToken"), "id");
    const json_t *token = json_object_get(json_object_get(processor, "special_tokens"), name);
    return json_array_get(json_object_get(token, "ids"), 0);
}

static int add_end_marks(building_t *building, const json_t *processor, err_t *err)
{
    bool is_template = json_array_size(json_object_get(processor, "single")) == 3;
    const json_t *first = json_array_get(json_object_get(processor, "cls"), 1);
    const json_t *last = json_array_get(json_object_get(processor, "sep"), 1);
    model_tokenizer_t *tokenizer = building->tokenizer;
    if (take_id(building, is_template ? template_id(processor, 0) : first, &tokenizer->first_id) &&
        take_id(building, is_template ? template_id(processor, 2) : last, &tokenizer->last_id))
        return 0;
    return unsupported("post-processor", processor, err);
}

static int add_tokens(building_t *building, const json_t *tokens, err_t *err)
{
    model_tokenizer_t *tokenizer = building->tokenizer;
    if (json_array_size(tokens) > MAX_ADDED_TOKENS)
        return err_set(err, ERR_LIMIT, "it has more than %d added tokens", MAX_ADDED_TOKENS);
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *entry = json_array_get(tokens, i);
        const char *content = field_text(entry, "content");
        added_token_t token = {
            .normalized = field_flag(entry, "normalized", false),
            .whole_word = field_flag(entry, "single_word", false),
            .eats_space_before = field_flag(entry, "lstrip", false),
            .eats_space_after = field_flag(entry, "rstrip", false),
        };
        if (!is_piece(content) || !take_id(building, json_object_get(entry, "id"), &token.id))
            return damaged("an added token", err);
        token.content =
            g_string_free(normalizer_apply(token.normalized ? tokenizer->normalizer : NULL, content,
                                           strlen(content)),
                          FALSE);
        if (*token.content)
            g_array_append_val(tokenizer->added, token);
        else
            g_free(token.content);
    }
    return 0;
}

model_tokenizer_t *tokenizer_from_json(const json_t *description, const json_t *config,
                                       bool lower_case, size_t *n_ids, err_t *err)
{
    OWNED(model_tokenizer) *tokenizer = model_tokenizer_new();
    building_t building = {.tokenizer = tokenizer, .config = config};
    add_step_if(&building, lower_case, NORMALIZE_LOWER_CASE);
    if (add_subwords(&building, json_object_get(description, "model"), err) ||
        add_parts(&building, json_object_get(description, "normalizer"), "normalizers",
                  add_normalizer, err) ||
        add_parts(&building, json_object_get(description, "pre_tokenizer"), "pretokenizers",
                  add_splitter, err) ||
        add_end_marks(&building, json_object_get(description, "post_processor"), err) ||
        add_tokens(&building, json_object_get(description, "added_tokens"), err))
        return NULL;
    *n_ids = building.n_ids;
    return g_steal_pointer(&tokenizer);
}
