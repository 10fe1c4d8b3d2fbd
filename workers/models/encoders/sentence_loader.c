#include "workers/models/encoders/sentence_loader.h"

#include "workers/models/encoders/architecture.h"
#include "workers/models/encoders/tokenizer_json.h"

static const struct {
    const char *name, *flag; /* sentence-transformers has written it both ways */
    pooling_t pooling;
} poolings[] = {
    {"mean", "pooling_mode_mean_tokens", POOLING_MEAN},
    {"cls", "pooling_mode_cls_token", POOLING_FIRST},
    {"max", "pooling_mode_max_tokens", POOLING_MAX},
    {"mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens", POOLING_SUM_OVER_ROOT},
};

static size_t count_pooling_flags(json_t *config)
{
    size_t n = 0;
    const char *key;
    json_t *value;
    json_object_foreach (config, key, value)
        n += g_str_has_prefix(key, "pooling_mode_") && json_is_true(value);
    return n;
}

static int load_pooling(sentence_model_t *model, model_files_t *files, const char *folder,
                        err_t *err)
{
    if (!g_regex_match_simple("^[A-Za-z0-9_]+$", folder, G_REGEX_DOLLAR_ENDONLY, 0))
        return err_set(err, ERR_INPUT, "modules.json: \"%s\" is not a plain folder name", folder);
    g_autofree char *name = g_build_filename(folder, "config.json", NULL);
    json_auto_t *config = NULL;
    if (model_files_json(files, name, true, &config, err))
        return -1;
    for (size_t i = 0; i < G_N_ELEMENTS(poolings); i++)
        if (field_is(config, "pooling_mode", poolings[i].name) ||
            (field_flag(config, poolings[i].flag, false) && count_pooling_flags(config) == 1)) {
            model->pooling = poolings[i].pooling;
            return 0;
        }
    return err_set(err, ERR_INPUT,
                   "%s: this pooling is not supported, only one of mean, cls, max and "
                   "mean_sqrt_len_tokens",
                   name);
}

static int load_modules(sentence_model_t *model, model_files_t *files, const json_t *modules,
                        err_t *err)
{
    static const char *const supported[] = {".Transformer", ".Pooling", ".Normalize"};
    size_t n = json_array_size(modules);
    for (size_t i = 0; i < MAX(n, 2); i++) {
        const char *type = field_text(json_array_get(modules, i), "type");
        if (i >= G_N_ELEMENTS(supported) || !g_str_has_suffix(type, supported[i]))
            return err_set(err, ERR_INPUT,
                           "modules.json: module %zu (\"%s\") is not supported: only Transformer, "
                           "Pooling and an optional Normalize are",
                           i, type);
    }
    model->unit_length = n == G_N_ELEMENTS(supported);
    return load_pooling(model, files, field_text(json_array_get(modules, 1), "path"), err);
}

static int refuse_settings(model_files_t *files, err_t *err)
{
    const char *name = "config_sentence_transformers.json";
    json_auto_t *config = NULL;
    if (model_files_json(files, name, false, &config, err))
        return -1;
    const json_t *prompts = json_object_get(config, "prompts");
    if (*field_text(prompts, field_text(config, "default_prompt_name")))
        return err_set(err, ERR_INPUT, "%s: a default prompt is not supported", name);
    if (json_is_number(json_object_get(config, "truncate_dim")))
        return err_set(err, ERR_INPUT,
                       "%s: truncate_dim is not supported; remove it from a copy of the model for "
                       "whole vectors",
                       name);
    return 0;
}

static int load_tokenizer(sentence_model_t *model, model_files_t *files, size_t *n_ids, err_t *err)
{
    json_auto_t *settings = NULL, *config = NULL, *description = NULL;
    if (model_files_json(files, "sentence_bert_config.json", false, &settings, err) ||
        model_files_json(files, "tokenizer_config.json", false, &config, err) ||
        model_files_json(files, "tokenizer.json", true, &description, err))
        return -1;
    int64_t limit = whole_number(json_object_get(settings, "max_seq_length"));
    if (limit < 0)
        limit = whole_number(json_object_get(config, "model_max_length"));
    model->max_tokens = limit < 0 ? SIZE_MAX : (size_t)MAX(limit, 2);
    model->tokenizer = tokenizer_from_json(
        description, config, field_flag(settings, "do_lower_case", false), n_ids, err);
    return model->tokenizer ? 0 : err_prefix(err, "tokenizer.json");
}

static int load_transformer(sentence_model_t *model, const architecture_t *architecture,
                            size_t n_ids, precision_t precision, err_t *err)
{
    size_t size;
    const void *bytes = g_bytes_get_data(model->weights, &size);
    OWNED(safetensors) *file = safetensors_parse(bytes, size, err);
    g_autofree transformer_layer_weights_t *layers =
        g_new0(transformer_layer_weights_t, architecture->n_layers);
    transformer_weights_t weights;
    if (!file || architecture_find_weights(architecture, file, &weights, layers, err))
        return -1;
    if (n_ids > weights.words.rows)
        return err_set(err, ERR_INPUT, "it has vectors for %zu tokens, but tokenizer.json has %zu",
                       weights.words.rows, n_ids);
    model->max_tokens = MIN(model->max_tokens, weights.positions.rows);
    model->transformer = transformer_new(&weights, precision, err);
    return model->transformer ? 0 : -1;
}

static int load(sentence_model_t *model, model_files_t *files, precision_t precision, err_t *err)
{
    json_auto_t *config = NULL, *modules = NULL;
    architecture_t architecture;
    size_t n_ids = 0;
    if (model_files_json(files, "config.json", true, &config, err))
        return -1;
    if (architecture_parse(&architecture, config, err))
        return err_prefix(err, "config.json");
    if (model_files_json(files, "modules.json", false, &modules, err) ||
        (modules && (load_modules(model, files, modules, err) || refuse_settings(files, err))) ||
        load_tokenizer(model, files, &n_ids, err) ||
        model_files_map(files, "model.safetensors", &model->weights, err))
        return -1;
    if (!model->weights)
        return err_set(err, ERR_INPUT,
                       "the model has no model.safetensors; to convert other weights, load and "
                       "save it with a current transformers");
    if (load_transformer(model, &architecture, n_ids, precision, err))
        return err_prefix(err, "model.safetensors");
    return 0;
}

sentence_model_t *sentence_model_load(model_files_t *files, precision_t precision, err_t *err)
{
    OWNED(sentence_model) *model = g_new0(sentence_model_t, 1);
    return load(model, files, precision, err) ? NULL : g_steal_pointer(&model);
}
