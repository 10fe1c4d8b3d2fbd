#include "sampler/studies/reviews/formats/values.h"

#include "cartography/text/pattern.h"
#include "sampler/formats/file.h"
#include "sampler/formats/json_text.h"

#include <dirent.h>
#include <stdlib.h>

json_t *values_parse(const char *text, const char *end, const char **at, err_t *err)
{
    json_error_t error;
    json_t *value =
        json_loadb(*at, (size_t)(end - *at), JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
    if (!value) {
        err_set(err, ERR_INPUT, "line %zu is not valid JSON: %s",
                span_count(span_between(text, *at), '\n') + (size_t)MAX(error.line, 1), error.text);
        return NULL;
    }
    *at += error.position;
    *at += strspn(*at, " \t\r\n");
    return value;
}

json_t *values_read(const char *path, json_type type, err_t *err)
{
    g_autofree char *text = file_read_text(path, NULL, CORPUS_MAX_FILE, err);
    if (!text)
        return NULL;
    const char *at = text;
    json_auto_t *value = values_parse(text, text + strlen(text), &at, err);
    if (value && !*at && json_typeof(value) == type)
        return g_steal_pointer(&value);
    if (value)
        err_set(err, ERR_INPUT, "expected one JSON %s", type == JSON_ARRAY ? "array" : "object");
    err_prefix(err, "%s", path);
    return NULL;
}

json_t *values_read_optional(const char *path, json_type type, err_t *err)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return values_read(path, type, err);
    return type == JSON_ARRAY ? json_array() : json_object();
}

char *value_text(const json_t *value)
{
    if (!json_is_string(value) && !json_is_number(value))
        return NULL;
    GString *text = g_string_new("");
    if (json_is_string(value))
        span_append(text, (span_t){json_string_value(value), json_string_length(value)});
    else
        json_text_append(text, value);
    for (size_t i = 0; i < text->len; i++)
        if (!text->str[i])
            text->str[i] = ' ';
    return g_string_free(text, span_is_blank(span_of_buffer(text)));
}

char *values_text(const json_t *object, const char *key)
{
    return value_text(json_object_get(object, key));
}

static void add_name(json_t *names, const json_t *person)
{
    g_autofree char *whole = value_text(person), *given = values_text(person, "given-names"),
                    *family = values_text(person, "surname");
    if (!whole)
        whole = values_text(person, "fullname") ?: values_text(person, "name");
    if (!whole && family)
        whole = given ? g_strjoin(" ", given, family, NULL) : g_strdup(family);
    if (whole)
        json_array_append_new(names, json_string(whole));
}

json_t *values_names(const json_t *people)
{
    json_t *names = json_array();
    add_name(names, people);
    for (size_t i = 0; i < json_array_size(people); i++)
        add_name(names, json_array_get(people, i));
    return names;
}

char *values_names_text(const json_t *people)
{
    json_auto_t *names = values_names(people);
    GString *text = g_string_new("");
    for (size_t i = 0; i < json_array_size(names); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(names, i)));
    return g_string_free(text, !text->len);
}

decision_t value_decision(const json_t *value)
{
    static GRegex *no, *yes;
    if (json_is_boolean(value))
        return json_is_true(value) ? DECISION_ACCEPTED : DECISION_REJECTED;
    g_autofree char *text = value_text(value);
    if (!text)
        return DECISION_UNKNOWN;
    if (pattern_found(&no, "(?i)reject|declin|not accept|^\\s*(?:false|no|0)\\s*$", text,
                      strlen(text)))
        return DECISION_REJECTED;
    return pattern_found(&yes,
                         "(?i)accept|\\b(?:oral|poster|spotlight)\\b|^\\s*(?:true|yes|1)\\s*$",
                         text, strlen(text))
               ? DECISION_ACCEPTED
               : DECISION_UNKNOWN;
}

bool path_has_extension(const char *path, const char *extensions)
{
    g_autofree char *pattern = g_strdup_printf("\\.(%s)(\\.gz)?$", extensions);
    return g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !g_str_equal(entry->d_name, "__MACOSX");
}

GPtrArray *folder_list(const char *folder, err_t *err)
{
    struct dirent **entries;
    int n = scandir(folder, &entries, is_shown, versionsort);
    if (n < 0) {
        file_error(err, "list", folder);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < n; free(entries[i++]))
        g_ptr_array_add(names, g_strdup(entries[i]->d_name));
    free(entries);
    return names;
}

unsigned version_in_name(const char *name, const char *suffix)
{
    if (name[0] != 'v' || !g_ascii_isdigit(name[1]))
        return 0;
    char *end;
    uint64_t number = g_ascii_strtoull(name + 1, &end, 10);
    return number <= VERSION_MAX && g_str_equal(end, suffix) ? (unsigned)number : 0;
}

char *folder_name(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return g_path_get_basename(whole);
}

unsigned version_in_title(const char *title, unsigned fallback)
{
    static const char lead[] = "for version ";
    const char *found = title ? strstr(title, lead) : NULL;
    uint64_t number = found ? g_ascii_strtoull(found + strlen(lead), NULL, 10) : 0;
    return number >= 1 && number <= VERSION_MAX ? (unsigned)number : fallback;
}
