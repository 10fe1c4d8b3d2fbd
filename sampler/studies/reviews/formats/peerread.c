/* PeerRead (Kang et al. 2018): reviews/ID.json, and the full text in parsed_pdfs/ID.pdf.json. */
#include "sampler/formats/span.h"
#include "sampler/studies/reviews/formats/outline.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

static bool has_reviews(const json_t *value)
{
    return json_is_array(json_object_get(value, "reviews")) && json_object_get(value, "title");
}

static bool is_meta_review(const json_t *entry)
{
    return json_is_true(json_object_get(entry, "is_meta_review")) ||
           json_is_true(json_object_get(entry, "IS_META_REVIEW"));
}

static void read_aside(const json_t *entry, size_t place, const char *text, version_t *version)
{
    g_autofree char *id = g_strdup_printf("note%zu", place);
    if (is_meta_review(entry))
        review_add_field(version_add_aside(version, id, ASIDE_EDITORS), MAIN_FIELD, text);
    else
        version_add_aside(version, id, ASIDE_COMMENTS);
}

/* The ICLR part also lists questions, replies and decisions, which are dated and have no score. */
static bool is_review(const json_t *entry)
{
    return !is_meta_review(entry) &&
           (json_object_get(entry, "RECOMMENDATION") || !json_object_get(entry, "DATE"));
}

static void read_scores(const json_t *entry, review_t *review)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)entry, key, value) {
        g_autofree char *text = value_text(value), *name = g_ascii_strdown(key, -1);
        if (text && g_ascii_isupper(*key) && span_is_number(span_of(text)))
            json_object_set(review->scores, g_str_equal(name, "recommendation") ? "overall" : name,
                            value);
    }
}

static int read_reviews(const json_t *paper, const char *name, GPtrArray *versions, err_t *err)
{
    g_autofree char *id = values_text(paper, "id");
    version_t *version = version_add(versions, id ? id : name, 1);
    version->title = values_text(paper, "title");
    version->abstract = values_text(paper, "abstract");
    version->decision = value_decision(json_object_get(paper, "accepted"));
    json_object_set_new(version->meta, "authors", values_names(json_object_get(paper, "authors")));
    json_object_set(version->paper_meta, "conference", json_object_get(paper, "conference"));
    /* The ICLR part holds each review twice. */
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const json_t *entries = json_object_get(paper, "reviews");
    unsigned count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (!json_object_get(entry, "comments") && !json_object_get(entry, "RECOMMENDATION") &&
            is_review(entry))
            return err_set(err, ERR_INPUT, "review %zu has no `comments`, as PeerRead's have",
                           i + 1);
        g_autofree char *text = values_text(entry, "comments");
        if (!is_review(entry))
            read_aside(entry, i + 1, text, version);
        if (!is_review(entry) || (text && !g_hash_table_add(seen, g_strdup(text))))
            continue;
        g_autofree char *numbered = g_strdup_printf("r%u", ++count);
        review_t *review = version_add_review(version, numbered);
        review->reviewer = values_text(entry, "OTHER_KEYS");
        review_add_field(review, MAIN_FIELD, text);
        read_scores(entry, review);
    }
    return 0;
}

const json_reader_t peerread_reader = {has_reviews, read_reviews};

static bool has_sections(const json_t *value)
{
    return json_object_get(json_object_get(value, "metadata"), "sections") != NULL;
}

/* Lines of digits are the margin's line numbers. A line without a final stop was cut by one of
 * those or by the end of a column. */
static void read_paragraphs(document_t *document, const char *text, const node_t *parent)
{
    g_autoptr(GString) paragraph = g_string_new("");
    for (span_t rest = span_of(text); rest.length;) {
        span_t line = span_trim(span_next_line(&rest));
        if (strspn(line.bytes, "0123456789 ") < line.length) {
            if (paragraph->len && paragraph->str[paragraph->len - 1] == '-')
                g_string_truncate(paragraph, paragraph->len - 1);
            else if (paragraph->len)
                g_string_append_c(paragraph, ' ');
            span_append(paragraph, line);
        }
        if (paragraph->len && (!rest.length || strchr(".?!", paragraph->str[paragraph->len - 1]))) {
            document_add(document, NULL, NODE_PARAGRAPH, paragraph->str, parent);
            g_string_truncate(paragraph, 0);
        }
    }
}

static const node_t *read_heading(document_t *document, char *heading, const node_t *last)
{
    size_t length = g_ascii_isdigit(*heading) ? strspn(heading, "0123456789.") : 0;
    g_autofree char *number =
        length ? g_strndup(heading, length - (heading[length - 1] == '.')) : NULL;
    return document_add_heading(document, g_strstrip(heading + length), number,
                                number ? outline_parent(last, number) : document_get(document, 0));
}

static void read_reference(document_t *document, const json_t *reference)
{
    g_autofree char *authors = values_names_text(json_object_get(reference, "author"));
    g_autofree char *title = values_text(reference, "title"),
                    *year = values_text(reference, "year");
    g_autofree char *text = g_strjoin(" ", authors ?: "", year ?: "", title ?: "", NULL);
    document_add(document, NULL, NODE_REFERENCE, g_strstrip(text), document_get(document, 0));
}

static int read_sections(const json_t *parsed, const char *name, GPtrArray *versions,
                         err_t *err G_GNUC_UNUSED)
{
    const json_t *meta = json_object_get(parsed, "metadata");
    document_t *document = version_start_document(version_add(versions, name, 1));
    g_autofree char *title = values_text(meta, "title");
    g_autofree char *abstract = values_text(meta, "abstractText");
    const node_t *section = document_add_front(document, title, abstract);
    size_t i;
    json_t *part;
    json_array_foreach (json_object_get(meta, "sections"), i, part) {
        g_autofree char *heading = values_text(part, "heading"), *text = values_text(part, "text");
        if (heading)
            section = read_heading(document, heading, section);
        if (text)
            read_paragraphs(document, text, section);
    }
    json_array_foreach (json_object_get(meta, "references"), i, part)
        read_reference(document, part);
    return 0;
}

const json_reader_t science_parse_reader = {has_sections, read_sections};
