#include "sampler/studies/reviews/tasks/pragmatic_classes.h"

#include "sampler/studies/reviews/formats/form.h"

const char *const pragmatics_names[] = {"Neutral", "Request", "Strength", "Weakness", NULL};

pragmatics_t pragmatics_of_label(const char *label)
{
    static const char *const spellings[PRAGMATICS_NONE][5] = {
        {"neutral", "recap", "other", "structure"},
        {"request", "todo"},
        {"strength"},
        {"weakness"}};
    g_autofree char *key = form_key(label);
    pragmatics_t class = 0;
    while (class < PRAGMATICS_NONE && !g_strv_contains(spellings[class], key))
        class ++;
    return class;
}

pragmatics_t pragmatics_of_field(const char *name)
{
    g_autofree char *key = form_key(name);
    bool strength = strstr(key, "strength") || strstr(key, "reasons_to_accept");
    bool weakness = strstr(key, "weakness") || strstr(key, "reasons_to_reject");
    if (strength || weakness)
        return !weakness ? PRAGMATICS_STRENGTH : !strength ? PRAGMATICS_WEAKNESS : PRAGMATICS_NONE;
    if (strstr(key, "question") || strstr(key, "suggestion") || strstr(key, "request"))
        return PRAGMATICS_REQUEST;
    /* A summary of the review is a verdict, and not neutral. */
    return (strstr(key, "summary") && !strstr(key, "review")) || strstr(key, "main_contributions")
               ? PRAGMATICS_NEUTRAL
               : PRAGMATICS_NONE;
}
