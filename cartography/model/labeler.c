#include "cartography/model/labeler.h"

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

labeler_t *labeler_train(const labeler_input_t *input, err_t *err)
{
    const targets_t *labels = input->labeled->targets;
    bool has_skips = input->skipped && input->skipped->rows->n > 0;
    OWNED(labeler) *self = g_atomic_rc_box_new(labeler_t);
    *self = (labeler_t){
        .task = labels->task,
        .width = labels->width,
        .knows_scope = has_skips && task_type(labels->task)->has_classes && labels->width > 0 &&
                       labels->width < TARGETS_MAX_WIDTH,
    };
    OWNED(examples) *answers = gather_answers(input, self->knows_scope);
    if (!targets_vary(answers->targets) && (!input->names || labels->width < 2))
        return g_steal_pointer(&self);
    OWNED(vectors) *names = gather_names(input->names, self->knows_scope);
    OWNED(examples) *pool = input->pool ? in_order(input->pool) : NULL;
    training_t training = {
        .seed = input->seed, .names = names, .pool = pool, .beyond_pool = input->beyond_pool};
    self->predictor = predictor_train(&training, answers, NULL, err);
    return self->predictor ? g_steal_pointer(&self) : NULL;
}

labeler_t *labeler_ref(labeler_t *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    predictor_destroy(&((labeler_t *)data)->predictor);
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

/* `whole` is scratch for one label with the class of skipped texts. */
static void decide_with_scope(const labeler_t *self, const float *activated, targets_t *whole,
                              decisions_t *out, size_t i)
{
    const calibration_t *calibration = predictor_calibration(self->predictor);
    out->confidence[i] = calibration_decide(calibration, activated, whole, 0);
    out->out_of_scope[i] = targets_value(whole, 0, self->width) > 0;
    if (out->out_of_scope[i])
        out->confidence[i] = activated[self->width];
    task_type(self->task)->decide(activated, out->labels, i);
}

decisions_t *labeler_decide(const labeler_t *self, const examples_t *examples)
{
    size_t n = examples->rows->n;
    uint32_t width = self->width + self->knows_scope;
    decisions_t *out = g_new(decisions_t, 1);
    *out = (decisions_t){.labels = targets_new(self->task, n, self->width),
                         .out_of_scope = g_new0(bool, n + 1),
                         .confidence = g_new(float, n + 1)};
    /* Only a network can fail. */
    g_autofree float *outputs = predictor_apply(self->predictor, NULL, examples, &(err_t){0});
    OWNED(targets) *whole = targets_new(self->task, 1, width);
    for (size_t i = 0; i < n; i++) {
        float *activated = outputs + i * width;
        task_type(self->task)->activate(activated, width, activated);
        if (self->knows_scope)
            decide_with_scope(self, activated, whole, out, i);
        else
            out->confidence[i] = calibration_decide(predictor_calibration(self->predictor),
                                                    activated, out->labels, i);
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
}

void labeler_pack(const labeler_t *self, GByteArray *out)
{
    pack_u32(out, self->task);
    pack_u32(out, self->width);
    pack_u32(out, self->knows_scope);
    pack_u32(out, self->predictor != NULL);
    if (!self->predictor)
        return;
    predictor_pack(self->predictor, out);
    calibration_pack(predictor_calibration(self->predictor), out);
}

labeler_t *labeler_unpack(unpack_t *in, task_t task, uint32_t width, const space_t *space)
{
    OWNED(labeler) *self = g_atomic_rc_box_new(labeler_t);
    *self = (labeler_t){.task = task, .width = width};
    unpack_require(in, unpack_u32(in) == task);
    unpack_require(in, unpack_u32(in) == width);
    self->knows_scope = unpack_u32(in);
    if (!unpack_u32(in))
        return in->failed ? NULL : g_steal_pointer(&self);
    bool has_classes = task_type(task)->has_classes;
    self->predictor = predictor_unpack(in, task, width + self->knows_scope, space->dense_dim,
                                       space_sparse_dim(space));
    if (!unpack_require(
            in, self->predictor && width > 0 && !predictor_is_network(self->predictor) &&
                    (has_classes ? predictor_linear(self->predictor) != NULL : !self->knows_scope)))
        return NULL;
    *predictor_calibration(self->predictor) = calibration_unpack(in);
    return in->failed ? NULL : g_steal_pointer(&self);
}
