/* What a command or a worker shows to a server. */
#pragma once

#include "proto/client.h"
#include "proto/params.h"

/* Entries for a table of options. */
#define CREDENTIAL_PARAMS                                                                          \
    {"token", PARAM_STRING, "TOKEN", "The token that the server asks for", .env = "CARTAL_TOKEN"}, \
        {"server_key", PARAM_STRING, "FILE", "The server's public CURVE key",                      \
         .env = "CARTAL_SERVER_KEY"},                                                              \
    {                                                                                              \
        "curve_key", PARAM_STRING, "FILE", "Your secret CURVE key", .env = "CARTAL_CURVE_KEY"      \
    }

/* Sets the token and the keys of a client's options, from checked values that then own them. */
int credentials_read(json_t *values, client_options_t *options, err_t *err);
