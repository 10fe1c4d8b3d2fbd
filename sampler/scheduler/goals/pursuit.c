#include "sampler/scheduler/goals/pursuit.h"

#include "sampler/formats/json_figure.h"
#include "sampler/scheduler/goals/standing.h"

#include <math.h>

static const char *const phase_names[] = {"", "learning", "auditing", "met"};

pursuit_t *pursuit_read(const errand_t *errand, err_t *err)
{
    OWNED(store_reply) *reply =
        store_wait(errand->workshop->store, &(store_call_t){"goal", errand->project}, err);
    if (!reply)
        return NULL;
    OWNED(pursuit) *self = g_new0(pursuit_t, 1);
    const json_t *stored = self->stored = json_incref(reply->result);
    for (phase_t phase = PHASE_LEARNING; phase <= PHASE_MET; phase++)
        if (g_strcmp0(params_string(stored, "phase"), phase_names[phase]) == 0)
            self->phase = phase;
    self->awaited = -1;
    self->target = params_string(stored, "target");
    self->goal = (goal_t){.kind = self->target ? GOAL_RECALL : GOAL_ACCURACY,
                          .level = params_real(stored, "wanted"),
                          .confidence = params_real(stored, "confidence")};
    self->state = json_pack("{s:[]}", "curve");
    json_object_update(self->state, json_object_get(stored, "state"));
    if (self->phase == PHASE_AUDITING &&
        !(self->inspection = inspection_from_blobs(reply->blobs, err)))
        return NULL;
    return g_steal_pointer(&self);
}

void pursuit_destroy(pursuit_t **self_p)
{
    g_autofree pursuit_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->stored);
    json_decref(self->state);
    inspection_destroy(&self->inspection);
}

void pursuit_steer(const pursuit_t *self, const labels_t *labels, json_t *options)
{
    const char *strategy = params_string(options, "strategy");
    if (self->phase == PHASE_NO_GOAL ||
        (strategy && !g_str_equal(strategy, round_spec_defaults().strategy)))
        return;
    if (self->target) {
        json_object_set_new(options, "strategy", json_string("relevance"));
        json_object_set_new(options, "target", json_string(self->target));
    } else if (labels->n_skipped == 0 && task_parse(labels->task) == TASK_CLASSIFY) {
        /* An answer also takes the model's likeliest mistake out of the export. */
        json_object_set_new(options, "strategy", json_string("margin"));
    }
}

void pursuit_check_target(const pursuit_t *self, const fitting_t *fitting, json_t *options)
{
    for (size_t c = 0; self->target && c < fitting->classes->n; c++)
        if (g_str_equal(strings_get(fitting->classes, c), self->target))
            return;
    if (self->target && g_strcmp0(params_string(options, "strategy"), "relevance") == 0 &&
        !json_object_get(options, "keywords"))
        json_object_set_new(options, "strategy", json_string("random"));
}

static void set_count(json_t *state, const char *name, size_t count)
{
    json_object_set_new(state, name, json_integer((json_int_t)count));
}

static void set_figures(pursuit_t *self, const standing_t *now, double estimate, double low,
                        size_t remaining)
{
    json_object_set_new(self->state, "estimate", json_figure(estimate));
    /* Rounded down, so that it stays a bound. */
    json_object_set_new(self->state, "low", json_figure(floor(low * 1e4 + 1e-6) / 1e4));
    set_count(self->state, "remaining", remaining);
    curve_extend(json_object_get(self->state, "curve"), now, estimate, self->target);
}

/* Whether the draws that have an answer would end the audit, were it not for those that lack one.
 */
static bool would_end(const pursuit_t *self, const standing_t *start, const draw_t *draws, size_t n)
{
    g_autofree draw_t *answered = g_new(draw_t, n + 1);
    size_t n_answered = 0;
    for (size_t i = 0; i < n; i++)
        if (draws[i].result != DRAW_PENDING)
            answered[n_answered++] = draws[i];
    return audit_judge(&self->goal, start, answered, n_answered).status != AUDIT_GOES_ON;
}

static void judge(pursuit_t *self, const pool_census_t *census, const labels_t *labels)
{
    const inspection_t *inspection = self->inspection;
    standing_t start = standing_from_json(json_object_get(self->state, "start"));
    /* Finds from before the audit may have been corrected since. */
    if (self->target)
        start.found =
            MIN(start.found, standing_found(census, labels, self->target, inspection->settled));
    g_autofree draw_t *draws = inspection_results(inspection, labels, self->target);
    audit_verdict_t verdict = audit_judge(&self->goal, &start, draws, inspection->n);
    uint32_t first_owed = 0;
    size_t owed = inspection_owed(inspection, labels, &first_owed);
    standing_t now = standing_count(census, labels, self->target);
    set_figures(self, &now, verdict.estimate, verdict.low, verdict.remaining + owed);
    set_count(self->state, "audited", verdict.counted);
    set_count(self->state, "misses", verdict.misses);
    set_count(self->state, "owed", owed);

    bool is_spent = verdict.status == AUDIT_GOES_ON && verdict.counted == inspection->n;
    if (verdict.status == AUDIT_FAILED || is_spent) {
        json_object_set_new(self->state, "optimism", json_real(verdict.optimism));
        self->phase = PHASE_LEARNING;
    } else if (verdict.status == AUDIT_PASSED && owed == 0) {
        self->phase = PHASE_MET;
    } else if (verdict.status == AUDIT_PASSED) {
        self->awaited = first_owed;
    } else if (would_end(self, &start, draws, inspection->n)) {
        self->awaited = inspection->groups[verdict.counted];
    }
}

int pursuit_judge(pursuit_t *self, const fitting_t *fitting, err_t *err)
{
    if (self->phase != PHASE_AUDITING)
        return 0;
    OWNED(pool_census) *census = pool_census_of_view(fitting->view, err);
    if (!census)
        return -1;
    judge(self, census, fitting->labels);
    return 0;
}

int pursuit_plan(pursuit_t *self, const fitting_t *fitting, const project_model_t *model,
                 const json_t *claim, err_t *err)
{
    if (self->phase != PHASE_LEARNING || (!self->target && !model))
        return 0;
    OWNED(pool_census) *census = pool_census_of_view(fitting->view, err);
    if (!census)
        return -1;
    standing_t now = standing_count(census, fitting->labels, self->target);
    now.attempts = (uint32_t)params_int(self->stored, "audits");
    now.optimism = params_real(self->state, "optimism");
    if (self->target)
        standing_add_trend(&now, json_object_get(self->state, "curve"));
    else if (standing_add_errors(&now, model, fitting, err) < 0)
        return -1;
    goal_plan_t plan = goal_plan(&self->goal, &now);
    /* Without an audit, all that is sure is what people have answered. */
    set_figures(self, &now, plan.estimate, goal_share(&self->goal, &now, 0, (double)now.open_rows),
                plan.remaining);
    bool lacks_labels = !self->target && now.open_rows > 0 && !labeler_can_decide(model->labeler);
    if (!plan.audit || lacks_labels)
        return 0;

    inspection_destroy(&self->inspection);
    self->inspection =
        inspection_begin(fitting, census, self->target ? NULL : model, plan.most_draws, claim, err);
    if (!self->inspection)
        return -1;
    json_object_set_new(self->state, "start", standing_to_json(&now));
    json_object_set(self->state, "frozen_round", json_object_get(claim, "round"));
    self->phase = PHASE_AUDITING;
    self->is_new_audit = true;
    judge(self, census, fitting->labels);
    return 0;
}

void pursuit_publish(const pursuit_t *self, json_t *args, GPtrArray *blobs)
{
    if (self->phase == PHASE_NO_GOAL ||
        g_strcmp0(params_string(self->stored, "phase"), phase_names[PHASE_MET]) == 0)
        return;
    g_autofree char *state = json_dumps(self->state, JSON_COMPACT);
    json_object_set_new(args, "goal",
                        json_pack("{s:I, s:I, s:s, s:s, s:b}", "epoch",
                                  (json_int_t)params_int(self->stored, "epoch"), "changes",
                                  (json_int_t)params_int(self->stored, "changes"), "phase",
                                  phase_names[self->phase], "state", state, "is_new_audit",
                                  self->is_new_audit));
    if (self->awaited >= 0)
        json_object_set_new(json_object_get(args, "goal"), "awaited", json_integer(self->awaited));
    if (self->is_new_audit)
        inspection_add_blobs(self->inspection, blobs);
}
