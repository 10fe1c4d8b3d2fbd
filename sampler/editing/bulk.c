/* Labeling, requeuing, removing and erasing the items that some filters select. */
#include "proto/params.h"
#include "sampler/editing/edit_call.h"
#include "sampler/editing/lists.h"
#include "sampler/editing/sieve.h"
#include "sampler/formats/label.h"
#include "sampler/service/service.h"
#include "sampler/store/classes.h"
#include "sampler/store/label_rules.h"
#include "sampler/store/revision.h"
#include "sampler/store/rounds.h"

enum {
    MOST_LISTED = 10000
};

const param_t all_param[] = {
    {"all", PARAM_FLAG, NULL, "Every item, in place of a filter"},
    {0},
};

const param_t ruler_param[] = {
    {"annotator", PARAM_STRING, "NAME", "Whose ruling it is", "owner"},
    {0},
};

typedef struct {
    pool_info_t pool;
    GArray *rows;       /* of row_change_t */
    GHashTable *groups; /* of those */
    GHashTable *ids;    /* of those, or NULL where they are not needed */
} selected_t;

static void selected_destroy(selected_t **self_p)
{
    g_autofree selected_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->rows);
    g_hash_table_unref(self->groups);
    g_clear_pointer(&self->ids, g_hash_table_unref);
}

static uint32_t row_at(const selected_t *self, size_t i)
{
    return g_array_index(self->rows, row_change_t, i).row;
}

static int collect(void *selected, const sieve_page_t *page, err_t *err G_GNUC_UNUSED)
{
    selected_t *self = selected;
    for (size_t k = 0; k < page->n; k++) {
        g_array_append_vals(self->rows, &(row_change_t){page->rows[k]}, 1);
        g_hash_table_add(self->groups, GUINT_TO_POINTER(page->groups[k]));
        if (self->ids)
            g_hash_table_add(self->ids, g_strdup(strings_get(page->items->ids, k)));
    }
    return 1;
}

/* An empty list of classes or conditions filters nothing, so it must not count as a filter. */
static bool has_filter(const json_t *params)
{
    for (const param_t *filter = filter_params; filter->name; filter++) {
        const json_t *value = json_object_get(params, filter->name);
        if (json_is_string(value) || json_array_size(value) > 0)
            return true;
    }
    return json_object_get(params, "ids");
}

static int check_selection(const call_t *call, bool erases, err_t *err)
{
    bool is_all = params_flag(call->params, "all");
    if (has_filter(call->params) == is_all)
        return err_set(err, ERR_USAGE, "say which items: by ids or filters%s",
                       erases ? "" : ", or else --all");
    if (!erases && g_strcmp0(params_string(call->params, "state"), "removed") == 0)
        return err_set(err, ERR_USAGE,
                       "removed items can only be erased, or brought back by an undo");
    return 0;
}

/* For an erasure, an id may be that of a removed item, and so is not looked up. */
static int check_erased_ids(const call_t *call, const selected_t *selected, err_t *err)
{
    json_t *ids = json_object_get(call->params, "ids");
    errand_t errand = errand_of(call);
    json_auto_t *unseen = json_array();
    for (size_t i = 0; selected->ids && i < json_array_size(ids); i++)
        if (!g_hash_table_contains(selected->ids, json_string_value(json_array_get(ids, i))))
            json_array_append(unseen, json_array_get(ids, i));
    g_autofree uint32_t *rows = sieve_find_ids(&errand, unseen, err);
    return rows ? 0 : -1;
}

static selected_t *select_items(const call_t *call, bool erases, err_t *err)
{
    errand_t errand = errand_of(call);
    OWNED(sieve) *sieve = check_selection(call, erases, err) < 0
                              ? NULL
                              : sieve_new(&errand, call->params, erases, err);
    if (!sieve)
        return NULL;
    OWNED(selected) *self = g_new(selected_t, 1);
    *self = (selected_t){.pool = *sieve_pool(sieve),
                         .rows = g_array_new(FALSE, FALSE, sizeof(row_change_t)),
                         .groups = g_hash_table_new(NULL, NULL)};
    if (erases && json_object_get(call->params, "ids"))
        self->ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (sieve_walk(sieve, 0, self->ids != NULL, collect, self, err) < 0 ||
        (self->ids && check_erased_ids(call, self, err) < 0))
        return NULL;
    return g_steal_pointer(&self);
}

/* Checks it for the project's task, and notes its classes. Caller frees. */
static char *admit_label(const edit_t *edit, const json_t *value, class_list_t *classes, err_t *err)
{
    const char *task = params_string(edit->status, "task");
    g_autofree char *label = label_from_json(value, err);
    if (label && !*label)
        err_set(err, ERR_USAGE, "the label is empty; requeue the items instead");
    if (!label || !*label || label_admit(label, task, err) < 0)
        return NULL;
    if (task_type(task_parse(task))->has_classes)
        class_list_add(classes, label, 0);
    return g_steal_pointer(&label);
}

static int add_ruling(edit_t *edit, uint32_t row, const char *label, err_t *err)
{
    return edit_add_step(edit, json_pack("[s, I, s]", "rule", (json_int_t)row, label), err);
}

static int rule_on_selection(const call_t *call, const json_t *value, edit_t *edit,
                             class_list_t *classes, err_t *err)
{
    g_autofree char *label = admit_label(edit, value, classes, err);
    OWNED(selected) *selected = label ? select_items(call, false, err) : NULL;
    for (size_t i = 0; selected && i < selected->rows->len; i++)
        if (add_ruling(edit, row_at(selected, i), label, err) < 0)
            return -1;
    return selected ? 0 : -1;
}

/* `entries` are objects of an id and, under `key`, its label. */
static int rule_on_each(const call_t *call, const json_t *entries, const char *key, edit_t *edit,
                        class_list_t *classes, err_t *err)
{
    json_auto_t *ids = json_array(), *seen = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *id = params_string(json_array_get(entries, i), "id");
        if (!id || json_object_get(seen, id))
            return err_set(err, ERR_USAGE, "labels[%zu] needs an id of its own, as a string", i);
        json_object_set_new(seen, id, json_true());
        json_array_append_new(ids, json_string(id));
    }
    errand_t errand = errand_of(call);
    g_autofree uint32_t *rows = sieve_find_ids(&errand, ids, err);
    for (size_t i = 0; rows && i < json_array_size(entries); i++) {
        g_autofree char *label =
            admit_label(edit, json_object_get(json_array_get(entries, i), key), classes, err);
        if (!label)
            return err_prefix(err, "labels[%zu]", i);
        if (add_ruling(edit, rows[i], label, err) < 0)
            return -1;
    }
    return rows ? 0 : -1;
}

static int finish_rulings(const call_t *call, edit_t *edit, const class_list_t *classes, err_t *err)
{
    edit_describe_items(edit, "label", "labeled", edit->n_steps);
    json_object_set(edit->plan, "annotator", json_object_get(call->params, "annotator"));
    return class_list_check(classes, call->store, call->project, &(size_t){0}, err) < 0 ? -1 : 0;
}

static int plan_labels(void *context, edit_t *edit, err_t *err)
{
    const call_t *call = context;
    const json_t *one = json_object_get(call->params, "as");
    const json_t *several = json_object_get(call->params, "as_classes");
    const json_t *each = json_object_get(call->params, "labels");
    if ((one != NULL) + (several != NULL) + (each != NULL) != 1)
        return err_set(err, ERR_USAGE, "give one of as, as_classes and labels");
    if (each && (has_filter(call->params) || params_flag(call->params, "all")))
        return err_set(err, ERR_USAGE, "labels name their items, and take no filter");
    OWNED(class_list) *classes = class_list_new();
    int status = each ? rule_on_each(call, each, "label", edit, classes, err)
                      : rule_on_selection(call, one ? one : several, edit, classes, err);
    return status < 0 ? -1 : finish_rulings(call, edit, classes, err);
}

static json_t *label_items(call_t *call, err_t *err)
{
    return edit_call(call, plan_labels, err);
}

static const param_t ruling_params[] = {
    {"as", PARAM_STRING, "LABEL", "The class or the score"},
    {"as_classes", PARAM_STRINGS, "CLASS", "Or several classes", .max = LABEL_MAX_CLASSES},
    {"labels", PARAM_ARRAY, .help = "Or, without a filter: {id, label} for each item",
     .max = MOST_LISTED},
    {0},
};

static const operation_t items_label = {
    .name = "items_label",
    .summary = "Give the selected items a label that overrules all votes",
    .params = {project_param, ruling_params, ruler_param, filter_params, selected_ids_param,
               all_param},
    .result = edit_result,
    .work = label_items,
};

/* A new array of the likely errors that have a better label: all of them, or those of the ids. */
static json_t *find_corrections(const call_t *call, err_t *err)
{
    json_t *params = json_pack("{s:s, s:i}", "project", call->project, "count", MOST_LISTED);
    json_auto_t *found = service_ask(call->service, "label_errors", params, err);
    if (!found)
        return NULL;
    const json_t *errors = json_object_get(found, "items");
    const json_t *ids = json_object_get(call->params, "ids");
    json_auto_t *by_id = json_object(), *chosen = json_array();
    for (size_t i = 0; i < json_array_size(errors); i++) {
        json_t *error = json_array_get(errors, i), *better = json_object_get(error, "suggested");
        if (!better || json_is_null(better))
            continue;
        json_object_set(by_id, params_string(error, "id"), error);
        if (!ids)
            json_array_append(chosen, error);
    }
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (json_array_append(chosen, json_object_get(by_id, id)) < 0) {
            err_set(err, ERR_CONFLICT, "no correction is suggested for item '%.200s'", id);
            return NULL;
        }
    }
    return json_incref(chosen);
}

static int plan_acceptance(void *call, edit_t *edit, err_t *err)
{
    json_auto_t *corrections = find_corrections(call, err);
    OWNED(class_list) *classes = class_list_new();
    if (!corrections || rule_on_each(call, corrections, "suggested", edit, classes, err) < 0)
        return -1;
    return finish_rulings(call, edit, classes, err);
}

static json_t *accept_corrections(call_t *call, err_t *err)
{
    return edit_call(call, plan_acceptance, err);
}

static const operation_t items_accept = {
    .name = "items_accept",
    .summary = "Give the labels that are likely wrong the ones that label_errors suggests",
    .params = {project_param, selected_ids_param, ruler_param},
    .result = edit_result,
    .work = accept_corrections,
};

static int add_row_step(edit_t *edit, const char *name, uint32_t row, err_t *err)
{
    return edit_add_step(edit, json_pack("[s, I]", name, (json_int_t)row), err);
}

/* A vote on any copy of a text labels them all. */
static int withdraw_votes(const call_t *call, const selected_t *selected, edit_t *edit, err_t *err)
{
    bool has_duplicates = selected->pool.n_groups < selected->pool.n_items;
    for (size_t i = 0; !has_duplicates && i < selected->rows->len; i++)
        if (add_row_step(edit, "withdraw", row_at(selected, i), err) < 0)
            return -1;
    for (size_t s = 0; has_duplicates && s < selected->pool.n_shards; s++) {
        OWNED(shard) *shard = store_read_groups(call->store, call->project, s, err);
        if (!shard)
            return -1;
        for (size_t i = 0; i < shard->n; i++)
            if (g_hash_table_contains(selected->groups,
                                      GUINT_TO_POINTER(shard_group(shard, s, i))) &&
                add_row_step(edit, "withdraw", (uint32_t)(s * SHARD_ROWS + i), err) < 0)
                return -1;
    }
    return 0;
}

static int plan_requeuing(void *call, edit_t *edit, err_t *err)
{
    OWNED(selected) *selected = select_items(call, false, err);
    if (!selected || withdraw_votes(call, selected, edit, err) < 0)
        return -1;
    for (size_t i = 0; i < selected->rows->len; i++)
        if (add_row_step(edit, "reopen", row_at(selected, i), err) < 0)
            return -1;
    edit_describe_items(edit, "requeue", "requeued", selected->rows->len);
    return json_object_set_new(edit->plan, "changed", json_integer(selected->rows->len));
}

static json_t *requeue_items(call_t *call, err_t *err)
{
    return edit_call(call, plan_requeuing, err);
}

static const operation_t items_requeue = {
    .name = "items_requeue",
    .summary = "Withdraw the votes and skips on the selected items, and serve them next",
    .params = {project_param, filter_params, selected_ids_param, all_param},
    .result = edit_result,
    .work = requeue_items,
};

static int plan_removal(void *call, edit_t *edit, err_t *err)
{
    OWNED(selected) *selected = select_items(call, false, err);
    if (!selected)
        return -1;
    edit_describe_items(edit, "remove", "removed", selected->rows->len);
    return revision_plan(edit, FATE_REMOVE, selected->rows, err);
}

static json_t *remove_items(call_t *call, err_t *err)
{
    return edit_call(call, plan_removal, err);
}

static const operation_t items_remove = {
    .name = "items_remove",
    .summary = "Take the selected items out of the project, in a way that can be undone",
    .params = {project_param, filter_params, selected_ids_param, all_param},
    .result = edit_result,
    .work = remove_items,
};

static int plan_erasure(void *call, edit_t *edit, err_t *err)
{
    OWNED(selected) *selected = select_items(call, true, err);
    if (!selected)
        return -1;
    edit_describe_items(edit, "erase", "erased", selected->rows->len);
    return revision_plan(edit, FATE_ERASE, selected->rows, err);
}

static json_t *erase_items(call_t *call, err_t *err)
{
    return edit_call(call, plan_erasure, err);
}

static const operation_t items_erase = {
    .name = "items_erase",
    .summary = "Erase the selected items for good, with their metadata and vectors",
    .params = {project_param, filter_params, selected_ids_param},
    .result = edit_result,
    .erases = true,
    .work = erase_items,
};

const operation_t *const bulk_operations[] = {
    &items_label, &items_accept, &items_requeue, &items_remove, &items_erase, NULL,
};
