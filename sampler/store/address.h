/* Where Redis is: the parts of a store_options_t's URL. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    char *user, *password; /* either may be NULL */
} login_t;

typedef struct {
    char *path;   /* of a Unix socket, or NULL */
    char **hosts; /* or HOST[:PORT]: of the server, or of each sentinel */
    char *master; /* its name with the sentinels; NULL without Sentinel */
    login_t login, sentinel_login;
    int database;
} address_t;

/* Messages never repeat the URL, which may hold a password. */
address_t *address_parse(const char *url, err_t *err);
void address_destroy(address_t **self_p);
