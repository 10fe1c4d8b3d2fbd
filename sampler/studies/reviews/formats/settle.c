#include "sampler/studies/reviews/formats/settle.h"

#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/formats/values.h"

#include <math.h>

enum {
    MOST_NAMED = 12,    /* fields in one note */
    FEWEST_REPEATS = 3, /* of each of a field's texts, on average, for it to be a fixed choice */
    MOST_OPTIONS = 10
};

typedef struct {
    const char *name;
    const corpus_options_t *options;
    strings_t *notes;
    GPtrArray *reviews; /* borrowed, of all versions */
} settler_t;

G_GNUC_PRINTF(2, 3)
static void note(const settler_t *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *whole = g_strconcat(self->name, ": ", text, NULL);
    strings_add(self->notes, whole);
}

static void count(json_t *counts, const char *key)
{
    json_object_set_new(counts, key,
                        json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

static json_t *object_at(json_t *objects, const char *key)
{
    if (!json_object_get(objects, key))
        json_object_set_new(objects, key, json_object());
    return json_object_get(objects, key);
}

static char *list_keys(json_t *object)
{
    GString *list = g_string_new("");
    size_t n = 0;
    for (void *at = json_object_iter(object); at && n < MOST_NAMED;
         at = json_object_iter_next(object, at))
        g_string_append_printf(list, "%s%s", n++ ? ", " : "", json_object_iter_key(at));
    if (json_object_size(object) > n)
        g_string_append_printf(list, " and %zu more", json_object_size(object) - n);
    return g_string_free(list, false);
}

static bool holds_nothing(const version_t *version)
{
    return !version->reviews->len && !version->document && !version->title && !version->abstract &&
           version->decision == DECISION_UNKNOWN;
}

/* Also lists the reviews that stay. */
static void drop_asides(settler_t *self, GPtrArray *found)
{
    json_auto_t *dropped = json_object();
    unsigned n_versions = 0;
    for (size_t v = 0; v < found->len; v++) {
        version_t *version = g_steal_pointer(&found->pdata[v]);
        unsigned before = version->reviews->len, kept = 0;
        for (unsigned r = 0; r < before; r++) {
            review_t *review = g_steal_pointer(&version->reviews->pdata[r]);
            if (review->aside && !(self->options->every_text && review->fields->len)) {
                if (review->fields->len || g_str_equal(review->aside, ASIDE_COMMENTS))
                    count(dropped, review->aside);
                review_destroy(&review);
                continue;
            }
            review->source = g_strdup(version->source);
            review->place = self->reviews->len;
            g_ptr_array_add(self->reviews, version->reviews->pdata[kept++] = review);
        }
        g_ptr_array_set_size(version->reviews, (int)kept);
        if (kept < before && holds_nothing(version))
            version_destroy(&version);
        else
            found->pdata[n_versions++] = version;
    }
    g_ptr_array_set_size(found, (int)n_versions);
    const char *kind;
    json_t *number;
    json_object_foreach (dropped, kind, number)
        note(self, "passed over %s (%lld)", kind, json_integer_value(number));
}

/* Reviewers choose among a few texts there, where in a field of prose each writes their own. */
static bool is_fixed_choice(const json_t *texts)
{
    json_int_t total = 0;
    const char *text;
    json_t *number;
    json_object_foreach ((json_t *)texts, text, number)
        total += json_integer_value(number);
    size_t options = json_object_size(texts);
    return options && options <= MOST_OPTIONS && (size_t)total >= FEWEST_REPEATS * options;
}

static void drop_fixed_choices(const settler_t *self)
{
    json_auto_t *by_field = json_object();
    for (size_t r = 0; r < self->reviews->len; r++) {
        const review_t *review = self->reviews->pdata[r];
        for (size_t f = 0; f < review->fields->len; f++) {
            const review_field_t *field = review_field(review, f);
            json_t *texts = object_at(by_field, field->name);
            /* The first field is the review itself, and sentences come only with prose. */
            if (f && !field->sentences->len && !form_names_prose(field->name) &&
                json_object_size(texts) <= MOST_OPTIONS)
                count(texts, field->text);
        }
    }
    for (size_t r = 0; r < self->reviews->len; r++) {
        review_t *review = self->reviews->pdata[r];
        for (unsigned f = review->fields->len; f-- > 1;) {
            const review_field_t *field = review_field(review, f);
            if (!is_fixed_choice(json_object_get(by_field, field->name)))
                continue;
            json_object_set_new(review->left_out, field->name, json_string(FORM_FIXED));
            json_object_set_new(review->choices, field->name, json_string(field->text));
            g_ptr_array_remove_index(review->fields, f);
        }
    }
}

static void note_left_out(const settler_t *self)
{
    json_auto_t *by_reason = json_object();
    const char *key;
    json_t *value;
    for (size_t r = 0; r < self->reviews->len; r++) {
        const review_t *review = self->reviews->pdata[r];
        json_object_foreach (review->left_out, key, value)
            count(object_at(by_reason, json_string_value(value)), key);
        json_object_foreach (self->options->every_text ? review->choices : NULL, key, value)
            if (!json_object_get(review->left_out, key))
                count(object_at(by_reason, "no prose"), key);
    }
    json_object_foreach (by_reason, key, value) {
        g_autofree char *names = list_keys(value);
        note(self, "left out, as %s: %s", key, names);
    }
}

static json_t *entry_named(json_t *entries, const char *wanted)
{
    const char *name;
    json_t *value;
    json_object_foreach (entries, name, value) {
        g_autofree char *key = form_key(name);
        if (g_str_equal(key, wanted))
            return value;
    }
    return NULL;
}

/* A new reference, or NULL. Words that were taken for prose are that no longer. */
static json_t *take_score(review_t *review, const char *key)
{
    json_t *value = entry_named(review->scores, key) ?: entry_named(review->choices, key);
    for (unsigned f = 0; !value && f < review->fields->len; f++) {
        if (g_str_equal(review_field(review, f)->name, key)) {
            value = json_string(review_field(review, f)->text);
            g_ptr_array_remove_index(review->fields, f);
            return value;
        }
    }
    return json_incref(value);
}

static char *score_candidates(const settler_t *self, bool with_words)
{
    json_auto_t *names = json_object();
    for (size_t r = 0; r < self->reviews->len; r++) {
        const review_t *review = self->reviews->pdata[r];
        json_object_update(names, review->scores);
        json_object_update(names, with_words ? review->choices : NULL);
    }
    return list_keys(names);
}

static int use_score_field(const settler_t *self, err_t *err)
{
    g_autofree char *key = form_key(self->options->score_field);
    g_autofree char *candidates = score_candidates(self, true);
    size_t found = 0;
    for (size_t r = 0; r < self->reviews->len; r++) {
        review_t *review = self->reviews->pdata[r];
        json_t *value = take_score(review, key);
        json_object_del(review->scores, "overall");
        found += json_object_set_new(review->scores, "overall", value) == 0;
    }
    if (found || !self->reviews->len)
        return 0;
    return err_set(err, ERR_INPUT, "no review of %s has a field named %s%s%s", self->name,
                   self->options->score_field, *candidates ? "; there are " : "", candidates);
}

static void use_score_words(const settler_t *self)
{
    for (size_t r = 0; r < self->reviews->len; r++) {
        review_t *review = self->reviews->pdata[r];
        g_autofree char *written = values_text(review->scores, "overall");
        g_autofree char *key = form_key(written ?: "");
        json_object_set(review->scores, "overall",
                        json_object_get(self->options->score_words, key));
    }
}

static void note_scores(const settler_t *self)
{
    g_autofree char *first_odd = NULL;
    size_t written = 0, odd = 0;
    for (size_t r = 0; r < self->reviews->len; r++) {
        const review_t *review = self->reviews->pdata[r];
        g_autofree char *text = values_text(review->scores, "overall");
        written += text != NULL;
        if (text && isnan(review_overall(review)) && odd++ == 0)
            first_odd = g_steal_pointer(&text);
    }
    if (odd)
        note(self,
             "overall scores that are no number, such as \"%s\", count as missing (%zu of them); "
             "--score-word WORDS=NUMBER gives them one",
             first_odd, odd);
    g_autofree char *candidates = written ? NULL : score_candidates(self, false);
    if (candidates && *candidates)
        note(self, "no overall score was found; --score-field names one of %s", candidates);
}

int reviews_settle(GPtrArray *found, const char *name, const corpus_options_t *options,
                   strings_t *notes, err_t *err)
{
    g_autoptr(GPtrArray) reviews = g_ptr_array_new();
    settler_t self = {.name = name, .options = options, .notes = notes, .reviews = reviews};
    drop_asides(&self, found);
    drop_fixed_choices(&self);
    if (options->score_field && use_score_field(&self, err) < 0)
        return -1;
    use_score_words(&self);
    note_left_out(&self);
    if (!options->every_text)
        note_scores(&self);
    return 0;
}
