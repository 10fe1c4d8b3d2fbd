/* F1000RD: PAPER/v1.json, v2.json and so on, and PAPER/reviews/REPORT.json, all of them graphs. */
#include "sampler/studies/reviews/formats/itg.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

bool f1000rd_is_paper(const char *folder)
{
    g_autofree char *draft = g_build_filename(folder, "v1.json", NULL);
    return g_file_test(draft, G_FILE_TEST_IS_REGULAR);
}

/* With `reviews`, each JSON file in the folder is a review; otherwise some are versions. */
static int read_graphs(const char *folder, const char *paper, bool reviews, GPtrArray *versions,
                       err_t *err)
{
    g_autoptr(GPtrArray) names = folder_list(folder, err);
    for (size_t i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        unsigned number = version_in_name(name, ".json");
        if (reviews ? !g_str_has_suffix(name, ".json") : !number)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *stem = g_utf8_make_valid(name, (gssize)(strlen(name) - strlen(".json")));
        json_auto_t *graph = values_read(path, JSON_OBJECT, err);
        if (!graph)
            return -1;
        if ((reviews ? itg_read_review(graph, paper, stem, versions, err)
                     : itg_read_paper(graph, version_add(versions, paper, number), err)) < 0)
            return err_prefix(err, "%s", path);
    }
    return names ? 0 : -1;
}

int f1000rd_read(const char *folder, GPtrArray *versions, err_t *err)
{
    g_autofree char *paper = folder_name(folder);
    g_autofree char *reviews = g_build_filename(folder, "reviews", NULL);
    if (read_graphs(folder, paper, false, versions, err) < 0)
        return -1;
    return g_file_test(reviews, G_FILE_TEST_IS_DIR)
               ? read_graphs(reviews, paper, true, versions, err)
               : 0;
}
