#include "sampler/formats/parse/names.h"

/* Keys, each between spaces. A final "s" is optional. */
static const char *const usual_names[][NAME_EXACT + 1] = {
    [ROLE_TEXT] =
        {
            [NAME_EXACT] = " text ",
            [NAME_POSSIBLE] = " sentence review comment content body message tweet post question "
                              "utterance description abstract document doc data input query title "
                              "headline feedback response answer prompt paragraph passage phrase "
                              "summary note sms email ",
        },
    [ROLE_LABEL] =
        {
            [NAME_EXACT] = " label ",
            [NAME_USUAL] = " class classes classindex classname classlabel category categories "
                           "target sentiment intent gold cats goldlabel labelincluded ",
            [NAME_POSSIBLE] =
                " score rating star tone topic tag emotion polarity stance annotation y ",
        },
    [ROLE_ID] =
        {
            [NAME_EXACT] = " id ",
            [NAME_USUAL] = " itemid recordid textid rowid guid uuid uid ",
            [NAME_POSSIBLE] = " docid documentid sentenceid reviewid commentid messageid tweetid "
                              "questionid exampleid sampleid identifier ",
        },
    [ROLE_ANNOTATOR] =
        {
            [NAME_EXACT] = " annotator ",
            [NAME_USUAL] = " annotatorid annotatorname rater raterid worker workerid coder coderid "
                           "labeler labeller labelerid judge judgeid ",
        },
};

char *name_key(span_t name)
{
    g_autofree char *folded = g_utf8_casefold(name.bytes, (gssize)name.length);
    char *key = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC), *end = key;
    char *remark = strstr(key, " (");
    if (remark && remark > key)
        *remark = '\0';
    for (const char *at = key; *at; at++)
        if (!g_ascii_isspace(*at) && *at != '_' && *at != '-')
            *end++ = *at;
    *end = '\0';
    return key;
}

static bool is_among(const char *words, const char *key)
{
    size_t length = strlen(key);
    g_autofree char *word = g_strdup_printf(" %s ", key);
    if (strstr(words, word))
        return true;
    if (length < 3 || key[length - 1] != 's')
        return false;
    word[length] = ' ';
    word[length + 1] = '\0';
    return strstr(words, word) != NULL;
}

name_rank_t name_rank(const char *key, role_t role)
{
    for (name_rank_t rank = NAME_EXACT; rank > NAME_UNKNOWN; rank--)
        if (usual_names[role][rank] && is_among(usual_names[role][rank], key))
            return rank;
    bool ends_in_text = g_str_has_suffix(key, "text") && !g_str_has_suffix(key, "context") &&
                        !g_str_has_prefix(key, "label");
    return role == ROLE_TEXT && ends_in_text && strlen(key) < 20 ? NAME_USUAL : NAME_UNKNOWN;
}

bool name_is_listed(const char *key, const char *list)
{
    if (!list || !*key || !g_utf8_validate(list, -1, NULL))
        return false;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *listed = name_key(span_of(*name));
        if (strcmp(listed, key) == 0)
            return true;
    }
    return false;
}

const char *role_name(role_t role)
{
    static const char *const names[] = {[ROLE_METADATA] = "metadata",
                                        [ROLE_TEXT] = "text",
                                        [ROLE_LABEL] = "label",
                                        [ROLE_ID] = "id",
                                        [ROLE_ANNOTATOR] = "annotator"};
    return names[role];
}
