/* Tells addresses that only this machine can reach from the rest. */
#pragma once

#include "cartography/base/base.h"

/* For "HOST" or "HOST:PORT": whether HOST is "localhost" or a loopback address in digits. No name
 * is looked up, since whoever owns a name can point it anywhere. */
bool address_is_loopback(const char *host_and_port);

/* For a ZeroMQ endpoint: ipc, inproc, or tcp on loopback. */
bool endpoint_is_local(const char *endpoint);
