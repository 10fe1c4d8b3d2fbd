#include "sampler/doors/http/openapi.h"

#include "cartography/base/asset.h"
#include "sampler/doors/http/files.h"

static const char *const type_names[] = {
    [PARAM_FLAG] = "boolean",  [PARAM_INT] = "integer",   [PARAM_REAL] = "number",
    [PARAM_STRING] = "string", [PARAM_STRINGS] = "array", [PARAM_ARRAY] = "array",
    [PARAM_OBJECT] = "object",
};

static json_t *describe_bound(const param_t *param, double bound)
{
    return param->kind == PARAM_REAL ? json_real(bound)
                                     : json_integer((json_int_t)CLAMP(bound, -0x1p62, 0x1p62));
}

static json_t *describe_choices(const char *choices)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    json_t *list = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(list, json_string(*name));
    return list;
}

static json_t *describe_value(const param_t *param)
{
    const char *type = type_names[param->kind];
    bool is_list = g_str_equal(type, "array");
    json_t *schema = json_pack("{s:s, s:s*}", "type", type, "description", param->help);
    /* Where a value may be left out, null means the same. */
    if (!param->required && !param->choices)
        json_object_set_new(schema, "type", json_pack("[s, s]", type, "null"));
    if (param->kind == PARAM_STRINGS)
        json_object_set_new(schema, "items", json_pack("{s:s}", "type", "string"));
    if (param->choices)
        json_object_set_new(schema, "enum", describe_choices(param->choices));
    if (param->min < param->max) {
        json_object_set_new(schema, is_list ? "minItems" : "minimum",
                            describe_bound(param, param->min));
        json_object_set_new(schema, is_list ? "maxItems" : "maximum",
                            describe_bound(param, param->max));
    }
    json_auto_t *defaults = json_object();
    if (param->fallback && params_add_text(defaults, param, param->fallback, "", &(err_t){0}) == 0)
        json_object_set(schema, "default", json_object_get(defaults, param->name));
    return schema;
}

static json_t *describe_object(const param_t *const *tables)
{
    json_t *properties = json_object(), *required = json_array();
    for (; *tables; tables++)
        for (const param_t *param = *tables; param->name; param++) {
            json_object_set_new(properties, param->name, describe_value(param));
            if (param->required)
                json_array_append_new(required, json_string(param->name));
        }
    return json_pack("{s:s, s:o, s:o}", "type", "object", "properties", properties, "required",
                     required);
}

static json_t *describe_query(const param_t *const *tables)
{
    json_t *list = json_array();
    for (; *tables; tables++)
        for (const param_t *param = *tables; param->name; param++) {
            json_t *entry = json_pack("{s:s, s:s, s:b}", "name", param->name, "in", "query",
                                      "required", param->required);
            if (param->kind == PARAM_ARRAY || param->kind == PARAM_OBJECT)
                json_object_set_new(
                    entry, "content",
                    json_pack("{s:{s:o}}", "application/json", "schema", describe_value(param)));
            else
                json_object_set_new(entry, "schema", describe_value(param));
            json_array_append_new(list, entry);
        }
    return list;
}

static json_t *json_content(json_t *schema)
{
    return json_pack("{s:{s:o}}", "application/json", "schema", schema);
}

static json_t *file_content(void)
{
    return json_pack("{s:{}}", "*/*");
}

static json_t *result_content(const operation_t *operation)
{
    return json_content(describe_object((const param_t *[]){operation->result, NULL}));
}

static json_t *describe_roles(unsigned roles)
{
    json_t *names = json_array();
    for (role_t role = ROLE_ADMIN; role <= ROLE_WORKER; role <<= 1)
        if (role & (roles | ROLE_ADMIN))
            json_array_append_new(names, json_string(role_name(role)));
    return names;
}

/* Takes the references to the three, of which `body` may be NULL. */
static json_t *describe_method(const operation_t *operation, const char *id_prefix,
                               json_t *parameters, json_t *body, json_t *reply)
{
    json_t *responses =
        json_pack("{s:{s:s, s:o}, s:{s:s}}", "200", "description", "Done", "content", reply,
                  "default", "$ref", "#/components/responses/failure");
    return json_pack("{s:s+, s:s, s:o, s:o, s:o*, s:o}", "operationId", id_prefix, operation->name,
                     "summary", operation->summary, "x-roles", describe_roles(operation->roles),
                     "parameters", parameters, "requestBody",
                     body ? json_pack("{s:o}", "content", body) : NULL, "responses", responses);
}

static json_t *describe_operation(const operation_t *operation)
{
    json_t *body = describe_object(operation->params);
    json_object_set_new(body, "additionalProperties", json_false());
    json_t *headers = operation->read_only
                          ? json_array()
                          : json_pack("[{s:s}]", "$ref", "#/components/parameters/idempotency_key");
    json_t *methods = json_pack(
        "{s:o}", "post",
        describe_method(operation, "", headers, json_content(body), result_content(operation)));
    if (operation->read_only)
        json_object_set_new(methods, "get",
                            describe_method(operation, "get_", describe_query(operation->params),
                                            NULL, result_content(operation)));
    return methods;
}

static json_t *describe_file_route(const file_route_t *route, const operation_list_t *table)
{
    const operation_t *about = &route->about;
    json_t *query = describe_query(about->params);
    if (about->read_only)
        return json_pack("{s:o}", "get",
                         describe_method(about, "download_", query, NULL, file_content()));
    static const param_t notes[] = {
        {"notes", PARAM_STRINGS, .help = "What was skipped, and the like"},
        {0},
    };
    const param_t *result[] = {operation_table_find(table, route->result_of)->result, notes, NULL};
    return json_pack("{s:o}", "post",
                     describe_method(about, "upload_", query, file_content(),
                                     json_content(describe_object(result))));
}

static void add_path(json_t *paths, const char *prefix, const char *name, json_t *methods)
{
    g_autofree char *path = g_strconcat(prefix, name, NULL);
    json_object_set_new(paths, path, methods);
}

ASSET(openapi_frame, "sampler/doors/http/openapi.json");

json_t *openapi_document(const operation_list_t *table)
{
    json_t *document = json_loads(openapi_frame, 0, NULL);
    json_t *paths = json_object_get(document, "paths");
    json_object_set_new(json_object_get(document, "info"), "version", json_string(CARTAL_VERSION));
    for (const operation_list_t *list = table; *list; list++)
        for (const operation_t *const *operation = *list; *operation; operation++)
            if (!(*operation)->binary)
                add_path(paths, "/v1/", (*operation)->name, describe_operation(*operation));
    for (const file_route_t *route = file_routes; route->about.name; route++)
        add_path(paths, "/v1/files/", route->about.name, describe_file_route(route, table));
    return document;
}
