#include "sampler/console/connection.h"

#include "sampler/console/credentials.h"
#include "sampler/console/home.h"

const param_t connection_params[] = {
    {"home", PARAM_STRING, "DIR", HOME_HELP, .env = "CARTAL_HOME"},
    {"server", PARAM_STRING, "ENDPOINT", "Use this server, such as tcp://host:7733",
     .env = "CARTAL_SERVER"},
    CREDENTIAL_PARAMS,
    {0},
};

client_t *connection_open(const args_t *args, err_t *err)
{
    client_options_t options = {.endpoint = params_string(args->options, "server"),
                                .token = params_string(args->options, "token")};
    if (options.endpoint)
        return credentials_read(args->options, &options, err) < 0 ? NULL
                                                                  : client_new(&options, err);

    g_autofree char *home = home_path(params_string(args->options, "home"));
    if (home_server(home) == 0) {
        err_set(err, ERR_UNAVAILABLE,
                "no stack is running in %s; start one with `cartal up`, or name a --server", home);
        return NULL;
    }
    g_autofree char *endpoint = home_endpoint(home);
    options.endpoint = endpoint;
    return client_new(&options, err);
}

static message_t *request(void *client, const char *op, json_t *params, GPtrArray *frames,
                          err_t *err)
{
    return client_request(client, op, params, frames, NULL, err);
}

remote_t connection_remote(client_t *client)
{
    return (remote_t){request, client};
}

json_t *connection_call(const args_t *args, const char *op, json_t *params, err_t *err)
{
    json_auto_t *owned = params;
    OWNED(client) *client = connection_open(args, err);
    return client ? client_call(client, op, json_incref(owned), err) : NULL;
}

json_t *connection_project_params(const args_t *args, const param_t *table)
{
    json_t *params = table ? params_pick(table, args->options) : json_object();
    g_autofree char *project = g_utf8_make_valid(args->operands[0], -1);
    json_object_set_new(params, "project", json_string(project));
    return params;
}
