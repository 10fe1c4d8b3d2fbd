#include "sampler/formats/read/label_watch.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/parser.h"

enum {
    MAX_TWIN_NOTES = 10
};

struct label_watch {
    const char *file;
    strings_t *notes;
    GHashTable *names;          /* the class names so far */
    GPtrArray *in_order;        /* the same */
    GHashTable *first_spelling; /* by folded name, or by value for a number */
    const char *first_word;     /* the first label that is not a number */
    size_t n_classes, n_twin_notes, first_word_line;
    bool seen_fraction;
};

label_watch_t *label_watch_new(const char *file, strings_t *notes)
{
    label_watch_t *self = g_new(label_watch_t, 1);
    *self = (label_watch_t){.file = file, .notes = notes, .in_order = g_ptr_array_new()};
    self->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->first_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return self;
}

void label_watch_destroy(label_watch_t **self_p)
{
    label_watch_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_ptr_array_unref(self->in_order);
    g_hash_table_unref(self->first_spelling);
    g_hash_table_unref(self->names);
    g_free(self);
}

/* What two spellings of one label have in common. Caller frees. */
static char *twin_key(const char *name)
{
    double value;
    if (label_score(name, &value)) {
        GString *key = g_string_new("");
        json_text_append_real(key, value);
        return g_string_free(key, false);
    }
    g_autofree char *folded =
        g_utf8_casefold(name, (gssize)strlen(name) - g_str_has_suffix(name, "."));
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
}

static const char *difference(const char *twin, const char *name)
{
    if (label_score(name, NULL))
        return "how the number is written";
    return g_str_has_suffix(twin, ".") != g_str_has_suffix(name, ".")
               ? "a final stop"
               : "letter case or Unicode form";
}

/* One mistyped score would turn them all into classes. */
static void watch_scores(label_watch_t *self, const char *name, bool number, size_t line)
{
    bool noted = self->first_word && self->seen_fraction;
    self->seen_fraction |= number && strchr(name, '.');
    if (!number && !self->first_word) {
        self->first_word = name;
        self->first_word_line = line;
    }
    if (!noted && self->first_word && self->seen_fraction)
        notes_add(self->notes, self->file, self->first_word_line,
                  "the label \"%s\" is not a number, so the scores in this file count as classes",
                  self->first_word);
}

static int watch_name(label_watch_t *self, const char *name, size_t line, err_t *err)
{
    if (g_hash_table_contains(self->names, name))
        return 0;
    if (strlen(name) > FORMAT_MAX_NAME)
        return err_set(err, ERR_LIMIT, "a label is longer than the limit of %d bytes",
                       FORMAT_MAX_NAME);
    bool number = label_score(name, NULL);
    if (number && g_hash_table_size(self->names) >= FORMAT_MAX_CLASSES)
        return 0;
    if (!number && ++self->n_classes > FORMAT_MAX_CLASSES)
        return err_set(err, ERR_LIMIT,
                       "more classes than the limit of %d; is this the label column? (see --label "
                       "and --label-separator)",
                       FORMAT_MAX_CLASSES);
    char *kept = g_strdup(name);
    g_hash_table_add(self->names, kept);
    g_ptr_array_add(self->in_order, kept);
    watch_scores(self, kept, number, line);
    g_autofree char *key = twin_key(name);
    const char *twin = g_hash_table_lookup(self->first_spelling, key);
    if (!twin)
        g_hash_table_insert(self->first_spelling, g_steal_pointer(&key), kept);
    else if (self->n_twin_notes++ < MAX_TWIN_NOTES)
        notes_add(self->notes, self->file, line,
                  "labels \"%s\" and \"%s\" differ only in %s, and count as two classes", twin,
                  name, difference(twin, name));
    return 0;
}

int label_watch_add(label_watch_t *self, const char *label, size_t line, err_t *err)
{
    if (!label_has_several(label))
        return *label ? watch_name(self, label, line, err) : 0;
    g_auto(GStrv) names = label_split(label);
    for (char **name = names; *name; name++)
        if (watch_name(self, *name, line, err) < 0)
            return -1;
    return 0;
}

size_t label_watch_count(const label_watch_t *self)
{
    return self->in_order->len;
}

/* The first name with a part that is also a name, or stands at another place in another name. */
static const char *find_list(const label_watch_t *self, const char *separator)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t n = 0; n < self->in_order->len; n++) {
        const char *name = self->in_order->pdata[n];
        bool may_be = *separator != ' ' || !name[strspn(name, "0123456789 ")]; /* of numbers */
        g_auto(GStrv) parts =
            may_be && strstr(name, separator) ? g_strsplit(name, separator, -1) : NULL;
        for (size_t i = 0; parts && parts[i] && *g_strstrip(parts[i]) && *parts[1]; i++) {
            size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, parts[i]));
            if (g_hash_table_contains(self->names, parts[i]) || (place && place != i + 1))
                return name;
            g_hash_table_insert(places, g_strdup(parts[i]), GSIZE_TO_POINTER(i + 1));
        }
    }
    return NULL;
}

void label_watch_note_lists(const label_watch_t *self)
{
    static const char *const separators[] = {"#", "|", ";", ",", "\n", " "};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
        const char *name = find_list(self, separators[i]);
        if (!name)
            continue;
        notes_add(self->notes, self->file, 0,
                  "\"%.80s\" is taken as one class; if it is several, add --label-separator %s'%s'",
                  name, *separators[i] == '\n' ? "$" : "",
                  *separators[i] == '\n' ? "\\n" : separators[i]);
        return;
    }
}
