/* What the service reads: messages, stored shards, backups and its settings. */
#include "sampler/doors/label_studio/config.h"
#include "sampler/server/operations.h"
#include "sampler/service/operation.h"
#include "sampler/store/address.h"
#include "sampler/store/shard.h"
#include "sampler/transfer/transfer.h"
#include "tests/fuzz/fuzz.h"

#include <zlib.h>
#include <zmq.h>

static message_t *sent_and_received(GPtrArray *frames, err_t *err)
{
    static void *sender, *receiver;
    if (!sender) {
        void *context = zmq_ctx_new();
        zmq_bind(receiver = zmq_socket(context, ZMQ_PAIR), "inproc://fuzz");
        zmq_connect(sender = zmq_socket(context, ZMQ_PAIR), "inproc://fuzz");
    }
    for (size_t i = 0; i < frames->len; i++) {
        size_t size;
        const void *bytes = g_bytes_get_data(frames->pdata[i], &size);
        zmq_send(sender, bytes, size, i + 1 < frames->len ? ZMQ_SNDMORE : 0);
    }
    message_t *message = NULL;
    while (message_receive(receiver, NULL, &message, err) == 0)
        continue;
    return message;
}

static void add_a_request_for_each_operation(void)
{
    static const char *const values[] = {
        [PARAM_FLAG] = "true",    [PARAM_INT] = "1",           [PARAM_REAL] = "0.5",
        [PARAM_STRING] = "\"a\"", [PARAM_STRINGS] = "[\"a\"]", [PARAM_ARRAY] = "[{}]",
        [PARAM_OBJECT] = "{}",
    };
    for (const operation_t *const *const *list = operation_lists; *list; list++)
        for (const operation_t *const *operation = *list; *operation; operation++) {
            GString *seed = g_string_new("");
            g_string_printf(seed,
                            "{\"v\":1,\"id\":\"7\",\"op\":\"%s\",\"params\":{\"project\":\"p\"",
                            (*operation)->name);
            for (const param_t *const *table = (*operation)->params; *table; table++)
                for (const param_t *param = *table; param->name; param++)
                    g_string_append_printf(seed, ",\"%s\":%s", param->name, values[param->kind]);
            fuzz_add_seed(g_string_free_to_bytes(g_string_append(seed, "}}")));
        }
}

FUZZ_TARGET(wire, add_a_request_for_each_operation)
{
    g_autoptr(GPtrArray) frames = fuzz_split(input, 1);
    err_t err = {0};
    OWNED(message) *message = sent_and_received(frames, &err);
    request_head_t head = {0};
    if (message && message_parse_request(message, &head, &err) == 0) {
        const operation_t *operation = operation_find(head.op);
        if (!operation || (params_check(operation->params, head.params, &err) == 0 &&
                           operation_check_names(head.params, &err) == 0))
            return;
    }
    if (message && json_object_get(message->head, "error"))
        message_error_parse(json_object_get(message->head, "error"), &err);
    fuzz_check_refusal(&err);
    OWNED(message) *answer = message_failure(head.id, &err);
    g_assert(answer->head);
}

static void add_a_shard(void)
{
    OWNED(strings) *column = strings_of((const char *[]){"a", "{}", NULL});
    GByteArray *seed = g_bytes_unref_to_array(shard_pack(column, column, column));
    for (int part = 0; part < 2; part++) {
        pack_array(seed, FUZZ_SEPARATOR, strlen(FUZZ_SEPARATOR), 1);
        pack_u64(seed, 0);
    }
    fuzz_add_seed(g_byte_array_free_to_bytes(seed));
}

FUZZ_TARGET(shard, add_a_shard)
{
    g_autoptr(GPtrArray) parts = fuzz_split(input, 3);
    err_t err = {0};
    OWNED(shard) *shard = shard_unpack(parts->pdata[0], parts->pdata[1], parts->pdata[2], &err);
    if (!shard) {
        fuzz_check_refusal(&err);
        return;
    }
    g_assert(shard->ids->n == shard->n && shard->texts->n == shard->n);
    g_free(g_memdup2(shard->vectors, shard->n * shard->dimension * sizeof(float)));
}

static message_t *accept_all(void *context G_GNUC_UNUSED, const char *op G_GNUC_UNUSED,
                             json_t *params, GPtrArray *frames G_GNUC_UNUSED,
                             err_t *err G_GNUC_UNUSED)
{
    g_assert(json_object_get(params, "project"));
    return message_reply("1", params, NULL);
}

/* The file's frame. The pieces inside it are read by Redis, whose code is not instrumented. */
FUZZ_TARGET(backup, NULL)
{
    remove(fuzz_path("backup"));
    gzFile file = gzopen(fuzz_path("backup"), "wb0");
    gzfwrite(g_bytes_get_data(input, NULL), 1, g_bytes_get_size(input), file);
    gzclose(file);
    OWNED(strings) *notes = strings_new();
    transfer_t transfer = {&(remote_t){accept_all}, .notes = notes};
    err_t err = {0};
    json_auto_t *result = transfer_restore(&transfer, fuzz_path("backup"), &err);
    if (!result)
        fuzz_check_refusal(&err);
}

/* Redis URLs, and Label Studio's labeling configurations. */
FUZZ_TARGET(settings, NULL)
{
    g_autofree char *text = fuzz_string(input);
    err_t address_err = {0}, config_err = {0};
    OWNED(address) *address = address_parse(text, &address_err);
    if (!address)
        fuzz_check_refusal(&address_err);
    OWNED(ls_config) *config = ls_config_parse(text, &config_err);
    if (!config)
        fuzz_check_refusal(&config_err);
}
