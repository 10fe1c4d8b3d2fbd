#include "sampler/scheduler/rounds/picking.h"

#include "cartography/round/spec.h"
#include "sampler/scheduler/training/parcels.h"
#include "sampler/scheduler/training/scouting.h"
#include "workers/models/learners.h"

static const errand_t *errand_of_picking(const picking_t *self)
{
    return &self->fitting->view->errand;
}

static GBytes *find_eligible(const fitting_t *fitting, err_t *err)
{
    const pool_view_t *view = fitting->view;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&view->notes->lock);
    if (eligibility_update(&view->notes->eligibility, view->errand.workshop->store,
                           view->errand.project, view->pool.n_shards,
                           json_object_get(fitting->options, "where"), view->errand.progress,
                           err) < 0)
        return NULL;
    return eligibility_bits(view->notes->eligibility, fitting->labels);
}

static message_t *run_for_learner(void *context, const char *kind, json_t *params,
                                  GPtrArray *frames, err_t *err)
{
    const errand_t *errand = errand_of_picking(context);
    dispatcher_t *dispatcher = errand->workshop->dispatcher;
    if (!dispatcher_can(dispatcher, "teach")) {
        err_set(err, ERR_CONFLICT,
                "--learner needs the PyTorch worker, and none is connected: start one with "
                "`cartal-pytorch --connect ENDPOINT`");
        return NULL;
    }
    g_auto(job_request_t) request = errand_request(errand, kind, json_incref(params));
    frames_append(request.inputs, frames);
    return dispatcher_run(dispatcher, &request, err);
}

picking_t *picking_new(const fitting_t *fitting, bool gauged, err_t *err)
{
    OWNED(picking) *self = g_new(picking_t, 1);
    *self = (picking_t){.fitting = fitting, .gauged = gauged};
    const char *name = params_string(fitting->options, "learner");
    learner_options_t options = {.run = run_for_learner, .context = self};
    if (name && !g_str_equal(name, "sgd") && !(self->learner = learner_open(name, &options, err)))
        return NULL;
    self->eligible = find_eligible(fitting, err);
    return self->eligible ? g_steal_pointer(&self) : NULL;
}

void picking_destroy(picking_t **self_p)
{
    g_autofree picking_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    learner_destroy(&self->learner);
    g_bytes_unref(self->eligible);
    message_destroy(&self->fitted);
    fit_destroy(&self->fit);
    candidates_destroy(&self->candidates);
    ranking_destroy(&self->ranking);
}

static question_t question_of(const picking_t *self)
{
    question_t question = fitting_question(self->fitting);
    question.eligible = g_bytes_get_data(self->eligible, NULL);
    return question;
}

static job_request_t request_for(const picking_t *self, const char *kind)
{
    job_request_t request = fitting_request(self->fitting, kind);
    if (self->gauged)
        json_object_set_new(request.params, "gauge", json_true());
    if (self->fitted) {
        fitting_set_frame(&request, FRAME_FIT, self->fitted->frames->pdata[0]);
        fitting_set_frame(&request, FRAME_ELIGIBLE, self->eligible);
    }
    return request;
}

/* With another learner the step mostly waits, which would keep a worker from other rounds. */
static message_t *run(const picking_t *self, const job_request_t *request, learner_job_fn *here,
                      err_t *err)
{
    if (self->learner)
        return fitting_run_here(request, here, self->learner, err);
    return parcels_run(errand_of_picking(self)->workshop, request, err);
}

int picking_fit(picking_t *self, GBytes *model, err_t *err)
{
    progress_report(errand_of_picking(self)->progress, "training", 0, 0);
    g_auto(job_request_t) request = request_for(self, "fit");
    fitting_set_frame(&request, FRAME_MODEL, model);
    self->fitted = run(self, &request, fit_job_with, err);
    self->fit = self->fitted ? fitting_read_fit(self->fitting, self->fitted, err) : NULL;
    return self->fit ? 0 : -1;
}

static int add_candidates(void *context, const message_t *reply, const GArray *units G_GNUC_UNUSED,
                          err_t *err)
{
    picking_t *self = context;
    question_t question = question_of(self);
    OWNED(candidates) *part = UNPACKED(candidates, reply->frames, 0, err);
    if (!part || candidates_check(part, &question, &self->fit->quota, err) < 0)
        return -1;
    candidates_absorb(&self->candidates, g_steal_pointer(&part), &self->fit->quota);
    return 0;
}

/* Workers pass over the pool and embed. What is left for this thread does not grow with the pool.
 */
static int scan_a_part(picking_t *self, err_t *err)
{
    const fitting_t *fitting = self->fitting;
    OWNED(examples) *labeled = fitting_labeled(fitting, err);
    if (!labeled)
        return -1;
    if (!fit_matches(self->fit, fitting->view->space))
        return err_set(err, ERR_INPUT, "a worker's model was fitted to other features");
    round_spec_t spec = round_spec_defaults();
    params_bind(round_params, fitting->options, &spec);
    spec.classes = fitting->classes;
    scouting_t scouting = {fitting->view, fitting->options, self->eligible};
    partial_pool_t pool = scouting_pool(&scouting);
    if (!(self->candidates = partial_scan(&spec, self->fit, labeled, &pool, err)))
        return -1;
    strings_destroy(&self->candidates->head->texts);
    return 0;
}

int picking_scan(picking_t *self, err_t *err)
{
    if (self->fitting->view->is_partial)
        return scan_a_part(self, err);
    g_auto(job_request_t) request = request_for(self, "scan");
    for (round_frame_t frame = FRAME_TEXTS; frame < N_ROUND_FRAMES; frame++)
        if (frame != FRAME_FIT && frame != FRAME_ELIGIBLE)
            fitting_set_frame(&request, frame, NULL);
    spread_t spread = {.stage = "scoring the pool", .collect = add_candidates, .context = self};
    return pool_view_spread(self->fitting->view, &request, 0, spread, err);
}

static int add_candidate_texts(const picking_t *self, job_request_t *request, err_t *err)
{
    const errand_t *errand = errand_of_picking(self);
    size_t n = self->candidates->head->rows->n;
    g_autofree uint32_t *rows = g_new(uint32_t, n + 1);
    for (size_t i = 0; i < n; i++)
        rows[i] = self->candidates->ranked[i].row;
    OWNED(shard) *items =
        store_read_rows(errand->workshop->store, errand->project, rows, n, false, err);
    if (!items)
        return -1;
    g_autoptr(GBytes) texts = PACKED(strings_pack, items->texts);
    fitting_set_frame(request, FRAME_CANDIDATE_TEXTS, texts);
    return 0;
}

int picking_select(picking_t *self, err_t *err)
{
    progress_report(errand_of_picking(self)->progress, "choosing", 0, 0);
    g_auto(job_request_t) request = request_for(self, "select");
    g_autoptr(GBytes) candidates = PACKED(candidates_pack, self->candidates);
    fitting_set_frame(&request, FRAME_CANDIDATES, candidates);
    if (self->learner && self->learner->reads_texts && add_candidate_texts(self, &request, err) < 0)
        return -1;
    OWNED(message) *reply = run(self, &request, select_job_with, err);
    self->ranking = reply ? UNPACKED(ranking, reply->frames, 0, err) : NULL;
    question_t question = question_of(self);
    return self->ranking ? ranking_check(self->ranking, &question, &self->fit->quota, err) : -1;
}

GBytes *picking_groups(const picking_t *self)
{
    pool_notes_t *notes = self->fitting->view->notes;
    size_t n = self->ranking->n;
    uint32_t *groups = g_new(uint32_t, n);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->lock);
    for (size_t i = 0; i < n; i++)
        groups[i] = eligibility_group(notes->eligibility, self->ranking->picks[i].row);
    return g_bytes_new_take(groups, n * sizeof *groups);
}
