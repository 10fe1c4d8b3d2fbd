#include "tests/support/tiny_model.h"

#include "cartography/base/pack.h"
#include "cartography/base/rng.h"

#include <jansson.h>

enum {
    WIDTH = TINY_MODEL_WIDTH,
    INNER = 80,
    LAYERS = 2,
    VOCABULARY = 3 + 2 * 26,
};

typedef struct {
    json_t *header;
    GByteArray *data;
    rng_t rng;
} weights_t;

/* A vector where `rows` is 0. */
static void add_tensor(weights_t *weights, const char *part, const char *role, int rows,
                       int columns)
{
    int start = (int)weights->data->len;
    bool is_gain = strstr(part, "LayerNorm") && g_str_equal(role, "weight");
    for (int i = 0; i < MAX(rows, 1) * columns; i++) {
        float value = (float)(is_gain + 0.15 * rng_normal(&weights->rng));
        pack_array(weights->data, &value, 1, sizeof value);
    }
    g_autofree char *name = g_strconcat(part, ".", role, NULL);
    json_t *shape = rows ? json_pack("[ii]", rows, columns) : json_pack("[i]", columns);
    json_object_set_new(weights->header, name,
                        json_pack("{s:s, s:o, s:[ii]}", "dtype", "F32", "shape", shape,
                                  "data_offsets", start, (int)weights->data->len));
}

static void add_layer(weights_t *weights, int layer)
{
    static const struct {
        const char *name;
        int rows, columns;
    } parts[] = {
        {"attention.self.query", WIDTH, WIDTH},   {"attention.self.key", WIDTH, WIDTH},
        {"attention.self.value", WIDTH, WIDTH},   {"attention.output.dense", WIDTH, WIDTH},
        {"attention.output.LayerNorm", 0, WIDTH}, {"intermediate.dense", INNER, WIDTH},
        {"output.dense", WIDTH, INNER},           {"output.LayerNorm", 0, WIDTH},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = g_strdup_printf("encoder.layer.%d.%s", layer, parts[i].name);
        add_tensor(weights, part, "weight", parts[i].rows, parts[i].columns);
        add_tensor(weights, part, "bias", 0, parts[i].rows ?: parts[i].columns);
    }
}

static void write_weights(const char *path, uint64_t seed)
{
    json_auto_t *header = json_object();
    g_autoptr(GByteArray) data = g_byte_array_new(), file = g_byte_array_new();
    weights_t weights = {header, data, rng_seeded(seed, "weights")};
    add_tensor(&weights, "embeddings.word_embeddings", "weight", VOCABULARY, WIDTH);
    add_tensor(&weights, "embeddings.position_embeddings", "weight", 200, WIDTH);
    add_tensor(&weights, "embeddings.token_type_embeddings", "weight", 2, WIDTH);
    add_tensor(&weights, "embeddings.LayerNorm", "weight", 0, WIDTH);
    add_tensor(&weights, "embeddings.LayerNorm", "bias", 0, WIDTH);
    for (int layer = 0; layer < LAYERS; layer++)
        add_layer(&weights, layer);
    const char *text = test_keep(json_dumps(header, JSON_COMPACT));
    pack_u64(file, strlen(text));
    pack_array(file, text, strlen(text), 1);
    pack_array(file, data->data, data->len, 1);
    ck_assert(g_file_set_contents(path, (const char *)file->data, file->len, NULL));
}

static const char *tokenizer_json(void)
{
    GString *json = g_string_new(
        "{'normalizer': {'type': 'BertNormalizer', 'lowercase': true},"
        " 'pre_tokenizer': {'type': 'BertPreTokenizer'},"
        " 'post_processor': {'type': 'BertProcessing', 'cls': ['[CLS]', 1], 'sep': ['[SEP]', 2]},"
        " 'model': {'unk_token': '[UNK]', 'continuing_subword_prefix': '##',"
        " 'max_input_chars_per_word': 100, 'vocab': {'[UNK]': 0, '[CLS]': 1, '[SEP]': 2");
    for (int i = 0; i < 26; i++)
        g_string_append_printf(json, ", '%c': %d, '##%c': %d", 'a' + i, 3 + i, 'a' + i, 29 + i);
    return test_keep(g_string_free(g_string_append(json, "}}}"), FALSE));
}

static void write_json(const char *folder, const char *name, const char *single_quoted)
{
    write_file(test_keep(g_build_filename(folder, name, NULL)),
               test_keep(g_strdelimit(g_strdup(single_quoted), "'", '"')));
}

const char *tiny_model_write(const char *folder, uint64_t seed)
{
    ck_assert(g_mkdir_with_parents(test_keep(g_strconcat(folder, "/1_Pooling", NULL)), 0755) == 0);
    write_json(folder, "config.json",
               "{'model_type': 'bert', 'hidden_act': 'gelu', 'num_hidden_layers': 2,"
               " 'num_attention_heads': 4}");
    write_json(folder, "modules.json",
               "[{'type': 'models.Transformer'}, {'type': 'models.Pooling', 'path': '1_Pooling'},"
               " {'type': 'models.Normalize'}]");
    write_json(folder, "1_Pooling/config.json", "{'pooling_mode': 'mean'}");
    write_json(folder, "sentence_bert_config.json", "{'max_seq_length': 150}");
    write_json(folder, "tokenizer.json", tokenizer_json());
    write_weights(test_keep(g_build_filename(folder, "model.safetensors", NULL)), seed);
    return folder;
}

void tiny_model_edit(const char *path, const char *old, const char *new)
{
    g_autofree char *bytes = NULL;
    size_t size;
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    const char *found = memmem(bytes, size, old, strlen(old));
    ck_assert_msg(found, "%s is not in %s", old, path);
    g_autoptr(GString) edited = g_string_new_len(bytes, (gssize)size);
    g_string_insert(g_string_erase(edited, found - bytes, (gssize)strlen(old)), found - bytes, new);
    ck_assert(g_file_set_contents(path, edited->str, (gssize)edited->len, NULL));
}
