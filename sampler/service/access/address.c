#include "sampler/service/access/address.h"

#include <gio/gio.h>

bool address_is_loopback(const char *host_and_port)
{
    g_autoptr(GSocketConnectable) parsed = g_network_address_parse(host_and_port, 0, NULL);
    if (!parsed)
        return false;
    const char *host = g_network_address_get_hostname(G_NETWORK_ADDRESS(parsed));
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    return address ? g_inet_address_get_is_loopback(address)
                   : g_ascii_strcasecmp(host, "localhost") == 0;
}

bool endpoint_is_local(const char *endpoint)
{
    if (!g_str_has_prefix(endpoint, "tcp://"))
        return g_str_has_prefix(endpoint, "ipc://") || g_str_has_prefix(endpoint, "inproc://");
    g_autofree char *address = g_strdup(endpoint + strlen("tcp://"));
    if (g_str_has_suffix(address, ":*"))
        address[strlen(address) - 2] = '\0';
    return address_is_loopback(address);
}
