#include "sampler/transfer/transfer.h"

#include "proto/params.h"

void transfer_add_notes(const transfer_t *self, const strings_t *notes)
{
    for (size_t i = 0; i < notes->n; i++)
        strings_add(self->notes, strings_get(notes, i));
}

json_t *transfer_status(const transfer_t *self)
{
    return remote_call(self->remote, "status", json_pack("{s:s}", "project", self->project),
                       &(err_t){0});
}

static void note_case_twins(const transfer_t *self, const json_t *old_counts, const json_t *classes)
{
    g_autoptr(GHashTable) by_fold = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(classes); i++) {
        const char *name = json_string_value(json_array_get(classes, i));
        char *fold = g_utf8_casefold(name, -1);
        const char *twin = g_hash_table_lookup(by_fold, fold);
        g_hash_table_insert(by_fold, fold, (char *)name);
        if (!twin || (json_object_get(old_counts, name) && json_object_get(old_counts, twin)))
            continue;
        g_autofree char *note = g_strdup_printf(
            "the project now has the classes \"%s\" and \"%s\", which differ only in letter case",
            twin, name);
        strings_add(self->notes, note);
    }
}

void transfer_note_changes(const transfer_t *self, const json_t *before)
{
    json_auto_t *after = transfer_status(self);
    note_case_twins(self, json_object_get(before, "counts"), json_object_get(after, "classes"));
    int64_t more = params_int(after, "conflicts") - params_int(before, "conflicts");
    if (more <= 0)
        return;
    g_autofree char *note = g_strdup_printf(
        "the labels of %" G_GINT64_FORMAT " text%s now disagree; `cartal conflicts %s` lists them",
        more, more == 1 ? "" : "s", self->project);
    strings_add(self->notes, note);
}

void transfer_discard(const transfer_t *self, const char *upload, const err_t *cause)
{
    if (cause && cause->code == ERR_UNAVAILABLE)
        return;
    json_t *params = json_pack("{s:s, s:s}", "project", self->project, "upload", upload);
    json_decref(remote_call(self->remote, "discard", params, &(err_t){0}));
}
