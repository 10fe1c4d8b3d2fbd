#include "sampler/server/recovery/account.h"

#include "proto/params.h"
#include "sampler/server/recovery/replay.h"
#include "sampler/server/stack/census.h"

#include <inttypes.h>

void recovery_note(const recovery_t *self, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    strings_add(self->notes, text);
}

char *recovery_time(int64_t seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    return g_date_time_format(time, "%Y-%m-%dT%H:%M:%SZ");
}

json_t *recovery_index(const remote_t *remote, const char *op, const char *list, const char *key,
                       err_t *err)
{
    json_auto_t *result = remote_call(remote, op, NULL, err);
    json_t *index = result ? json_object() : NULL, *rows = json_object_get(result, list);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_set(index, params_string(json_array_get(rows, i), key),
                        json_array_get(rows, i));
    return index;
}

json_t *recovery_projects(const remote_t *remote, err_t *err)
{
    return recovery_index(remote, "projects", "projects", "project", err);
}

void recovery_note_damage(const recovery_t *self)
{
    const salvage_t *salvage = &self->salvage;
    if (salvage->n_mended)
        recovery_note(self, "%" PRIu64 " bytes of the log were restored exactly, from their parity",
                      salvage->n_mended);
    if (salvage->n_gaps == 0) {
        recovery_note(self,
                      salvage->is_vouched_for
                          ? "nothing is missing"
                          : "the log has no gap, but there is no sound record of where it ended");
        return;
    }
    g_autofree char *time = recovery_time(salvage->last_write);
    recovery_note(self,
                  "changes may be missing: %" PRIu64
                  " bytes of the log are lost, in %u %s. Its last write was at %s",
                  salvage->n_lost, salvage->n_gaps, salvage->n_gaps > 1 ? "places" : "place",
                  salvage->last_write ? time : "an unknown time");
    recovery_note(self,
                  "tokens may be missing, and one that was revoked in the lost part works again: "
                  "check `cartal token list`");
}

static json_t *describe(const recovery_t *self, const char *project, const json_t *row)
{
    json_auto_t *last = row ? replay_last_event(self->target, project, &(err_t){0}) : NULL;
    const char *source = params_string(self->sources, project);
    bool complete = row && self->salvage.n_gaps == 0 && self->salvage.is_vouched_for;
    return json_pack("{s:s, s:s, s:I, s:I, s:s?, s:b}", "project", project, "source",
                     !row     ? "lost"
                     : source ? source
                              : "log",
                     "items", params_int(row, "items"), "labeled", params_int(row, "labeled"),
                     "last_event", params_string(last, "time"), "complete", complete);
}

/* Adds what each project had, and the projects that are gone. */
static void compare_with_census(const recovery_t *self, json_t *described)
{
    json_auto_t *census = census_read(self->home);
    const json_t *counted = json_object_get(census, "projects");
    g_autofree char *time = recovery_time(params_int(census, "time"));
    for (size_t i = 0; i < json_array_size(counted); i++) {
        const json_t *had = json_array_get(counted, i);
        const char *project = params_string(had, "project");
        if (!json_object_get(described, project))
            json_object_set_new(described, project, describe(self, project, NULL));
        json_t *row = json_object_get(described, project);
        json_object_set(row, "had_items", json_object_get(had, "items"));
        json_object_set(row, "had_labeled", json_object_get(had, "labeled"));
        int64_t items = params_int(had, "items") - params_int(row, "items");
        int64_t labeled = params_int(had, "labeled") - params_int(row, "labeled");
        if (items > 0 || labeled > 0)
            recovery_note(self,
                          "%s lacks %" PRId64 " labels and %" PRId64 " items that it had at %s",
                          project, MAX(labeled, 0), MAX(items, 0), time);
    }
}

json_t *recovery_describe(const recovery_t *self, err_t *err)
{
    json_auto_t *projects = recovery_projects(self->target, err);
    if (!projects)
        return NULL;
    json_auto_t *described = json_object();
    const char *project;
    json_t *row, *rows = json_array();
    json_object_foreach (projects, project, row)
        json_object_set_new(described, project, describe(self, project, row));
    if (self->salvage.n_gaps > 0 || !self->salvage.is_vouched_for)
        compare_with_census(self, described);
    json_object_foreach (described, project, row)
        json_array_append(rows, row);
    return rows;
}
