#include "cartography/model/labeler.h"

#include <math.h>

static examples_t *in_order(const examples_t *examples)
{
    g_autofree uint32_t *order = examples_order(examples);
    return examples_select(examples, order, examples->rows->n);
}

/* The labels' targets, then `n_skipped` of a new last class. */
static targets_t *with_scope(const targets_t *labels, size_t n_skipped)
{
    uint32_t scope = labels->width;
    targets_t *all = targets_new(labels->task, labels->n + n_skipped, scope + 1);
    for (size_t i = 0; i < all->n; i++) {
        if (all->classes)
            all->classes[i] = i < labels->n ? labels->classes[i] : scope;
        else if (i < labels->n)
            targets_add_to(labels, i, 1, all->values + i * all->width);
        else
            all->values[i * all->width + scope] = 1;
    }
    return all;
}

static examples_t *gather_answers(const labeler_input_t *input, bool knows_scope)
{
    examples_t *answers = in_order(input->labeled);
    if (!knows_scope)
        return answers;
    OWNED(examples) *skipped = in_order(input->skipped);
    targets_t *targets = with_scope(answers->targets, skipped->rows->n);
    examples_append(answers, skipped);
    answers->targets = targets;
    return answers;
}

static vectors_t *gather_names(const vectors_t *given, bool knows_scope)
{
    if (!given)
        return NULL;
    vectors_t *names = vectors_new(NULL, 0, given->dim);
    vectors_append(names, given);
    g_autofree float *zeros = g_new0(float, given->dim);
    OWNED(vectors) *nameless = vectors_new(zeros, knows_scope, given->dim);
    vectors_append(names, nameless);
    return names;
}

static uint32_t whole_width(const labeler_t *self)
{
    return self->width + self->knows_scope;
}

/* n x whole_width, and zeros without a predictor. Caller frees. */
static float *own_outputs(const labeler_t *self, const examples_t *examples)
{
    if (!self->predictor)
        return g_new0(float, examples->rows->n *whole_width(self) + 1);
    /* Only a network can fail. */
    return predictor_apply(self->predictor, NULL, examples, &(err_t){0});
}

/* A copy without the class of skipped texts, of which sources know nothing. Caller frees. */
static float *without_scope(const labeler_t *self, const float *outputs, size_t n)
{
    float *narrow = g_new(float, n * self->width + 1);
    for (size_t i = 0; i < n; i++)
        memcpy(narrow + i * self->width, outputs + i * whole_width(self),
               self->width * sizeof *narrow);
    return narrow;
}

/* `held_out` has NaN for the labels, in their own order, that the predictor did not hold out. */
static advice_t *take_advice(const labeler_t *self, const labeler_input_t *input,
                             const float *held_out)
{
    size_t n = input->labeled->rows->n;
    g_autofree uint32_t *order = examples_order(input->labeled);
    OWNED(examples) *labeled = examples_select(input->labeled, order, n);
    OWNED(hints) *on_labeled = hints_select(input->hints, order, 0, n);
    g_autofree float *tested = without_scope(self, held_out, n);
    bool any_tested = false;
    for (size_t i = 0; i < n; i++)
        any_tested |= !isnan(tested[i * self->width]);
    if (!any_tested)
        memset(tested, 0, n * self->width * sizeof *tested);

    OWNED(examples) *pool = examples_select(labeled, order, 0);
    const examples_t *parts[] = {input->pool, input->suggested};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            examples_append(pool, parts[i]);
    OWNED(hints) *on_pool = hints_select(input->hints, NULL, n, pool->rows->n);
    g_autofree float *outputs = own_outputs(self, pool);
    g_autofree float *own = without_scope(self, outputs, pool->rows->n);
    return advice_train(&(dossier_t){.examples = labeled, .hints = on_labeled, .own = tested},
                        &(dossier_t){.examples = pool, .hints = on_pool, .own = own}, input->seed);
}

static int train_predictor(labeler_t *self, const labeler_input_t *input, const examples_t *answers,
                           float *held_out, err_t *err)
{
    if (!targets_vary(answers->targets) && (!input->names || self->width < 2))
        return 0;
    OWNED(vectors) *names = gather_names(input->names, self->knows_scope);
    OWNED(examples) *pool = input->pool ? in_order(input->pool) : NULL;
    training_t training = {
        .seed = input->seed, .names = names, .pool = pool, .beyond_pool = input->beyond_pool};
    training.held_out = held_out;
    self->predictor = predictor_train(&training, answers, NULL, err);
    return self->predictor ? 0 : -1;
}

labeler_t *labeler_train(const labeler_input_t *input, err_t *err)
{
    const targets_t *labels = input->labeled->targets;
    bool has_skips = input->skipped && input->skipped->rows->n > 0;
    bool has_classes = task_type(labels->task)->has_classes && labels->width > 0;
    OWNED(labeler) *self = g_atomic_rc_box_new(labeler_t);
    *self = (labeler_t){
        .task = labels->task,
        .width = labels->width,
        .knows_scope = has_skips && has_classes && labels->width < TARGETS_MAX_WIDTH,
    };
    /* From skips alone, it would find every text out of scope. */
    self->knows_scope &= !input->hints || input->names || labels->n > 0;
    OWNED(examples) *answers = gather_answers(input, self->knows_scope);
    size_t size = answers->rows->n * whole_width(self);
    g_autofree float *held_out = input->hints && has_classes ? g_new(float, size + 1) : NULL;
    for (size_t k = 0; held_out && k < size; k++)
        held_out[k] = NAN;
    if (train_predictor(self, input, answers, held_out, err) < 0)
        return NULL;
    self->advice = held_out ? take_advice(self, input, held_out) : NULL;
    return g_steal_pointer(&self);
}

labeler_t *labeler_ref(labeler_t *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    labeler_t *self = data;
    predictor_destroy(&self->predictor);
    advice_destroy(&self->advice);
}

void labeler_destroy(labeler_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), clear);
}

linear_t *labeler_scan_model(const labeler_t *self)
{
    if (!self->predictor || !task_type(self->task)->has_classes)
        return NULL;
    return linear_narrow(predictor_linear(self->predictor), self->width);
}

/* Replaces the chances of the labels' classes. That of being out of scope stays. */
static void follow_advice(const labeler_t *self, const float *logits, float *activated)
{
    const task_type_t *type = task_type(self->task);
    float in_scope = self->knows_scope && !type->several ? 1 - activated[self->width] : 1;
    type->activate(logits, self->width, activated);
    for (size_t c = 0; c < self->width; c++)
        activated[c] *= in_scope;
}

/* `whole` is scratch for one label with the class of skipped texts. */
static void decide(const labeler_t *self, const float *activated, targets_t *whole,
                   decisions_t *out, size_t i)
{
    const calibration_t *calibration =
        self->predictor ? predictor_calibration(self->predictor) : NULL;
    out->confidence[i] = calibration_decide(calibration, activated, whole, 0);
    out->out_of_scope[i] = self->knows_scope && targets_value(whole, 0, self->width) > 0;
    if (out->out_of_scope[i])
        out->confidence[i] = activated[self->width];
    task_type(self->task)->decide(activated, out->labels, i);
    memcpy(out->chances + i * self->width, activated, self->width * sizeof *activated);
}

decisions_t *labeler_decide(const labeler_t *self, const examples_t *examples, const hints_t *hints)
{
    size_t n = examples->rows->n;
    uint32_t width = whole_width(self);
    decisions_t *out = g_new(decisions_t, 1);
    *out = (decisions_t){.labels = targets_new(self->task, n, self->width),
                         .out_of_scope = g_new0(bool, n + 1),
                         .confidence = g_new(float, n + 1),
                         .chances = g_new(float, n * self->width + 1)};
    g_autofree float *outputs = own_outputs(self, examples), *advised = NULL;
    if (self->advice) {
        g_autofree float *own = without_scope(self, outputs, n);
        advised = advice_apply(self->advice,
                               &(dossier_t){.examples = examples, .hints = hints, .own = own});
    }
    OWNED(targets) *whole = targets_new(self->task, 1, width);
    for (size_t i = 0; i < n; i++) {
        float *activated = outputs + i * width;
        task_type(self->task)->activate(activated, width, activated);
        if (advised)
            follow_advice(self, advised + i * self->width, activated);
        decide(self, activated, whole, out, i);
    }
    return out;
}

void decisions_destroy(decisions_t **self_p)
{
    g_autofree decisions_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    targets_destroy(&self->labels);
    g_free(self->out_of_scope);
    g_free(self->confidence);
    g_free(self->chances);
}

void labeler_pack(const labeler_t *self, GByteArray *out)
{
    pack_u32(out, self->task);
    pack_u32(out, self->width);
    pack_u32(out, self->knows_scope);
    pack_u32(out, self->predictor != NULL);
    if (self->predictor) {
        predictor_pack(self->predictor, out);
        calibration_pack(predictor_calibration(self->predictor), out);
    }
    pack_u32(out, self->advice != NULL);
    if (self->advice)
        advice_pack(self->advice, out);
}

static void unpack_predictor(unpack_t *in, const space_t *space, labeler_t *self)
{
    bool has_classes = task_type(self->task)->has_classes;
    predictor_t *predictor = self->predictor = predictor_unpack(
        in, self->task, whole_width(self), space->dense_dim, space_sparse_dim(space));
    if (unpack_require(
            in, predictor && self->width > 0 && !predictor_is_network(predictor) &&
                    (has_classes ? predictor_linear(predictor) != NULL : !self->knows_scope)))
        *predictor_calibration(predictor) = calibration_unpack(in);
}

labeler_t *labeler_unpack(unpack_t *in, task_t task, uint32_t width, const space_t *space)
{
    OWNED(labeler) *self = g_atomic_rc_box_new(labeler_t);
    *self = (labeler_t){.task = task, .width = width};
    unpack_require(in, unpack_u32(in) == task);
    unpack_require(in, unpack_u32(in) == width);
    self->knows_scope = unpack_u32(in);
    if (unpack_u32(in))
        unpack_predictor(in, space, self);
    if (unpack_u32(in))
        self->advice = advice_unpack(in, task, width, space);
    return in->failed ? NULL : g_steal_pointer(&self);
}
