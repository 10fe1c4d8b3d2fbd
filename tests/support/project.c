#include "tests/support/project.h"

#include "sampler/formats/json_text.h"

void project_start(const char *csv)
{
    stack_start("--workers 0");
    run_ok("cartal import p %s", write_file("items.csv", csv));
}

int64_t project_count(const char *key)
{
    const json_t *status = stack_call("status", "{'project': 'p'}");
    ck_assert_msg(json_is_integer(json_object_get(status, key)), "the status has no %s", key);
    return params_int(status, key);
}

json_t *project_label(const char *annotator, const char *id, const char *label)
{
    return stack_call(
        "label", "{'project': 'p', 'annotator': '%s', 'labels': [{'id': '%s', 'label': '%s'}]}",
        annotator, id, label);
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *project_next(const char *annotator, int n)
{
    json_t *result =
        stack_call("next", "{'project': 'p', 'annotator': '%s', 'n': %d}", annotator, n);
    g_auto(GStrv) ids = g_strsplit(rows_column(json_object_get(result, "items"), "id"), " ", -1);
    qsort(ids, g_strv_length(ids), sizeof *ids, compare_words);
    return test_keep(g_strjoinv(" ", ids));
}

const char *project_labels(void)
{
    json_auto_t *items = json_array();
    int64_t cursor = 0;
    do {
        json_t *page = stack_call("export", "{'project': 'p', 'cursor': %ld}", (long)cursor);
        json_array_extend(items, json_object_get(page, "items"));
        cursor = params_int(page, "cursor");
    } while (cursor);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        g_string_append_printf(out, "%s%s=", i ? " " : "", params_string(item, "id"));
        json_text_append_plain(out, json_object_get(item, "label"));
        g_string_append(out, params_flag(item, "inherited") ? "*" : "");
    }
    return test_keep(g_string_free(out, FALSE));
}

const char *rows_column(const json_t *rows, const char *key)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_text_append_plain(g_string_append(out, i ? " " : ""),
                               json_object_get(json_array_get(rows, i), key));
    return test_keep(g_string_free(out, FALSE));
}
