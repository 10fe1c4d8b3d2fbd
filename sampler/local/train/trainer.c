#include "sampler/local/train/trainer.h"

#include "workers/models/learners.h"

const param_t trainer_options[] = {
    {"learner", PARAM_STRING, "NAME",
     "linear, rbf (libsvm) or sgd; or, through the PyTorch worker, a Hugging Face "
     "encoder to fine-tune (a name or a folder) or bilstm:WORD_VECTORS",
     "linear"},
    {"cost", PARAM_REAL, "C",
     "The C of rbf, or of a plain liblinear model; by default, held-out labels decide", .min = 1e-6,
     .max = 1e6},
    {"epochs", PARAM_INT, "N",
     "Passes over the items; by default 10 for sgd, 4 to fine-tune and "
     "15 for bilstm",
     .min = 1, .max = 1000},
    {"learning_rate", PARAM_REAL, "RATE", "A network's highest learning rate", .min = 1e-9,
     .max = 1},
    {"balanced", PARAM_FLAG, NULL, "Give rare classes as much weight as common ones"},
    {"seed", PARAM_INT, "K", "The seed of everything random", "0"},
    {0},
};

static int refuse(const json_t *options, const char *option, bool pointless, err_t *err)
{
    if (!pointless || !json_object_get(options, option))
        return 0;
    g_autofree char *shown = g_strdelimit(g_strdup(option), "_", '-');
    return err_set(err, ERR_USAGE, "--%s does not apply to the learner %s", shown,
                   params_string(options, "learner"));
}

static method_t method_of(const char *name)
{
    return g_str_equal(name, "linear") ? METHOD_LINEAR
           : g_str_equal(name, "rbf")  ? METHOD_RBF
                                       : METHOD_LEARNER;
}

trainer_t *trainer_open(const json_t *options, bool has_pairs, const progress_t *progress,
                        err_t *err)
{
    OWNED(trainer) *self = g_new0(trainer_t, 1);
    const char *name = self->learner_name = params_string(options, "learner");
    method_t method = method_of(name);
    self->progress = progress;
    learner_options_t settings = {.progress = progress,
                                  .rate = params_real(options, "learning_rate")};
    if (method == METHOD_LEARNER && !(self->learner = learner_open(name, &settings, err)))
        return NULL;
    bool network = self->learner && self->learner->reads_texts;
    if (refuse(options, "cost", method == METHOD_LEARNER, err) < 0 ||
        refuse(options, "epochs", method != METHOD_LEARNER, err) < 0 ||
        refuse(options, "learning_rate", !network, err) < 0 ||
        refuse(options, "encoder", network, err) < 0 ||
        refuse(options, "vectors", network, err) < 0)
        return NULL;
    bool has_vectors = json_object_get(options, "vectors");
    self->reads_texts = network;
    self->featurizer = network ? featurizer_new((feature_choice_t){SPARSE_NONE}, NULL, err)
                               : featurizer_open(options, has_vectors, has_pairs, progress, err);
    if (!self->featurizer)
        return NULL;
    self->training = (training_t){method,
                                  self->learner,
                                  (uint32_t)params_int(options, "epochs"),
                                  params_real(options, "cost"),
                                  params_flag(options, "balanced"),
                                  (uint64_t)params_int(options, "seed")};
    return g_steal_pointer(&self);
}

void trainer_destroy(trainer_t **self_p)
{
    trainer_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    learner_destroy(&self->learner);
    featurizer_destroy(&self->featurizer);
    g_free(self);
}

examples_t *trainer_examples(const trainer_t *self, const strings_t *texts, const vectors_t *given,
                             const targets_t *targets, space_t **space, err_t *err)
{
    examples_t *examples =
        featurizer_examples(self->featurizer, texts, given, space, self->progress, err);
    if (!examples)
        return NULL;
    examples->targets = targets ? targets_copy(targets) : NULL;
    examples->texts = self->reads_texts ? strings_copy(texts) : NULL;
    return examples;
}

int trainer_finish(const trainer_t *self, model_t *model, const examples_t *examples,
                   const uint32_t *groups, err_t *err)
{
    if (!(model->predictor = predictor_train(&self->training, examples, groups, err)))
        return -1;
    if (self->reads_texts) {
        model->learner = learner_absolute_name(self->learner_name);
    } else if (self->featurizer->encoder) {
        model->encoder = encoder_absolute_spec(self->featurizer->encoder_spec);
        model->encoder_identity = g_strdup(encoder_identity(self->featurizer->encoder));
    }
    return 0;
}
