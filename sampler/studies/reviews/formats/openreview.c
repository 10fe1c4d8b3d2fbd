/* OpenReview's notes, from API 1 or 2: one, an array, or {"notes": [...]}, with the replies either
 * as notes of their own or under a submission's `details`. */
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

static const json_t *list_of(const json_t *value)
{
    return json_is_array(value) ? value : json_object_get(value, "notes");
}

static bool recognizes(const json_t *value)
{
    const json_t *note = list_of(value) ? json_array_get(list_of(value), 0) : value;
    return json_is_object(json_object_get(note, "content")) && json_object_get(note, "forum");
}

static bool lists(const json_t *readers, const json_t *reader)
{
    for (size_t i = 0; i < json_array_size(readers); i++)
        if (json_equal(json_array_get(readers, i), reader))
            return true;
    return false;
}

/* Whether a field has readers of its own, who are fewer than the note's. */
static bool is_private(const json_t *field, const json_t *note)
{
    const json_t *own = json_object_get(field, "readers"), *all = json_object_get(note, "readers");
    json_auto_t *everyone = json_string("everyone");
    return own && !lists(own, everyone) && !json_equal(own, all);
}

/* API 2 wraps each value in {"value": ...}. With `left_out`, private fields go there instead. */
static json_t *content_of(const json_t *note, json_t *left_out)
{
    json_t *content = json_object(), *value;
    const char *key;
    json_object_foreach (json_object_get(note, "content"), key, value) {
        json_t *inner = json_is_object(value) ? json_object_get(value, "value") : value;
        if (left_out && is_private(value, note))
            json_object_set_new(left_out, key, json_string(FORM_PRIVATE));
        else
            json_object_set(content, key, inner);
    }
    return content;
}

/* The last part of the invitation that the note answers, such as "official_review". */
static char *kind_of(const json_t *note)
{
    const json_t *first = json_array_get(json_object_get(note, "invitations"), 0);
    const char *invitation = json_string_value(first ?: json_object_get(note, "invitation")) ?: "";
    if (g_str_has_suffix(invitation, "/meta/review"))
        return g_strdup("meta_review");
    if (g_str_has_suffix(invitation, "/public/review"))
        return g_strdup("");
    return form_key(strrchr(invitation, '/') ? strrchr(invitation, '/') + 1 : invitation);
}

static void read_submission(const json_t *note, const json_t *content, version_t *version)
{
    version->title = values_text(content, "title");
    version->abstract = values_text(content, "abstract");
    version->license = values_text(note, "license");
    json_object_set_new(version->meta, "authors",
                        values_names(json_object_get(content, "authors")));
}

static void read_form(const json_t *note, review_t *review)
{
    review->reviewer = values_names_text(json_object_get(note, "signatures"));
    review->license = values_text(note, "license");
    json_auto_t *content = content_of(note, review->left_out);
    form_read(content, NULL, review);
}

static int read_note(const json_t *note, GPtrArray *versions, err_t *err)
{
    g_autofree char *id = values_text(note, "id"), *forum = values_text(note, "forum");
    if (!id || !forum)
        return err_set(err, ERR_INPUT, "an OpenReview note has no `%s`", id ? "forum" : "id");
    if (json_is_number(json_object_get(note, "ddate")))
        return 0;
    json_auto_t *content = content_of(note, NULL);
    g_autofree char *kind = kind_of(note);
    version_t *version = version_add(versions, forum, 1);
    /* TMLR's decision is its `recommendation`. */
    const json_t *decision = json_object_get(content, "decision");
    if (!decision && strstr(kind, "decision"))
        decision = json_object_get(content, "recommendation");
    if (g_str_equal(id, forum)) {
        read_submission(note, content, version);
    } else if (g_str_equal(kind, "official_review") || g_str_equal(kind, "review")) {
        read_form(note, version_add_review(version, id));
    } else if (decision || g_str_equal(kind, "meta_review")) {
        version->decision = value_decision(decision);
        read_form(note, version_add_aside(version, id, ASIDE_EDITORS));
    } else {
        version_add_aside(version, id, ASIDE_COMMENTS);
    }
    return 0;
}

static int read_notes(const json_t *value, const char *name, GPtrArray *versions, err_t *err)
{
    const json_t *list = list_of(value), *details = json_object_get(value, "details");
    if (!list && read_note(value, versions, err) < 0)
        return -1;
    if (!list)
        list = json_object_get(details, "replies") ?: json_object_get(details, "directReplies");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (read_notes(json_array_get(list, i), name, versions, err) < 0)
            return -1;
    return 0;
}

const json_reader_t openreview_reader = {recognizes, read_notes};
