/* libcartal's client. */
#include "proto/client.h"

#include "sampler/library/boundary.h"

static const param_t client_options[] = {
    {"token", PARAM_STRING},
    {"server_key", PARAM_STRING},
    {"secret_key", PARAM_STRING},
    {"timeout", PARAM_REAL, .max = 1e6},
    {0},
};

cartal_client_t *cartal_client_new(const char *endpoint, const char *options, cartal_error_t *error)
{
    err_t err = {0};
    json_auto_t *values = boundary_parse(options, client_options, &err);
    client_options_t chosen = {
        .endpoint = endpoint,
        .token = params_string(values, "token"),
        .server_key = params_string(values, "server_key"),
        .secret_key = params_string(values, "secret_key"),
        .timeout = params_real(values, "timeout"),
    };
    return boundary_return(values ? client_new(&chosen, &err) : NULL, &err, error);
}

void cartal_client_free(cartal_client_t *client)
{
    client_t *inner = (client_t *)client;
    client_destroy(&inner);
}

char *cartal_client_call(cartal_client_t *client, const char *operation, const char *params,
                         cartal_error_t *error)
{
    err_t err = {0};
    json_t *values = boundary_parse(params, NULL, &err);
    json_auto_t *result = values ? client_call((client_t *)client, operation, values, &err) : NULL;
    return boundary_return(result ? json_dumps(result, JSON_ENCODE_ANY) : NULL, &err, error);
}
