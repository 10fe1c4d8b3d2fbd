#include "sampler/console/credentials.h"

#include "sampler/service/access/curve.h"

static const char *keep(json_t *values, const char *name, const char *key)
{
    json_object_set_new(values, name, json_string(key));
    return params_string(values, name);
}

int credentials_read(json_t *values, client_options_t *options, err_t *err)
{
    const char *server_file = params_string(values, "server_key");
    const char *own_file = params_string(values, "curve_key");
    options->token = params_string(values, "token");
    if (!server_file && !own_file)
        return 0;
    if (!server_file || !own_file)
        return err_set(err, ERR_USAGE, "--server-key and --curve-key go together");
    g_autofree char *server_key = curve_read_public(server_file, err);
    g_autofree char *secret_key = server_key ? curve_read_secret(own_file, err) : NULL;
    if (!secret_key)
        return -1;
    options->server_key = keep(values, "server_key_z85", server_key);
    options->secret_key = keep(values, "curve_key_z85", secret_key);
    return 0;
}
