#include "sampler/doors/zeromq/network_door.h"

#include "sampler/doors/zeromq/door.h"
#include "sampler/service/access/address.h"
#include "sampler/service/access/curve.h"

#include <errno.h>
#include <zmq.h>

struct network_door {
    void *zmq_context; /* its own, because a context has one ZAP handler for all its sockets */
    door_t *door;
    curve_gate_t *gate;
};

const param_t network_door_params[] = {
    {"bind", PARAM_STRING, "ENDPOINT",
     "Also serve ZeroMQ there, such as tcp://127.0.0.1:7733. Beyond loopback it needs CURVE"},
    {"curve_key", PARAM_STRING, "FILE", "The server's secret key, from `cartal keygen`"},
    {"curve_allow", PARAM_STRING, "FILE", "The public keys that may connect, one a line"},
    {0},
};

int network_door_check_options(const json_t *options, err_t *err)
{
    const char *endpoint = params_string(options, "bind");
    bool curve = params_string(options, "curve_key");
    if (curve != (params_string(options, "curve_allow") != NULL))
        return err_set(err, ERR_USAGE, "--curve-key and --curve-allow go together");
    if (!endpoint)
        return curve ? err_set(err, ERR_USAGE, "--curve-key needs --bind") : 0;
    if (!strstr(endpoint, "://"))
        return err_set(err, ERR_USAGE, "--bind must be like tcp://127.0.0.1:7733 or ipc://PATH");
    if (!curve && !endpoint_is_local(endpoint))
        return err_set(err, ERR_USAGE,
                       "other machines can reach %s, so it needs --curve-key and --curve-allow; "
                       "`cartal keygen` makes the keys",
                       endpoint);
    return 0;
}

static strangers_t fate_of_strangers(const json_t *options, bool needs_token)
{
    if (params_string(options, "curve_key"))
        return STRANGERS_REFUSED;
    if (!needs_token)
        return STRANGERS_RULE;
    /* Its permissions guard a socket's file, which is how containers share one with workers. */
    bool is_file = g_regex_match_simple("^ipc://[^@]", params_string(options, "bind"), 0, 0);
    return is_file ? STRANGERS_WORK : STRANGERS_REFUSED;
}

network_door_t *network_door_new(service_t *service, const json_t *options, bool needs_token,
                                 err_t *err)
{
    if (network_door_check_options(options, err) < 0)
        return NULL;
    OWNED(network_door) *self = g_new0(network_door_t, 1);
    self->zmq_context = zmq_ctx_new();
    self->door = door_new(service, self->zmq_context);
    door_treat_strangers(self->door, fate_of_strangers(options, needs_token));
    const char *key_file = params_string(options, "curve_key");
    if (key_file) {
        self->gate = curve_gate_new(self->zmq_context, door_socket(self->door), key_file,
                                    params_string(options, "curve_allow"), err);
        if (!self->gate)
            return NULL;
    }
    return door_bind(self->door, params_string(options, "bind"), err) < 0 ? NULL
                                                                          : g_steal_pointer(&self);
}

void network_door_destroy(network_door_t **self_p)
{
    g_autofree network_door_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    door_destroy(&self->door);
    curve_gate_destroy(&self->gate);
    while (zmq_ctx_term(self->zmq_context) < 0 && errno == EINTR)
        continue;
}
