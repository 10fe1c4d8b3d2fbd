#include "sampler/studies/reviews/formats/jats_reviews.h"

#include "cartography/text/pattern.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

#define REPORTS "ref-report|referee-report|reviewer-report"
#define LETTERS "aggregated-review-documents|decision-letter"

enum {
    EDITOR = 0,
    MOST_VOICES = 100 /* the editor, and reviewers with numbers of two digits */
};

char *jats_license(const xmlNode *front)
{
    const xmlNode *license = xml_child(front, "permissions/license");
    const char *address = xml_attribute(license, "href");
    if (!address)
        address = xml_attribute(xml_find(license, "ext-link"), "href");
    const xmlNode *reference = xml_child(license, "license_ref");
    return address ? g_strdup(address) : license ? xml_text(reference ?: license, NULL) : NULL;
}

json_t *jats_people(const xmlNode *front)
{
    json_t *names = json_array();
    for_each_child (group, front) {
        for_each_child (person, xml_is(group, "contrib-group") ? group : NULL) {
            g_autofree char *given = xml_text(xml_find(person, "given-names"), NULL);
            g_autofree char *family = xml_text(xml_find(person, "surname"), NULL);
            if (*family && !xml_attribute_is(person, "contrib-type", "editor"))
                json_array_append_new(names,
                                      json_sprintf("%s%s%s", given, *given ? " " : "", family));
        }
    }
    return names;
}

/* One for each paragraph, title and item. */
static void collect_lines(GPtrArray *lines, const xmlNode *element)
{
    for_each_child (child, element) {
        g_autofree char *text = xml_is(child, "p|title") ? xml_text(child, "p|list") : NULL;
        if (text && *text)
            g_ptr_array_add(lines,
                            g_strconcat(xml_is(element, "list-item") ? "- " : "", text, NULL));
        collect_lines(lines, child);
    }
}

static void append_line(GString **text, const char *line)
{
    if (*text)
        g_string_append_printf(*text, "\n\n%s", line);
    else
        *text = g_string_new(line);
}

/* The N of a line that opens with "Reviewer #N:" or the like, with `*rest` set to what follows;
 * otherwise 0. */
static unsigned speaker_of(const char *line, const char **rest)
{
    static GRegex *cache;
    const GRegex *pattern = pattern_cached(
        &cache, "(?i)^(?:comments (?:from|of|by) )?(?:reviewer|referee) ?(?:#|no\\.)? ?"
                "(\\d\\d?)(?:'s comments| comments| report)? ?(?:\\([^()]*\\) ?)?(?:[:.]|$) *");
    g_autoptr(GMatchInfo) match = NULL;
    int end;
    if (!g_regex_match(pattern, line, 0, &match) || !g_match_info_fetch_pos(match, 0, NULL, &end))
        return 0;
    *rest = line + end;
    g_autofree char *number = g_match_info_fetch(match, 1);
    return (unsigned)g_ascii_strtoull(number, NULL, 10);
}

/* PLOS lists every reviewer under each question of its form, and ends each with a row of stars. */
static void split_voices(const GPtrArray *lines, GString **texts)
{
    static GRegex *rule, *tick;
    unsigned speaker = EDITOR;
    for (size_t i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        unsigned named = speaker_of(line, &line);
        speaker = named ?: speaker;
        if (pattern_found(&rule, "^[*_=-]{5,}$", line, strlen(line)))
            speaker = EDITOR;
        else if (!named || !pattern_found(&tick,
                                          "^(?:|Yes(?::.{0,80})?|No|Partly|N/A|I Don.t Know|\\(No "
                                          "Response\\)|All comments have been addressed)$",
                                          line, strlen(line)))
            append_line(&texts[speaker], line);
    }
}

/* Returns false, and adds nothing, unless the letter says which reviewer wrote what. */
static bool read_letter(const GPtrArray *lines, const char *id, const char *license,
                        version_t *version)
{
    GString *texts[MOST_VOICES] = {0};
    split_voices(lines, texts);
    bool found = false;
    for (unsigned n = MOST_VOICES; n-- > 1;)
        found |= texts[n] != NULL;
    for (unsigned n = 0; n < MOST_VOICES; n++) {
        g_autoptr(GString) text = texts[n];
        if (!text || !found)
            continue;
        g_autofree char *own_id = g_strdup_printf("%s-%u", id, n);
        review_t *review = n == EDITOR ? version_add_aside(version, id, ASIDE_EDITORS)
                                       : version_add_review(version, own_id);
        review->reviewer = n == EDITOR ? NULL : g_strdup_printf("Reviewer %u", n);
        review->license = g_strdup(license);
        review_add_field(review, MAIN_FIELD, text->str);
    }
    return found;
}

static void read_report(const xmlNode *front, const GPtrArray *lines, review_t *review)
{
    json_auto_t *people = jats_people(front);
    review->reviewer = values_names_text(people);
    for_each_child (entry, xml_child(front, "custom-meta-group")) {
        g_autofree char *name = xml_text(xml_child(entry, "meta-name"), NULL);
        g_autofree char *value = xml_text(xml_child(entry, "meta-value"), NULL);
        if (g_str_has_suffix(name, "recommendation"))
            json_object_set_new(review->scores, "overall", json_string(value));
    }
    g_autoptr(GString) text = NULL;
    for (size_t i = 0; i < lines->len; i++)
        append_line(&text, lines->pdata[i]);
    review_add_field(review, MAIN_FIELD, text ? text->str : NULL);
}

static void read_part(const xmlNode *part, version_t *own, GPtrArray *versions)
{
    const xmlNode *front = xml_child(part, "front-stub") ?: xml_child(part, "front/article-meta");
    g_autofree char *title = xml_text(xml_find(front, "article-title"), NULL);
    g_autofree char *numbered = g_strdup_printf("r%u", versions->len);
    const char *id = xml_attribute(part, "id") ?: numbered;
    bool by_editor = xml_attribute_is(part, "article-type", "editor-report");
    if (!by_editor && !xml_attribute_is(part, "article-type", REPORTS "|" LETTERS)) {
        version_add_aside(own, id, ASIDE_COMMENTS);
        return;
    }
    version_t *version = version_add(versions, own->paper, version_in_title(title, own->number));
    g_autofree char *license = jats_license(front) ?: g_strdup(own->license);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    collect_lines(lines, xml_child(part, "body"));
    if (!xml_attribute_is(part, "article-type", REPORTS) &&
        read_letter(lines, id, license, version))
        return;
    review_t *review =
        by_editor ? version_add_aside(version, id, ASIDE_EDITORS) : version_add_review(version, id);
    review->license = g_steal_pointer(&license);
    read_report(front, lines, review);
    if (by_editor)
        version->decision = value_decision(json_object_get(review->scores, "overall"));
}

void jats_read_reviews(const xmlNode *article, version_t *own, GPtrArray *versions)
{
    for_each_child (part, article) {
        if (xml_is(part, "sub-article"))
            read_part(part, own, versions);
    }
}
