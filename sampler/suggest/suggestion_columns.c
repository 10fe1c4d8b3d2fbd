#include "sampler/suggest/suggestion_columns.h"

#include "sampler/formats/label.h"
#include "sampler/formats/parse/names.h"

/* Keys as name_key makes them. A prediction goes before a "label", which is then the truth. */
#define PREDICTION_KEYS " prediction predicted predictedlabel predictedclass pred suggestion guess "
#define CONFIDENCE_KEYS " confidence probability prob proba score "
#define PROBABILITIES_KEYS " probabilities probs probas scores "

bool cell_number(const json_t *value, double *number)
{
    *number = json_number_value(value);
    if (!json_is_string(value))
        return json_is_number(value);
    g_autofree char *text = span_copy(span_trim(span_of(json_string_value(value))));
    bool is_percent = g_str_has_suffix(text, "%");
    text[strlen(text) - is_percent] = '\0';
    /* No probability has a separator of thousands. */
    bool is_number = label_score(g_strdelimit(g_strchomp(text), ",", '.'), number);
    *number /= is_percent ? 100 : 1;
    return is_number;
}

/* Takes the best column out of `left`: the one that `named` gives, or else one of `keys`, or else
 * one with a usual name for the role. Caller frees. */
static char *take(json_t *left, const char *named, const char *keys, role_t role)
{
    const char *name, *best = NULL;
    int best_rank = role == ROLE_LABEL ? NAME_POSSIBLE : NAME_UNKNOWN;
    json_t *value;
    json_object_foreach (left, name, value) {
        g_autofree char *key = name_key(span_of(name));
        int rank = span_is_among(span_of(key), keys) ? NAME_EXACT + 1 : (int)name_rank(key, role);
        if (named)
            rank =
                g_str_equal(name, named) ? NAME_EXACT + 1 : name_is_listed(key, named) * NAME_EXACT;
        if (rank > best_rank) {
            best = name;
            best_rank = rank;
        }
    }
    char *taken = g_strdup(best);
    json_object_del(left, taken);
    return taken;
}

/* What follows "p_", "prob:", "P(" or the like, or NULL. Caller frees. */
static char *class_after_prefix(const char *name)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "^\\s*(?:p|probs?|proba|probability|probabilities|scores?)(?|\\((.+)\\)|[_:. ](.+))",
        G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, name, 0, &match) ? g_strstrip(g_match_info_fetch(match, 1))
                                                   : NULL;
}

static bool is_listed(const strings_t *classes, const char *name)
{
    for (size_t c = 0; c < classes->n; c++)
        if (g_str_equal(strings_get(classes, c), name))
            return true;
    return false;
}

/* Columns that name a known class, whatever they hold; and columns of numbers whose names say that
 * they are classes' or, with `any`, all of them. */
static void take_classes(json_t *left, const strings_t *classes, bool any, json_t *by_class)
{
    const char *name;
    json_t *value;
    void *place;
    json_object_foreach_safe (left, place, name, value) {
        g_autofree char *plain = span_copy(span_trim(span_of(name)));
        g_autofree char *class =
            is_listed(classes, plain) ? g_strdup(plain) : class_after_prefix(name);
        g_autofree char *key = name_key(span_of(name));
        bool is_known = class && is_listed(classes, class) && !name_rank(key, ROLE_TEXT);
        if (!*plain || (!is_known && (!cell_number(value, &(double){0}) || (!class && !any))))
            continue;
        json_object_set_new(by_class, name, json_string(class ? class : plain));
        json_object_del(left, name);
    }
}

suggestion_columns_t *suggestion_columns_new(json_t *shape, const read_options_t *options,
                                             const strings_t *classes, err_t *err)
{
    json_auto_t *left = json_copy(shape);
    OWNED(suggestion_columns) *self = g_new0(suggestion_columns_t, 1);
    self->by_class = json_object();
    self->id = take(left, options->id, " itemid ", ROLE_ID);
    self->label = take(left, options->label, PREDICTION_KEYS, ROLE_LABEL);
    take_classes(left, classes, false, self->by_class);
    self->text = take(left, options->text, NULL, ROLE_TEXT);
    self->confidence = take(left, NULL, CONFIDENCE_KEYS, ROLE_METADATA);
    self->probabilities = take(left, NULL, PROBABILITIES_KEYS, ROLE_METADATA);
    if (!self->label && !self->probabilities && json_object_size(self->by_class) == 0)
        take_classes(left, classes, true, self->by_class);

    const char *missing = options->id && !self->id         ? options->id
                          : options->label && !self->label ? options->label
                                                           : NULL;
    if (missing)
        err_set(err, ERR_INPUT, "there is no column '%.100s'", missing);
    else if (!self->id && !self->text)
        err_set(err, ERR_INPUT, "there is no column of ids: name it with --id");
    else
        return g_steal_pointer(&self);
    return NULL;
}

void suggestion_columns_destroy(suggestion_columns_t **self_p)
{
    g_autofree suggestion_columns_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->id);
    g_free(self->text);
    g_free(self->label);
    g_free(self->confidence);
    g_free(self->probabilities);
    json_decref(self->by_class);
}
