/* An entry's chances are text, since Lua's JSON carries no bytes: for each class its chance, a
 * space and its name, with LABEL_SEPARATOR between. */
#include "sampler/store/suggestions.h"

#include "proto/message.h"
#include "proto/params.h"
#include "sampler/formats/label.h"
#include "sampler/formats/targets.h"
#include "sampler/store/pages.h"

enum {
    ENTRIES_AT_ONCE = 50,
    IDS_AT_ONCE = 100
};

json_t *suggestion_entry(const suggestion_t *suggestion)
{
    g_autoptr(GString) chances = g_string_new("");
    for (size_t k = 0; k < suggestion->n; k++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, "%.4g", suggestion->chances[k]);
        g_string_append_printf(chances, "%s%s %s", k ? LABEL_SEPARATOR : "", digits,
                               suggestion->classes[k]);
    }
    return json_pack("[s, s, s]", suggestion->id, suggestion->label, chances->str);
}

int store_check_suggested_ids(const store_call_t *call, store_t *store, err_t *err)
{
    const json_t *entries = json_object_get(call->args, "entries");
    json_auto_t *args = json_pack("{s:[]}", "ids");
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_array_append(json_object_get(args, "ids"),
                          json_array_get(json_array_get(entries, i), 0));
    OWNED(store_reply) *reply = pages_wait(store, &(store_call_t){"check_ids", call->project, args},
                                           &(paging_t){.list = "ids", .window = IDS_AT_ONCE}, err);
    return reply ? 0 : -1;
}

json_t *store_suggest(const store_call_t *call, store_t *store, err_t *err)
{
    paging_t paging = {.list = "entries", .window = ENTRIES_AT_ONCE, .counter = "changed"};
    OWNED(store_reply) *reply = pages_wait(store, call, &paging, err);
    if (!reply)
        return NULL;
    json_t *changed = json_object_get(reply->result, "changed");
    json_t *args = json_pack("{s:O, s:O}", "source", json_object_get(call->args, "source"),
                             "changed", changed);
    json_t *result = store_ask(store, "suggest_end", call->project, args, err);
    json_object_set(result, "changed", changed);
    return result;
}

/* Hints as they arrive: source after source, and the groups in no order. */
typedef struct {
    GArray *groups, *hints;
} heap_t;

typedef struct {
    suggestions_t *all;
    GHashTable *places; /* a class's name -> its place, from 1 */
    heap_t hints, blanks;
    uint32_t source;
    GHashTable *seen; /* the source's groups */
} reading_t;

static heap_t heap_new(void)
{
    return (heap_t){.groups = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                    .hints = g_array_new(FALSE, FALSE, sizeof(hint_t))};
}

static void heap_add(heap_t *self, uint32_t group, hint_t hint)
{
    g_array_append_val(self->groups, group);
    g_array_append_val(self->hints, hint);
}

/* A counting sort, which keeps the order within a group. Frees the heap. */
static hints_t *heap_finish(heap_t *self)
{
    g_autoptr(GArray) groups = self->groups, hints = self->hints;
    size_t n = 0;
    for (size_t k = 0; k < groups->len; k++)
        n = MAX(n, g_array_index(groups, uint32_t, k) + (size_t)1);
    g_autofree uint32_t *next = g_new0(uint32_t, n + 1);
    for (size_t k = 0; k < groups->len; k++)
        next[g_array_index(groups, uint32_t, k) + 1]++;
    for (size_t group = 0; group < n; group++)
        next[group + 1] += next[group];
    g_autofree hint_t *sorted = g_new(hint_t, hints->len + 1);
    for (size_t k = 0; k < hints->len; k++)
        sorted[next[g_array_index(groups, uint32_t, k)]++] = g_array_index(hints, hint_t, k);
    hints_t *by_group = hints_new();
    for (size_t group = 0, start = 0; group < n; start = next[group++])
        hints_add(by_group, sorted + start, next[group] - start);
    return by_group;
}

static uint32_t place_of(reading_t *self, const char *name)
{
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(self->places, name));
    if (place == 0) {
        strings_add(self->all->classes, name);
        place = (uint32_t)self->all->classes->n;
        g_hash_table_insert(self->places, g_strdup(name), GUINT_TO_POINTER(place));
    }
    return place - 1;
}

static void read_value(reading_t *self, uint32_t group, const char *label, const char *chances)
{
    hint_t hint = {.source = self->source, .class = HINT_NO_CLASS, .chance = 1};
    if (!*label || g_str_equal(label, LABEL_NONE))
        heap_add(*label ? &self->hints : &self->blanks, group, hint);
    g_auto(GStrv) parts = label_split(*chances ? chances : label);
    for (char **part = parts; *part; part++) {
        char *name = *part;
        if (*chances) {
            double chance = g_ascii_strtod(*part, &name);
            hint.chance = chance > 0 ? (float)MIN(chance, 1) : 0;
            name += *name == ' ';
        }
        hint.class = place_of(self, name);
        heap_add(&self->hints, group, hint);
    }
}

/* The bytes up to a NUL, which it also takes. Borrowed. */
static const char *take_text(unpack_t *in)
{
    const uint8_t *start = in->next, *end = in->failed ? NULL : memchr(start, 0, in->left);
    unpack_require(in, end != NULL);
    if (!end)
        return "";
    in->left -= (size_t)(end + 1 - start);
    in->next = end + 1;
    return (const char *)start;
}

static int read_source(reading_t *self, store_t *store, const char *project, const json_t *source,
                       err_t *err)
{
    json_auto_t *args =
        json_pack("{s:O, s:i}", "number", json_object_get(source, "number"), "shard", 0);
    OWNED(store_reply) *reply =
        pages_wait(store, &(store_call_t){"suggested", project, args}, NULL, err);
    if (!reply)
        return -1;
    g_hash_table_remove_all(self->seen);
    for (size_t i = 0; i < reply->blobs->len; i++) {
        unpack_t in = frames_unpack(reply->blobs, i);
        while (in.left > 0 && !in.failed) {
            uint32_t group = unpack_u32(&in);
            const char *label = take_text(&in), *chances = take_text(&in);
            if (g_hash_table_add(self->seen, GUINT_TO_POINTER(group)))
                read_value(self, group, label, chances);
        }
        if (unpack_finish(&in, "suggestions", err) < 0)
            return -1;
    }
    strings_add(self->all->sources, params_string(source, "source"));
    return 0;
}

suggestions_t *store_read_suggestions(store_t *store, const char *project, const json_t *listing,
                                      err_t *err)
{
    OWNED(suggestions) *self = g_atomic_rc_box_new(suggestions_t);
    *self = (suggestions_t){.version = params_int(listing, "changes"),
                            .sources = strings_new(),
                            .classes = strings_new()};
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    reading_t reading = {
        .all = self, .places = places, .hints = heap_new(), .blanks = heap_new(), .seen = seen};
    const json_t *sources = json_object_get(listing, "sources");
    int status = 0;
    for (; status == 0 && reading.source < json_array_size(sources); reading.source++)
        status =
            read_source(&reading, store, project, json_array_get(sources, reading.source), err);
    self->hints = heap_finish(&reading.hints);
    self->blanks = heap_finish(&reading.blanks);
    return status < 0 ? NULL : g_steal_pointer(&self);
}

void suggestions_clear(void *self)
{
    suggestions_t *suggestions = self;
    strings_destroy(&suggestions->sources);
    strings_destroy(&suggestions->classes);
    hints_destroy(&suggestions->hints);
    hints_destroy(&suggestions->blanks);
}

void suggestions_destroy(suggestions_t **self_p)
{
    if (*self_p)
        g_atomic_rc_box_release_full(g_steal_pointer(self_p), suggestions_clear);
}

hints_t *suggestions_on(const suggestions_t *self, const strings_t *classes, const uint32_t *groups,
                        size_t n)
{
    g_autofree uint32_t *places = g_new(uint32_t, self->classes->n + 1);
    for (size_t c = 0; c < self->classes->n; c++) {
        ptrdiff_t found = classes_find(classes, strings_get(self->classes, c));
        places[c] = (uint32_t)(found < 0 ? classes->n + c : (size_t)found);
    }
    hints_t *hints = hints_select(self->hints, groups, 0, n);
    for (size_t k = 0; k < hints->all->len; k++) {
        hint_t *hint = &g_array_index(hints->all, hint_t, k);
        hint->class = hint->class == HINT_NO_CLASS ? HINT_NO_CLASS : places[hint->class];
    }
    return hints;
}
