#include "sampler/formats/limits.h"
#include "sampler/service/service.h"
#include "sampler/studies/scaling/operations/parts.h"
#include "sampler/studies/scaling/task.h"

static int add_item(study_t *study, const json_t *item, err_t *err)
{
    const char *id = params_string(item, "id"), *text = params_string(item, "text");
    if (!id || !text || !*id || !*text || strlen(id) > FORMAT_MAX_NAME)
        return err_set(err, ERR_USAGE,
                       "each item needs a string \"id\" of at most 1 KB and a string \"text\"");
    if (strlen(text) > TASK_MAX_TEXT)
        return err_set(err, ERR_LIMIT, "the text of \"%.100s\" has more than %d KB", id,
                       TASK_MAX_TEXT >> 10);
    if (strcmp(study_text(study, study_add_item(study, id, text)), text) != 0)
        return err_set(err, ERR_INPUT, "the id \"%.100s\" names two different texts", id);
    if (study->items->n > TASK_MAX_ITEMS)
        return err_set(err, ERR_LIMIT, "a scaling task holds at most %d items", TASK_MAX_ITEMS);
    return 0;
}

static int add_items(study_t *study, const json_t *items, err_t *err)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        if (add_item(study, json_array_get(items, i), err) < 0)
            return -1;
    return 0;
}

static int add_project(study_t *study, const call_t *call, const char *from, err_t *err)
{
    json_int_t cursor = 0;
    do {
        json_auto_t *page =
            service_ask(call->service, "export",
                        json_pack("{s:s, s:I}", "project", from, "cursor", cursor), err);
        if (!page || add_items(study, json_object_get(page, "items"), err) < 0)
            return -1;
        cursor = params_int(page, "cursor");
    } while (cursor);
    return 0;
}

static int add_round(study_t *study, const call_t *call, const char *from, const json_t *number,
                     err_t *err)
{
    for (size_t offset = 0;;) {
        json_auto_t *round = service_ask(call->service, "round_show",
                                         json_pack("{s:s, s:O, s:I}", "project", from, "round",
                                                   number, "offset", (json_int_t)offset),
                                         err);
        const json_t *picks = json_object_get(round, "picks");
        if (!round || add_items(study, picks, err) < 0)
            return -1;
        if (g_strcmp0(params_string(round, "state"), "done") != 0)
            return err_set(err, ERR_CONFLICT, "round %lld of project '%s' has no batch: it is %s",
                           json_integer_value(number), from, params_string(round, "state"));
        if (!json_array_size(picks))
            return 0;
        offset += json_array_size(picks);
    }
}

/* The finished rounds that somebody asked for. Automatic ones only refresh the ranking. */
static json_t *asked_rounds(const call_t *call, const char *from, err_t *err)
{
    json_auto_t *numbers = json_array();
    json_auto_t *params = json_pack("{s:s}", "project", from);
    for (bool more = true; more;) {
        json_auto_t *page = service_ask(call->service, "rounds", json_copy(params), err);
        if (!page)
            return NULL;
        const json_t *rounds = json_object_get(page, "rounds");
        for (size_t i = 0; i < json_array_size(rounds); i++) {
            const json_t *round = json_array_get(rounds, i);
            if (!params_flag(round, "automatic") && !strcmp(params_string(round, "state"), "done"))
                json_array_append(numbers, json_object_get(round, "round"));
        }
        json_int_t oldest = params_int(json_array_get(rounds, 0), "round");
        json_object_set_new(params, "before", json_integer(oldest));
        more = oldest > 1;
    }
    if (json_array_size(numbers))
        return json_incref(numbers);
    err_set(err, ERR_CONFLICT,
            "project '%s' has no finished round; run one, or take all its items with --whole",
            from);
    return NULL;
}

static int add_from(study_t *study, const call_t *call, const char *from, err_t *err)
{
    if (call->caller.project)
        return err_set(err, ERR_DENIED, "this token is for the project \"%s\" alone",
                       call->caller.project);
    if (params_flag(call->params, "whole"))
        return add_project(study, call, from, err);
    json_t *named = json_object_get(call->params, "rounds");
    json_auto_t *numbers = named ? json_incref(named) : asked_rounds(call, from, err);
    for (size_t i = 0; i < json_array_size(numbers); i++)
        if (add_round(study, call, from, json_array_get(numbers, i), err) < 0)
            return -1;
    return numbers ? 0 : -1;
}

study_t *scaling_gather_items(const call_t *call, err_t *err)
{
    const char *from = params_string(call->params, "from");
    int choices = params_flag(call->params, "whole") + !!json_object_get(call->params, "rounds");
    if (choices > (from ? 1 : 0)) {
        err_set(err, ERR_USAGE, "--round and --whole each need --from, and exclude each other");
        return NULL;
    }
    OWNED(study) *study = study_new();
    if (add_items(study, json_object_get(call->params, "items"), err) < 0 ||
        (from && add_from(study, call, from, err) < 0))
        return NULL;
    return g_steal_pointer(&study);
}
