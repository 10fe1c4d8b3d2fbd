/* The first step of a round: from labels to a model and a data map. */
#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/learn/sgd.h"
#include "cartography/round/round.h"
#include "cartography/strategies/keywords.h"

static void choose_strategy(fit_t *self, const round_spec_t *spec, const targets_t *targets)
{
    const strategy_t *wanted = self->strategy = strategy_find(spec->strategy);
    g_autofree char *missing = keywords_missing_class(spec, targets);
    g_autofree char *unlabeled =
        missing ? g_strdup_printf("no item is labeled '%s' yet", missing) : NULL;
    const char *reason = unlabeled;
    if (missing && wanted != strategy_find("keywords")) {
        self->strategy = strategy_find("keywords");
    } else if (wanted->needs_model && !targets_vary(targets) &&
               (!spec->model || wanted->needs_labels)) {
        self->strategy = strategy_find("random");
        reason = targets->n == 0 ? "there are no labels yet" : "all labels so far are the same";
    } else if (targets->task == TASK_REGRESS && !wanted->takes_scores) {
        self->strategy = strategy_find(targets_vary(targets) ? "cal" : "random");
        reason = "the labels are scores, not classes";
    } else {
        return;
    }
    self->fallback = g_strdup_printf("%s stands in for %s because %s", self->strategy->name,
                                     wanted->name, reason);
}

static quota_t plan_quota(const fit_t *self, const round_spec_t *spec, const targets_t *targets)
{
    size_t n_labeled = targets->n;
    bool gauged = spec->gauge && self->model && targets_vary(targets);
    const strategy_t *strategy = self->strategy;
    size_t head = strategy->head_size ? strategy->head_size(spec, n_labeled) : 0;
    size_t sample = strategy->sample_size ? strategy->sample_size(n_labeled) : 0;
    size_t kept = (size_t)MAX(spec->depth, spec->count);
    size_t top_up = spec->top_up > spec->count ? (size_t)spec->top_up : 0;
    return (quota_t){MAX(kept, head), head, MAX(top_up, sample), sample, gauged ? GAUGE_ROWS : 0};
}

static linear_t *train_for_scan(const fit_t *self, lesson_t lesson)
{
    g_autofree float *weights =
        self->strategy->balanced ? targets_balance(lesson.train->targets) : NULL;
    lesson.class_weights = weights ? weights : lesson.class_weights;
    lesson.averaged = lesson.keep_model = true;
    OWNED(outcome) *trained = sgd_teach(&lesson);
    return g_steal_pointer(&trained->linear);
}

/* The two trainings of a round, which do not depend on each other. */
typedef struct {
    fit_t *fit;
    const lesson_t *lesson;
    const learner_t *learner;
    outcome_t *watched;
    err_t *err;
} trainings_t;

static void run_training(void *context, size_t which, unsigned lane G_GNUC_UNUSED)
{
    trainings_t *self = context;
    if (which == 1)
        self->watched = self->learner->teach(self->learner, self->lesson, self->err);
    else if (!self->fit->model)
        self->fit->model = train_for_scan(self->fit, *self->lesson);
}

static int train(fit_t *self, const round_spec_t *spec, const examples_t *labeled,
                 const learner_t *learner, err_t *err)
{
    g_autofree float *weights = round_class_weights(spec, labeled->targets);
    lesson_t lesson = {.train = labeled,
                       .epochs = (uint32_t)spec->epochs,
                       .seed = self->seed,
                       .class_weights = weights};
    self->outside = learner->reads_texts;
    if (spec->gauge)
        self->accuracy = gauge_accuracy(labeled, lesson.epochs, self->seed);
    trainings_t trainings = {self, &lesson, learner, NULL, err};
    size_t n = spec->picks_only ? 1 : 2;
    if (learner == &sgd_learner)
        parallel_for(n, run_training, &trainings);
    else /* another may want all cores, or this thread */
        for (size_t i = 0; i < n; i++)
            run_training(&trainings, i, 0);
    OWNED(outcome) *watched = trainings.watched;
    if (watched)
        self->map =
            data_map_new(labeled->targets, watched->train_outputs, watched->epochs, &spec->regions);
    return watched || spec->picks_only ? 0 : -1;
}

/* Point i belongs to the caller's item order[i]. */
static void restore_order(data_map_t *map, const uint32_t *order)
{
    g_autofree map_point_t *points = g_memdup2(map->points, map->n * sizeof *points);
    for (size_t i = 0; i < map->n; i++)
        map->points[order[i]] = points[i];
}

fit_t *round_fit(const round_spec_t *spec, const examples_t *labeled, const learner_t *learner,
                 err_t *err)
{
    if (round_spec_check(spec, err) < 0)
        return NULL;
    OWNED(fit) *self = g_new0(fit_t, 1);
    self->task = labeled->targets->task;
    self->seed = rng_mix((uint64_t)spec->seed, labeled->rows->n);
    choose_strategy(self, spec, labeled->targets);

    g_autofree uint32_t *order = examples_order(labeled);
    OWNED(examples) *sorted = examples_select(labeled, order, labeled->rows->n);
    self->model = spec->model ? linear_copy(spec->model) : NULL;
    bool trains =
        targets_vary(sorted->targets) && (self->strategy->needs_model || !spec->picks_only);
    if (trains && train(self, spec, sorted, learner ? learner : &sgd_learner, err) < 0)
        return NULL;
    if (self->strategy->fit && self->strategy->fit(spec, sorted, self, err) < 0)
        return NULL;
    if (self->map)
        restore_order(self->map, order);
    self->quota = plan_quota(self, spec, labeled->targets);
    return g_steal_pointer(&self);
}

void fit_destroy(fit_t **self_p)
{
    fit_t *self = *self_p;
    if (!self)
        return;
    g_free(self->fallback);
    linear_destroy(&self->model);
    data_map_destroy(&self->map);
    g_bytes_unref(self->extra);
    g_clear_pointer(self_p, g_free);
}

bool fit_matches(const fit_t *self, const space_t *space)
{
    if (self->model && (self->model->dense_dim != space->dense_dim ||
                        self->model->sparse_dim != space_sparse_dim(space)))
        return false;
    if (!self->strategy->open)
        return true;
    void *state = self->strategy->open(self, space);
    if (state)
        self->strategy->close(state);
    return state != NULL;
}

void fit_pack(const fit_t *self, GByteArray *out)
{
    pack_string(out, self->strategy->name);
    pack_string(out, self->fallback ? self->fallback : "");
    pack_u32(out, self->task);
    pack_u64(out, self->seed);
    pack_u32(out, (uint32_t)self->quota.ranked);
    pack_u32(out, (uint32_t)self->quota.expanded);
    pack_u32(out, (uint32_t)self->quota.drawn);
    pack_u32(out, (uint32_t)self->quota.sampled);
    pack_u32(out, (uint32_t)self->quota.watched);
    pack_array(out, &self->accuracy, 1, sizeof self->accuracy);
    pack_u32(out, self->model != NULL);
    if (self->model)
        linear_pack(self->model, out);
    pack_u32(out, self->map != NULL);
    if (self->map)
        data_map_pack(self->map, out);
    unpack_t extra = fit_extra(self);
    pack_u32(out, (uint32_t)extra.left);
    pack_array(out, extra.next, extra.left, 1);
}

fit_t *fit_unpack(unpack_t *in)
{
    OWNED(fit) *self = g_new0(fit_t, 1);
    g_autofree char *name = unpack_string(in);
    self->fallback = unpack_string(in);
    if (self->fallback && !*self->fallback)
        g_clear_pointer(&self->fallback, g_free);
    uint32_t task = unpack_u32(in);
    self->seed = unpack_u64(in);
    self->quota.ranked = unpack_u32(in);
    self->quota.expanded = unpack_u32(in);
    self->quota.drawn = unpack_u32(in);
    self->quota.sampled = unpack_u32(in);
    self->quota.watched = unpack_u32(in);
    unpack_into(in, &self->accuracy, sizeof self->accuracy);
    self->model = unpack_u32(in) ? linear_unpack(in) : NULL;
    self->map = unpack_u32(in) ? data_map_unpack(in) : NULL;
    size_t size = unpack_u32(in);
    void *extra = size ? unpack_array(in, size, 1) : NULL;
    self->extra = extra ? g_bytes_new_take(extra, size) : NULL;
    self->strategy = name ? strategy_find(name) : NULL;
    if (!unpack_require(in,
                        self->strategy && task <= TASK_REGRESS &&
                            (self->model || !(self->strategy->needs_model || self->quota.watched))))
        return NULL;
    self->task = (task_t)task;
    return g_steal_pointer(&self);
}
