#include "workers/models/encoders/architecture.h"

#include "workers/models/encoders/limits.h"
#include "workers/models/encoders/model_files.h"

enum {
    MAX_LAYERS = 128,
    MAX_INNER_WIDTH = 4 * ENCODER_MAX_DIMENSION,
    MAX_POSITIONS = 8192,
};

/* What follows "STACK.N." in the names of a layer's tensors. */
typedef struct {
    const char *stack, *query_key_value[3], *attention_out, *attention_norm;
    const char *expand, *contract, *output_norm;
} layer_names_t;

struct family {
    const char *model_type;
    const char *prefix; /* of all tensors, in a model that was saved with a task's head */
    const layer_names_t *names;
    bool has_segments, has_distance_bias;
    bool positions_follow_padding; /* they count on from the padding token's id */
};

static const layer_names_t bert_names = {
    "encoder.layer",
    {"attention.self.query", "attention.self.key", "attention.self.value"},
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
};
static const layer_names_t distilbert_names = {
    "transformer.layer", {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
    "attention.out_lin", "sa_layer_norm",
    "ffn.lin1",          "ffn.lin2",
    "output_layer_norm",
};
static const layer_names_t mpnet_names = {
    "encoder.layer",      {"attention.attn.q", "attention.attn.k", "attention.attn.v"},
    "attention.attn.o",   "attention.LayerNorm",
    "intermediate.dense", "output.dense",
    "output.LayerNorm",
};

static const family_t families[] = {
    {"bert", "bert.", &bert_names, .has_segments = true},
    {"distilbert", "distilbert.", &distilbert_names},
    {"mpnet", "mpnet.", &mpnet_names, .has_distance_bias = true, .positions_follow_padding = true},
    {"xlm-roberta", "roberta.", &bert_names, .has_segments = true,
     .positions_follow_padding = true},
};

/* DistilBERT has its own name for most settings. */
static const json_t *either(const json_t *config, const char *key, const char *distilbert_key)
{
    return json_object_get(config, key) ?: json_object_get(config, distilbert_key);
}

static int require_setting(const json_t *value, const char *what, const char *supported, err_t *err)
{
    const char *found = json_string_value(value) ?: supported;
    if (!g_str_equal(found, supported))
        return err_set(err, ERR_INPUT, "%s \"%s\" is not supported, only \"%s\"", what, found,
                       supported);
    return 0;
}

int architecture_parse(architecture_t *self, const json_t *config, err_t *err)
{
    *self = (architecture_t){0};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (field_is(config, "model_type", families[i].model_type))
            self->family = &families[i];
    if (!self->family)
        return err_set(err, ERR_INPUT,
                       "model type \"%s\" is not supported, only bert, distilbert, mpnet and "
                       "xlm-roberta",
                       field_text(config, "model_type"));
    if (require_setting(either(config, "hidden_act", "activation"), "activation", "gelu", err) ||
        require_setting(json_object_get(config, "position_embedding_type"), "position embedding",
                        "absolute", err))
        return -1;
    if (field_flag(config, "is_decoder", false))
        return err_set(err, ERR_INPUT, "a decoder is not supported");

    int64_t n_layers = whole_number(either(config, "num_hidden_layers", "n_layers"));
    int64_t n_heads = whole_number(either(config, "num_attention_heads", "n_heads"));
    if (n_layers < 1 || n_layers > MAX_LAYERS || n_heads < 1)
        return err_set(err, ERR_INPUT, "it must give 1 to %d layers and the number of heads",
                       MAX_LAYERS);
    self->n_layers = (size_t)n_layers;
    self->n_heads = (size_t)n_heads;
    double epsilon = json_number_value(json_object_get(config, "layer_norm_eps"));
    self->norm_epsilon = epsilon > 0 && epsilon < 1 ? (float)epsilon : 1e-12f;
    int64_t padding = whole_number(json_object_get(config, "pad_token_id"));
    if (self->family->positions_follow_padding)
        self->first_position = padding < 0 ? 2 : (size_t)padding + 1;
    return 0;
}

/* Looks tensors up by name. After a failure it does nothing more, so one check is enough. */
typedef struct {
    const safetensors_t *file;
    char scope[64];
    err_t *err;
    bool failed;
} finder_t;

enum {
    ANY = 0
};

static tensor_t find(finder_t *finder, const char *part, const char *role, size_t rows,
                     size_t columns)
{
    g_autofree char *name = g_strconcat(finder->scope, part, ".", role, NULL);
    tensor_t tensor = {0};
    if (finder->failed || safetensors_get(finder->file, name, &tensor, finder->err))
        finder->failed = true;
    else if ((rows != ANY && tensor.rows != rows) || (columns != ANY && tensor.columns != columns))
        finder->failed = err_set(finder->err, ERR_INPUT,
                                 "%s is %zu by %zu, which does not fit the rest of the model", name,
                                 tensor.rows, tensor.columns);
    return tensor;
}

static affine_t find_linear(finder_t *finder, const char *part, size_t n_out, size_t n_in)
{
    tensor_t weight = find(finder, part, "weight", n_out, n_in);
    return (affine_t){weight, find(finder, part, "bias", 1, weight.rows)};
}

static affine_t find_norm(finder_t *finder, const char *part, size_t width)
{
    g_autofree char *gamma = g_strconcat(finder->scope, part, ".gamma", NULL);
    bool from_tensorflow = safetensors_has(finder->file, gamma);
    tensor_t gain = find(finder, part, from_tensorflow ? "gamma" : "weight", 1, width);
    return (affine_t){gain, find(finder, part, from_tensorflow ? "beta" : "bias", 1, width)};
}

static void find_layer(finder_t *finder, const layer_names_t *names, size_t width,
                       size_t inner_width, transformer_layer_weights_t *layer)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names->query_key_value); i++)
        layer->query_key_value[i] = find_linear(finder, names->query_key_value[i], width, width);
    layer->attention_out = find_linear(finder, names->attention_out, width, width);
    layer->attention_norm = find_norm(finder, names->attention_norm, width);
    layer->expand = find_linear(finder, names->expand, inner_width, width);
    layer->contract = find_linear(finder, names->contract, width, layer->expand.weight.rows);
    layer->output_norm = find_norm(finder, names->output_norm, width);
}

static void find_embeddings(finder_t *finder, const architecture_t *self,
                            transformer_weights_t *weights)
{
    weights->words = find(finder, "embeddings.word_embeddings", "weight", ANY, ANY);
    size_t width = weights->words.columns;
    weights->positions = find(finder, "embeddings.position_embeddings", "weight", ANY, width);
    weights->embedding_norm = find_norm(finder, "embeddings.LayerNorm", width);
    if (self->family->has_segments)
        weights->segments = find(finder, "embeddings.token_type_embeddings", "weight", ANY, width);
    if (self->family->has_distance_bias)
        weights->distance_buckets = find(finder, "encoder.relative_attention_bias", "weight",
                                         TRANSFORMER_DISTANCE_BUCKETS, self->n_heads);
}

int architecture_find_weights(const architecture_t *self, const safetensors_t *file,
                              transformer_weights_t *weights, transformer_layer_weights_t *layers,
                              err_t *err)
{
    *weights = (transformer_weights_t){.layers = layers,
                                       .n_layers = self->n_layers,
                                       .n_heads = self->n_heads,
                                       .norm_epsilon = self->norm_epsilon};
    const char *prefix =
        safetensors_has(file, "embeddings.word_embeddings.weight") ? "" : self->family->prefix;
    finder_t finder = {.file = file, .err = err};
    g_strlcpy(finder.scope, prefix, sizeof finder.scope);
    find_embeddings(&finder, self, weights);
    size_t width = weights->words.columns;
    const layer_names_t *names = self->family->names;
    for (size_t i = 0; i < self->n_layers; i++) {
        g_snprintf(finder.scope, sizeof finder.scope, "%s%s.%zu.", prefix, names->stack, i);
        find_layer(&finder, names, width, i ? layers->expand.weight.rows : ANY, &layers[i]);
    }
    if (finder.failed)
        return -1;

    tensor_t *positions = &weights->positions;
    if (width > ENCODER_MAX_DIMENSION || layers->expand.weight.rows > MAX_INNER_WIDTH)
        return err_set(err, ERR_LIMIT, "its layers are wider than %d, or %d inside",
                       ENCODER_MAX_DIMENSION, MAX_INNER_WIDTH);
    if (width % self->n_heads || positions->rows < self->first_position + 2)
        return err_set(err, ERR_INPUT, "its shapes do not fit config.json");
    size_t row_size = width * tensor_type_size(positions->type);
    positions->bytes += self->first_position * row_size;
    if (self->first_position) {
        weights->padding_id = (uint32_t)self->first_position - 1;
        weights->padding_position =
            (tensor_t){positions->bytes - row_size, positions->type, 1, width};
    }
    positions->rows = MIN(positions->rows - self->first_position, MAX_POSITIONS);
    return 0;
}
