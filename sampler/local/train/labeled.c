#include "sampler/local/train/labeled.h"

#include "proto/params.h"
#include "sampler/formats/targets.h"
#include "sampler/local/item_file.h"
#include "workers/models/featurizer.h"

const param_t labeled_options[] = {
    {"labeled", PARAM_STRINGS, "FILE", "Items with labels; may be repeated", .required = true},
    LABELED_TASK_OPTION,
    LABELED_VECTORS_OPTION,
    {0},
};

int labeled_check(const labeled_files_t *self, err_t *err)
{
    if (targets_vary(self->targets))
        return 0;
    return err_set(err, ERR_INPUT, "--labeled: %s, so there is nothing to learn",
                   self->items->n ? "every item has the same label" : "no item has a label");
}

labeled_files_t *labeled_read(const json_t *options, const progress_t *progress, err_t *err)
{
    OWNED(labeled_files) *self =
        labeled_files_read(json_object_get(options, "labeled"), options, progress, err);
    if (!self)
        return NULL;
    labeled_files_merge_votes(self, progress);
    return labeled_check(self, err) < 0 ? NULL : g_steal_pointer(&self);
}

int labeled_use_classes(labeled_files_t *self, const strings_t *names, err_t *err)
{
    task_t task = self->targets->task;
    strings_destroy(&self->classes);
    targets_destroy(&self->targets);
    self->classes = labels_classes(names);
    self->targets = labels_to_targets(self->items->labels, NULL, task, self->classes, err);
    return self->targets ? 0 : -1;
}

static void note_unseen(const strings_t *known, const strings_t *tested, const progress_t *progress)
{
    size_t unseen = 0, first = 0;
    for (size_t c = tested->n; c-- > 0;) {
        if (classes_find(known, strings_get(tested, c)) < 0) {
            unseen++;
            first = c;
        }
    }
    if (unseen && known->n)
        progress_note(
            progress,
            "--test has classes that no training item has: %zu, such as \"%.200s\", while "
            "--labeled has such as \"%.200s\". Their items count as wrong; --label names "
            "another column",
            unseen, strings_get(tested, first), strings_get(known, 0));
}

labeled_files_t *labeled_read_test(const json_t *options, labeled_files_t *train,
                                   const progress_t *progress, err_t *err)
{
    json_auto_t *paths = json_pack("[s]", params_string(options, "test"));
    json_auto_t *same_task = json_deep_copy(options);
    json_object_set_new(same_task, "task", json_string(task_name(train->targets->task)));
    OWNED(labeled_files) *test = labeled_files_read(paths, same_task, progress, err);
    if (!test)
        return NULL;
    labeled_files_merge_votes(test, progress);
    if (!test->items->n) {
        err_set(err, ERR_INPUT, "--test: no item has a label");
        return NULL;
    }
    if (test->items->sparse_pairs != train->items->sparse_pairs) {
        err_set(err, ERR_INPUT, "one of --labeled and --test has LIBSVM rows, and the other texts");
        return NULL;
    }
    if (task_type(train->targets->task)->has_classes)
        note_unseen(train->classes, test->classes, progress);
    OWNED(strings) *names = strings_copy(train->classes);
    for (size_t i = 0; i < test->classes->n; i++)
        strings_add(names, strings_get(test->classes, i));
    if (labeled_use_classes(train, names, err) < 0 || labeled_use_classes(test, names, err) < 0)
        return NULL;
    return g_steal_pointer(&test);
}

static vectors_t *rows_for(const labeled_files_t *self, const vectors_t *all, size_t first)
{
    vectors_t *rows = vectors_new(NULL, 0, all->dim);
    for (size_t i = 0; i < self->items->n; i++)
        vectors_add(rows, all, first + g_array_index(self->positions, uint32_t, i));
    return rows;
}

int labeled_vectors(const json_t *options, const labeled_files_t *train,
                    const labeled_files_t *test, vectors_t **of_train, vectors_t **of_test,
                    err_t *err)
{
    const json_t *paths = json_object_get(options, "vectors");
    if (!paths)
        return 0;
    OWNED(vectors) *all = item_file_vectors(paths, err);
    if (!all || featurizer_check_count(all, train->n_read + (test ? test->n_read : 0), err) < 0)
        return -1;
    *of_train = rows_for(train, all, 0);
    if (test)
        *of_test = rows_for(test, all, train->n_read);
    return 0;
}

strings_t *labeled_column(const labeled_files_t *self, const char *name, err_t *err)
{
    OWNED(strings) *values = strings_new();
    for (size_t i = 0; i < self->items->n; i++) {
        item_t item = items_get(self->items, i);
        json_auto_t *metadata = json_loads(item.metadata, 0, NULL);
        const json_t *value = json_object_get(metadata, name);
        g_autofree char *dumped = value ? json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT) : NULL;
        const char *text = json_is_string(value) ? json_string_value(value) : dumped;
        if (!text || !*text || json_is_null(value)) {
            err_set(err, ERR_INPUT, "line %zu has no value in a column named %s", item.line, name);
            return NULL;
        }
        strings_add(values, text);
    }
    return g_steal_pointer(&values);
}
