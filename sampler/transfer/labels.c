/* Sends a file of labels. All of it is checked before any is recorded. */
#include "proto/params.h"
#include "sampler/formats/label.h"
#include "sampler/transfer/transfer.h"

enum {
    LABELS_PER_PAGE = 250 /* what Redis records without keeping others waiting */
};

static json_t *entry_of(const items_t *items, size_t i)
{
    return json_pack("{s:s, s:o}", "id", strings_get(items->ids, i), "label",
                     label_to_json(strings_get(items->labels, i)));
}

static int check_all(const transfer_t *self, const char *path, const items_t *items, err_t *err)
{
    size_t first = 0;
    do {
        json_t *page = json_array();
        for (size_t i = first; i < MIN(first + LABELS_PER_PAGE, items->n); i++)
            json_array_append_new(page, entry_of(items, i));
        json_t *params = json_pack("{s:s, s:o}", "project", self->project, "labels", page);
        json_auto_t *check = remote_call(self->remote, "label_check", params, err);
        if (!check)
            return -1;
        if (!params_flag(check, "valid"))
            return err_set(err, ERR_INPUT, "%s, line %zu: %s",
                           strcmp(path, "-") == 0 ? "stdin" : path,
                           items->lines[first + (size_t)params_int(check, "index")],
                           params_string(check, "problem"));
        progress_report(self->progress, "checking", first, items->n);
    } while ((first += LABELS_PER_PAGE) < items->n);
    return 0;
}

typedef struct {
    const transfer_t *transfer;
    bool final;
    json_t *counts;
} sender_t;

/* Empties the page. "" is nobody in particular. */
static int send_page(const sender_t *self, const char *annotator, json_t *page, err_t *err)
{
    if (json_array_size(page) == 0)
        return 0;
    json_t *params =
        json_pack("{s:s, s:s*, s:o, s:b}", "project", self->transfer->project, "annotator",
                  *annotator ? annotator : NULL, "labels", json_copy(page), "final", self->final);
    json_array_clear(page);
    json_auto_t *result = remote_call(self->transfer->remote, "label", params, err);
    const char *key;
    json_t *count;
    json_object_foreach (self->counts, key, count)
        json_integer_set(count, json_integer_value(count) + params_int(result, key));
    if (params_string(result, "notice"))
        strings_add(self->transfer->notes, params_string(result, "notice"));
    return result ? 0 : -1;
}

static int send_all(const sender_t *self, const items_t *items, const char *fallback, err_t *err)
{
    json_auto_t *pages = json_object();
    const char *annotator;
    json_t *page;
    for (size_t i = 0; i < items->n; i++) {
        annotator =
            strings_length(items->annotators, i) ? strings_get(items->annotators, i) : fallback;
        if (!json_object_get(pages, annotator))
            json_object_set_new_nocheck(pages, annotator, json_array());
        page = json_object_get(pages, annotator);
        json_array_append_new(page, entry_of(items, i));
        if (json_array_size(page) == LABELS_PER_PAGE && send_page(self, annotator, page, err) < 0)
            return -1;
        progress_report(self->transfer->progress, "labeling", i, items->n);
    }
    json_object_foreach (pages, annotator, page)
        if (send_page(self, annotator, page, err) < 0)
            return -1;
    return 0;
}

json_t *transfer_labels(const transfer_t *self, const char *path, const read_options_t *options,
                        const char *annotator, bool final, err_t *err)
{
    OWNED(items) *items = items_read(path, options, self->notes, err);
    json_auto_t *counts =
        json_pack("{s:i, s:i, s:i, s:i}", "added", 0, "changed", 0, "unchanged", 0, "late", 0);
    if (!items || check_all(self, path, items, err) < 0)
        return NULL;
    json_auto_t *before = transfer_status(self);
    if (send_all(&(sender_t){self, final, counts}, items, annotator ? annotator : "", err) < 0)
        return NULL;
    transfer_note_changes(self, before);
    return json_incref(counts);
}
