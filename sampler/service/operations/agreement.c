#include "sampler/service/operations/agreement.h"

#include "cartography/learn/targets.h"
#include "sampler/formats/label.h"
#include "sampler/service/operations/lists.h"

#include <math.h>

enum {
    MOST_PAIRS = 100,
    MOST_CONFUSED = 20,
    FEWEST_GRADES = 3, /* with two, their order changes nothing */
};

/* NULL, which json_pack takes as null or leaves out, for NaN. */
static json_t *rounded(double value)
{
    return json_real(round(value * 1e6) / 1e6);
}

/* "4", and also "4 stars" or "4 - good". */
static bool starts_with_number(const char *label, double *number)
{
    g_autofree char *head = g_strndup(label, strspn(label, "+-.0123456789"));
    if (g_str_has_suffix(head, "-") || g_str_has_suffix(head, "."))
        head[strlen(head) - 1] = '\0';
    return label_score(label, number) || (!label_has_several(label) && label_score(head, number));
}

/* The values as numbers, or NULL where one is none. Caller frees. */
static double *numbers_of(const strings_t *values)
{
    g_autofree double *numbers = g_new0(double, values->n + 1);
    for (size_t i = 0; i < values->n; i++)
        if (!starts_with_number(strings_get(values, i), &numbers[i]))
            return NULL;
    return g_steal_pointer(&numbers);
}

/* Each value's place in the order. Caller frees. */
static double *places_in(const json_t *order, const strings_t *values, err_t *err)
{
    json_auto_t *places = json_object();
    for (size_t i = 0; i < json_array_size(order); i++) {
        const char *name = json_string_value(json_array_get(order, i));
        if (json_object_get(places, name)) {
            err_set(err, ERR_USAGE, "the order names '%.100s' twice", name);
            return NULL;
        }
        json_object_set_new(places, name, json_integer((json_int_t)i));
    }
    g_autofree double *positions = g_new0(double, values->n + 1);
    for (size_t i = 0; i < values->n; i++) {
        const char *value = strings_get(values, i);
        if (!json_object_get(places, value)) {
            if (label_has_several(value))
                err_set(err, ERR_USAGE, "labels with several classes have no order");
            else
                err_set(err, ERR_USAGE, "the order lacks '%.100s', which somebody chose", value);
            return NULL;
        }
        positions[i] = (double)params_int(places, value);
    }
    return g_steal_pointer(&positions);
}

/* Only for a hint, so the words need not be complete. */
static bool look_like_grades(const strings_t *values)
{
    const char *words = "(?i)(?<![a-z])(low|medium|mid|high|poor|fair|good|bad|great|excellent|"
                        "average|negative|neutral|positive|(dis)?agree|(dis)?satisfied|mild|"
                        "moderate|severe|minor|major|critical|none|never|rarely|sometimes|often|"
                        "always|very|somewhat|slightly|strongly|easy|hard|(ir)?relevant)(?![a-z])";
    g_autoptr(GRegex) grade = g_regex_new(words, 0, 0, NULL);
    for (size_t i = 0; i < values->n; i++)
        if (label_has_several(strings_get(values, i)) ||
            !g_regex_match(grade, strings_get(values, i), 0, NULL))
            return false;
    return true;
}

/* Adds alpha, and for ratings the ordinal one or a note. */
static int add_alphas(json_t *result, const opinions_t *opinions, bool are_scores,
                      const json_t *order, err_t *err)
{
    const strings_t *values = opinions->values;
    g_autofree double *numbers = numbers_of(values);
    g_autofree double *places = NULL;
    if (json_array_size(order) > 0 && !(places = places_in(order, values, err)))
        return -1;
    bool may_be_grades = !places && !are_scores && values->n >= FEWEST_GRADES;
    const double *positions = places ? places : are_scores || may_be_grades ? numbers : NULL;
    double alpha = krippendorff_alpha(&opinions->votes, are_scores ? numbers : NULL);
    const char *note = NULL;
    if (may_be_grades && numbers)
        note = "the classes are numbers. If they are ratings, go by ordinal_alpha: the other "
               "figures count a near miss like any other";
    else if (may_be_grades && look_like_grades(values))
        note = "the classes look like ratings, and these figures count a near miss like any other. "
               "Give their order, from low to high, for ordinal_alpha";
    return json_object_update_new(
        result, json_pack("{s:o*, s:o*, s:s*}", "alpha", rounded(alpha), "ordinal_alpha",
                          positions ? rounded(ordinal_alpha(&opinions->votes, positions)) : NULL,
                          "note", isnan(alpha) ? NULL : note));
}

static json_t *list_pairs(const opinions_t *opinions)
{
    g_autoptr(GArray) pairs = annotator_pairs(&opinions->votes, MOST_PAIRS);
    json_t *rows = json_array();
    for (guint i = 0; i < pairs->len; i++) {
        const annotator_pair_t *pair = &g_array_index(pairs, annotator_pair_t, i);
        json_array_append_new(rows,
                              json_pack("{s:s, s:s, s:I, s:o?, s:o?}", "first",
                                        strings_get(opinions->annotators, pair->first), "second",
                                        strings_get(opinions->annotators, pair->second), "shared",
                                        (json_int_t)pair->shared, "agreement",
                                        rounded(pair->agreement), "kappa", rounded(pair->kappa)));
    }
    return rows;
}

static json_t *list_confused(const opinions_t *opinions)
{
    g_autoptr(GArray) confusions = confused_values(&opinions->votes, MOST_CONFUSED);
    json_t *rows = json_array();
    for (guint i = 0; i < confusions->len; i++) {
        const confusion_t *each = &g_array_index(confusions, confusion_t, i);
        json_array_append_new(
            rows, json_pack("{s:o, s:o, s:I}", "first",
                            label_to_json(strings_get(opinions->values, each->first)), "second",
                            label_to_json(strings_get(opinions->values, each->second)), "texts",
                            (json_int_t)each->items));
    }
    return rows;
}

typedef struct {
    json_int_t votes, pairs, agreeing;
} record_t;

/* Returns how many items have several votes. */
static json_int_t count_pairs(const votes_t *all, record_t *records)
{
    g_autofree json_int_t *alike = g_new0(json_int_t, all->n_values + 1);
    json_int_t shared = 0;
    for (size_t first = 0, end; first < all->n; first = end) {
        end = votes_item_end(all, first);
        shared += end - first > 1;
        for (size_t v = first; v < end; v++)
            alike[all->votes[v].value]++;
        for (size_t v = first; v < end; v++) {
            record_t *record = &records[all->votes[v].annotator];
            record->votes++;
            record->pairs += (json_int_t)(end - first - 1);
            record->agreeing += alike[all->votes[v].value] - 1;
        }
        for (size_t v = first; v < end; v++)
            alike[all->votes[v].value] = 0;
    }
    return shared;
}

static json_t *list_annotators(const opinions_t *opinions, const record_t *records, bool are_scores)
{
    OWNED(dawid_skene) *fit = are_scores ? NULL : dawid_skene_fit(&opinions->votes);
    json_t *annotators = json_array();
    for (size_t a = 0; a < opinions->annotators->n; a++) {
        const record_t *record = &records[a];
        double share =
            fit && record->pairs ? (double)record->agreeing / (double)record->pairs : NAN;
        json_array_append_new(annotators,
                              json_pack("{s:s, s:I, s:o?, s:o?}", "annotator",
                                        strings_get(opinions->annotators, a), "votes",
                                        record->votes, "agreement", rounded(share), "quality",
                                        fit ? rounded(fit->quality[a]) : NULL));
    }
    return annotators;
}

/* Kappa and confusion ask whether two labels are the same, which says little of scores. */
json_t *agreement_measure(const opinions_t *opinions, bool are_scores, const json_t *order,
                          err_t *err)
{
    json_auto_t *result = json_object();
    if (add_alphas(result, opinions, are_scores, order, err) < 0)
        return NULL;
    g_autofree record_t *records = g_new0(record_t, opinions->annotators->n + 1);
    json_int_t shared = count_pairs(&opinions->votes, records);
    json_t *pairs = are_scores ? json_array() : list_pairs(opinions);
    json_t *cohen = json_object_get(json_array_get(pairs, 0), "kappa");
    json_object_update_new(
        result,
        json_pack("{s:o*, s:O*, s:I, s:o, s:o, s:o}", "fleiss_kappa",
                  are_scores ? NULL : rounded(fleiss_kappa(&opinions->votes)), "cohen_kappa",
                  json_array_size(pairs) == 1 && json_is_number(cohen) ? cohen : NULL, "shared",
                  shared, "annotators", list_annotators(opinions, records, are_scores), "pairs",
                  pairs, "confused", are_scores ? json_array() : list_confused(opinions)));
    return json_incref(result);
}

static json_t *measure_project(call_t *call, err_t *err)
{
    json_auto_t *status = store_update_consensus(call->store, call->project, err);
    OWNED(opinions) *opinions =
        status ? store_read_opinions(call->store, call->project, err) : NULL;
    if (!opinions)
        return NULL;
    bool are_scores = strcmp(params_string(status, "task"), "regress") == 0;
    json_t *result =
        agreement_measure(opinions, are_scores, json_object_get(call->params, "order"), err);
    const char *const keys[] = {"conflicts", "ties", "consensus"};
    for (size_t i = 0; result && i < G_N_ELEMENTS(keys); i++)
        json_object_set(result, keys[i], json_object_get(status, keys[i]));
    return result;
}

const param_t order_param[] = {
    {"order", PARAM_STRINGS, "A,B", "The classes from low to high, where they are ratings",
     .max = TARGETS_MAX_WIDTH},
    {0},
};

static const param_t agreement_result[] = {
    {"alpha", PARAM_REAL, .help = "Krippendorff's alpha, where it is defined"},
    {"ordinal_alpha", PARAM_REAL, .help = "The same for ratings, where near misses count less"},
    {"fleiss_kappa", PARAM_REAL, .help = "Fleiss' kappa"},
    {"cohen_kappa", PARAM_REAL, .help = "Cohen's kappa, where just two annotators share texts"},
    {"shared", PARAM_INT, .help = "Texts that several people have labeled", .required = true},
    {"conflicts", PARAM_INT, .help = "Texts whose votes differ", .required = true},
    {"ties", PARAM_INT, .help = "Those that have no label for it", .required = true},
    {"consensus", PARAM_STRING, .help = "How votes become a label", .required = true},
    {"note", PARAM_STRING, .help = "How to read the figures, where the classes may be ratings"},
    {"annotators", PARAM_ARRAY, .help = "Of {annotator, votes, agreement, quality}",
     .required = true},
    {"pairs", PARAM_ARRAY, .required = true,
     .help = "Of {first, second, shared, agreement, kappa}: the annotators who share most texts"},
    {"confused", PARAM_ARRAY, .required = true,
     .help = "Of {first, second, texts}: the labels that were most often given to one text"},
    {0},
};

const operation_t agreement_operation = {
    .name = "agreement",
    .summary = "Measure how far annotators agree, and each one's quality",
    .params = {project_param, order_param},
    .result = agreement_result,
    .read_only = true,
    .work = measure_project,
};
