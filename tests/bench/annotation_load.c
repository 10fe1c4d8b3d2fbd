/* annotation_load ENDPOINT PROJECT CLIENTS SECONDS PAUSE_MS
 *
 * Each client has a connection of its own, takes one item, labels it, pauses, and starts again.
 * Like redis-benchmark, it does little work itself, since it shares the cores with the service.
 * Prints the rate and the latencies as JSON. */
#include "cartography/base/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>
#include <zmq.h>

typedef struct {
    void *socket;
    int number;
    unsigned n_calls;
    int64_t sent; /* when the open request went out */
    int64_t due;  /* when the pause ends; 0 outside one */
} annotator_t;

typedef struct {
    const char *project;
    int64_t pause;
    GArray *latencies; /* microseconds */
} load_t;

static void send_request(const load_t *load, annotator_t *self, const char *op, const char *more)
{
    char head[2048];
    int size = g_snprintf(head, sizeof head,
                          "{\"v\":1,\"id\":\"1\",\"op\":\"%s\",\"key\":\"%d-%u\",\"params\":"
                          "{\"project\":\"%s\",\"annotator\":\"a%d\"%s}}",
                          op, getpid(), self->n_calls++, load->project, self->number, more);
    self->sent = g_get_monotonic_time();
    self->due = 0;
    zmq_send(self->socket, head, (size_t)size, 0);
}

static void label_item(const load_t *load, annotator_t *self, const char *items)
{
    const char *id = strstr(items, "\"id\":");
    if (!id)
        g_error("the pool has run out");
    g_autofree char *labels = g_strdup_printf(",\"labels\":[{%.*s,\"label\":\"%u\"}]",
                                              (int)strcspn(id, ",}"), id, self->n_calls / 2 % 4);
    send_request(load, self, "label", labels);
}

/* The socket's descriptor only signals changes, so this reads until nothing waits. */
static void take_replies(const load_t *load, annotator_t *self)
{
    char reply[8192];
    for (int size; (size = zmq_recv(self->socket, reply, sizeof reply - 1, ZMQ_DONTWAIT)) >= 0;) {
        reply[MIN((size_t)size, sizeof reply - 1)] = '\0';
        int64_t now = g_get_monotonic_time(), latency = now - self->sent;
        g_array_append_val(load->latencies, latency);
        const char *items = strstr(reply, "\"items\":[");
        if (items)
            label_item(load, self, items);
        else if (!strstr(reply, "\"added\":1"))
            g_error("unexpected reply: %s", reply);
        else if (load->pause)
            self->due = now + (int64_t)g_random_double_range(1, 2.0 * (double)load->pause);
        else
            send_request(load, self, "next", "");
    }
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static double quantile_ms(const GArray *sorted, double share)
{
    return (double)g_array_index(sorted, int64_t, (size_t)(share * (sorted->len - 1))) / 1000;
}

int main(int argc, char **argv)
{
    g_assert(argc == 6);
    int n = (int)strtol(argv[3], NULL, 10), poller = epoll_create1(0);
    double seconds = strtod(argv[4], NULL);
    g_autoptr(GArray) latencies = g_array_new(FALSE, FALSE, sizeof(int64_t));
    load_t load = {argv[2], 1000 * strtol(argv[5], NULL, 10), latencies};
    g_autofree annotator_t *all = g_new0(annotator_t, (size_t)n);
    void *context = zmq_ctx_new();
    int64_t start = g_get_monotonic_time();
    for (int i = 0; i < n; i++) {
        int fd = -1;
        all[i] =
            (annotator_t){zmq_socket(context, ZMQ_DEALER), i, .due = start + load.pause * i / n};
        zmq_connect(all[i].socket, argv[1]);
        zmq_getsockopt(all[i].socket, ZMQ_FD, &fd, &(size_t){sizeof fd});
        epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = &all[i]}});
    }
    for (int64_t now = start; (double)(now - start) < seconds * 1e6; now = g_get_monotonic_time()) {
        for (int i = 0; i < n; i++)
            if (all[i].due && all[i].due <= now) {
                send_request(&load, &all[i], "next", "");
                take_replies(&load, &all[i]);
            }
        struct epoll_event events[64];
        for (int i = epoll_wait(poller, events, G_N_ELEMENTS(events), 1); i-- > 0;)
            take_replies(&load, events[i].data.ptr);
    }
    g_array_sort(latencies, compare_times);
    printf("{\"rate\": %.0f, \"p50\": %.2f, \"p99\": %.2f}\n", latencies->len / seconds,
           quantile_ms(latencies, 0.5), quantile_ms(latencies, 0.99));
    return 0;
}
