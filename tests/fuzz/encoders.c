/* Texts, and the files that encoders are loaded from. */
#include "cartography/encoder/charsmap.h"
#include "cartography/features/pool.h"
#include "cartography/text/sentences.h"
#include "cartography/text/tokenizer.h"
#include "tests/fuzz/fuzz.h"
#include "workers/models/encoders/safetensors.h"
#include "workers/models/encoders/tokenizer_json.h"
#include "workers/models/encoders/word_files.h"

#define SOME_TEXT "Good café, un-do 中文 [A]  abc"

/* The tokenizer's two paths must agree. */
FUZZ_TARGET(text, NULL)
{
    g_autofree char *raw = fuzz_string(input), *text = g_utf8_make_valid(raw, -1);
    OWNED(tokenizer) *fast = tokenizer_new();
    OWNED(tokenizer) *general = tokenizer_new();
    tokenizer_split(fast, text, strlen(text));
    tokenizer_split_unicode(general, text, strlen(text));
    g_assert_cmpuint(fast->n, ==, general->n);
    for (size_t i = 0; i < fast->n; i++)
        g_assert_cmpmem(fast->folded->str + fast->starts[i], fast->ends[i] - fast->starts[i],
                        general->folded->str + general->starts[i],
                        general->ends[i] - general->starts[i]);

    OWNED(strings) *texts = strings_of((const char *[]){text, NULL});
    OWNED(features) *ngrams = features_new(texts, SPARSE_NGRAMS);
    OWNED(features) *pairs = features_new(texts, SPARSE_PAIRS);
    err_t err;
    g_autoptr(GArray) sentences = sentences_split(text, strlen(text), &err);
    for (size_t i = 0; i < sentences->len; i++)
        g_free(sentence_text(text, g_array_index(sentences, sentence_t, i)));
}

FUZZ_TARGET(word_vectors, NULL)
{
    err_t err = {0};
    OWNED(word_vectors) *table = word_file_read(fuzz_file("vectors", input), NULL, &err);
    if (!table) {
        fuzz_check_refusal(&err);
        return;
    }
    OWNED(strings) *texts = strings_of((const char *[]){SOME_TEXT, NULL});
    g_autofree float *row = g_new(float, table->dimension);
    word_vectors_embed(table, texts, row, NULL);
}

FUZZ_TARGET(safetensors, NULL)
{
    err_t err = {0};
    tensor_t tensor;
    OWNED(safetensors) *file =
        safetensors_parse(g_bytes_get_data(input, NULL), g_bytes_get_size(input), &err);
    if (file && safetensors_get(file, "w", &tensor, &err) == 0)
        g_free(tensor_copy(&tensor));
    else
        fuzz_check_refusal(&err);
}

/* tokenizer.json, a text, and the binary rules that such a file may hold in base64. */
FUZZ_TARGET(tokenizer, NULL)
{
    g_autoptr(GPtrArray) parts = fuzz_split(input, 3);
    g_autofree char *json = fuzz_string(parts->pdata[0]), *text = fuzz_string(parts->pdata[1]);
    json_auto_t *description = json_loads(json, 0, NULL);
    err_t err = {0};
    size_t n_ids, n = 0;
    OWNED(model_tokenizer) *tokenizer =
        description ? tokenizer_from_json(description, NULL, false, &n_ids, &err) : NULL;
    g_autofree uint32_t *ids = tokenizer ? model_tokenizer_encode(tokenizer, text, 32, &n) : NULL;
    for (size_t i = 0; i < n; i++)
        g_assert_cmpuint(ids[i], <, n_ids);

    size_t size;
    const void *rules = g_bytes_get_data(parts->pdata[2], &size);
    OWNED(charsmap) *charsmap = charsmap_new(rules, size, &err);
    g_autoptr(GString) given = g_string_new(SOME_TEXT), normal = g_string_new("");
    if (charsmap)
        charsmap_apply(charsmap, given, normal);
    g_assert(g_utf8_validate(normal->str, -1, NULL));
}
