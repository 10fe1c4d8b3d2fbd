#include "sampler/suggest/from_file.h"

#include "cartography/learn/targets.h"
#include "sampler/formats/label.h"
#include "sampler/service/operations/suggest.h"
#include "sampler/suggest/suggestion_file.h"

enum {
    PART_BYTES = 1 << 20,
    MOST_NOTED_CLASSES = 5,
};

typedef struct {
    const transfer_t *transfer;
    const char *name; /* of the file */
    const char *source;
    bool is_check;
    json_t *models;  /* a model's name -> its summary, and the `part` that is not yet sent */
    json_t *classes; /* that the suggestions name, as keys */
    size_t bytes;    /* in the parts */
    size_t n_done, n_rows;
} sender_t;

static json_t *source_of(const sender_t *self, const char *model)
{
    if (!self->source)
        return json_string(*model ? model : self->name);
    bool are_several = *model && json_object_size(self->models) > 1;
    return are_several ? json_sprintf("%s/%s", self->source, model) : json_string(self->source);
}

static void add_count(json_t *summary, const char *key, int64_t more)
{
    json_object_set_new(summary, key, json_integer(params_int(summary, key) + more));
}

static int send_parts(sender_t *self, err_t *err)
{
    const char *model;
    json_t *summary;
    json_object_foreach (self->models, model, summary) {
        json_t *part = json_object_get(summary, "part");
        json_object_set_new(summary, "source", source_of(self, model));
        if (json_array_size(part) == 0)
            continue;
        json_t *params = json_pack("{s:s, s:O, s:O, s:b}", "project", self->transfer->project,
                                   "source", json_object_get(summary, "source"), "suggestions",
                                   part, "dry_run", self->is_check);
        json_auto_t *result = remote_call(self->transfer->remote, "suggest", params, err);
        if (!result)
            return err->code == ERR_INPUT || err->code == ERR_NOT_FOUND
                       ? err_prefix(err, "%s", self->name)
                       : -1;
        add_count(summary, "rows", self->is_check ? (int64_t)json_array_size(part) : 0);
        add_count(summary, "changed", params_int(result, "changed"));
        json_object_set(summary, "items", json_object_get(result, "items"));
        json_object_set_new(summary, "part", json_array());
    }
    self->bytes = 0;
    progress_report(self->transfer->progress, self->is_check ? "checking" : "storing", self->n_done,
                    self->n_rows);
    return 0;
}

static int gather_classes(sender_t *self, const json_t *suggestion, err_t *err)
{
    g_autofree char *label = label_from_json(json_object_get(suggestion, "label"), &(err_t){0});
    g_auto(GStrv) names = label_split(label ? label : "");
    for (char **name = names; *name; name++)
        json_object_set_new(self->classes, *name, json_true());
    json_object_update_missing(self->classes, json_object_get(suggestion, "probabilities"));
    if (json_object_size(self->classes) <= TARGETS_MAX_WIDTH)
        return 0;
    return err_set(err, ERR_LIMIT, "%s names more than %d classes: is --label the right column?",
                   self->name, TARGETS_MAX_WIDTH);
}

static int take(void *context, const char *model, json_t *suggestion, err_t *err)
{
    sender_t *self = context;
    if (self->is_check && gather_classes(self, suggestion, err) < 0)
        return -1;
    if (!json_object_get(self->models, model))
        json_object_set_new(self->models, model, json_pack("{s:n, s:[]}", "source", "part"));
    json_t *part = json_object_get(json_object_get(self->models, model), "part");
    json_array_append(part, suggestion);
    self->n_done++;
    self->bytes += json_dumpb(suggestion, NULL, 0, JSON_COMPACT);
    bool is_full = json_array_size(part) == SUGGESTIONS_PER_CALL || self->bytes > PART_BYTES;
    return is_full ? send_parts(self, err) : 0;
}

/* Such a name is often another spelling of a class. */
static void note_new_classes(const sender_t *self, const strings_t *known)
{
    for (size_t c = 0; c < known->n; c++)
        json_object_del(self->classes, strings_get(known, c));
    if (known->n < 2 || json_object_size(self->classes) == 0)
        return;
    g_autoptr(GString) note = g_string_new("suggested, and not yet among the project's classes:");
    size_t n = 0;
    const char *name;
    json_t *value;
    json_object_foreach (self->classes, name, value)
        if (n++ < MOST_NOTED_CLASSES)
            g_string_append_printf(note, "%s '%s'", n > 1 ? "," : "", name);
    if (n > MOST_NOTED_CLASSES)
        g_string_append_printf(note, " and %zu more", n - MOST_NOTED_CLASSES);
    strings_add(self->transfer->notes, note->str);
}

static int check_file(sender_t *self, suggestion_file_t *file, err_t *err)
{
    int64_t n_bare = suggestion_file_read(file, take, self, err);
    if (n_bare < 0 || send_parts(self, err) < 0)
        return -1;
    if (self->n_done == 0)
        return err_set(err, ERR_INPUT,
                       "%s holds no suggestion: it needs labels (--label names their column), "
                       "probabilities, or a tool's predictions",
                       self->name);
    g_autofree char *note =
        g_strdup_printf("%s: rows without a suggestion: %" G_GINT64_FORMAT, self->name, n_bare);
    if (n_bare > 0)
        strings_add(self->transfer->notes, note);
    return 0;
}

static json_t *summarize(json_t *models)
{
    json_t *summaries = json_array(), *summary;
    const char *model;
    json_object_foreach (models, model, summary) {
        json_object_del(summary, "part");
        json_array_append(summaries, summary);
    }
    return summaries;
}

json_t *suggest_from_file(const transfer_t *transfer, const char *path,
                          const read_options_t *options, const char *source, bool dry_run,
                          err_t *err)
{
    json_auto_t *settings = remote_call(transfer->remote, "project_show",
                                        json_pack("{s:s}", "project", transfer->project), err);
    OWNED(strings) *known = params_strings(settings, "classes");
    OWNED(suggestion_file) *file =
        settings ? suggestion_file_open(path, options, known, transfer->notes, err) : NULL;
    if (!file)
        return NULL;
    g_autofree char *name = g_filename_display_basename(g_str_equal(path, "-") ? "stdin" : path);
    json_auto_t *models = json_object(), *classes = json_object();
    sender_t sender = {.transfer = transfer,
                       .name = name,
                       .source = source,
                       .is_check = true,
                       .models = models,
                       .classes = classes};
    if (check_file(&sender, file, err) < 0)
        return NULL;
    note_new_classes(&sender, known);
    sender.is_check = false;
    sender.n_rows = sender.n_done;
    sender.n_done = 0;
    if (!dry_run &&
        (suggestion_file_read(file, take, &sender, err) < 0 || send_parts(&sender, err) < 0))
        return NULL;
    return summarize(models);
}
