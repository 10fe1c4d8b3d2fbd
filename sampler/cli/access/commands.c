/* cartal token ..., cartal keygen */
#include "sampler/console/connection.h"
#include "sampler/console/table.h"
#include "sampler/console/terminal.h"
#include "sampler/service/access/curve.h"
#include "sampler/service/access/tokens.h"

/* For people, the one value goes to stdout alone, so that $(...) can take it. */
static void print_value(const args_t *args, const json_t *record, const char *key)
{
    if (args->json)
        table_print_record(true, record);
    else
        puts(params_string(record, key));
}

static int run_create(const args_t *args, err_t *err)
{
    json_auto_t *token =
        connection_call(args, "token_create", params_pick(token_params, args->options), err);
    if (!token)
        return -1;
    print_value(args, token, "token");
    terminal_note("the token is shown only this once; its id is %s", params_string(token, "id"));
    if (params_string(token, "expires"))
        terminal_note("it expires at %s", params_string(token, "expires"));
    return 0;
}

static int run_list(const args_t *args, err_t *err)
{
    json_auto_t *result =
        connection_call(args, "token_list", params_pick(token_scope_param, args->options), err);
    if (!result)
        return -1;
    table_print(args->json, "id role project annotator created expires note",
                json_object_get(result, "tokens"));
    return 0;
}

static int run_revoke(const args_t *args, err_t *err)
{
    json_auto_t *result =
        connection_call(args, "token_revoke", json_pack("{s:s}", "id", args->operands[0]), err);
    if (!result)
        return -1;
    if (args->json)
        table_print_record(true, result);
    terminal_note("revoked %s", params_string(result, "id"));
    return 0;
}

static int run_keygen(const args_t *args, err_t *err)
{
    const char *path = args->operands[0];
    g_autofree char *public = curve_generate(path, err);
    if (!public)
        return -1;
    json_auto_t *result = json_pack("{s:s}", "public_key", public);
    print_value(args, result, "public_key");
    terminal_note("the secret key is in %s, and the public key in %s.pub", path, path);
    return 0;
}

static const command_t token_create = {
    .name = "token create",
    .summary = "Make a token for an admin, an annotator or a worker",
    .details = "An annotator's token needs --project and --annotator. The others may be limited to "
               "one project. Only the token's hash is stored.",
    .example = "cartal token create --role annotator --project reviews --annotator ana",
    .options = {token_params, connection_params},
    .run = run_create,
};

static const command_t token_list = {
    .name = "token list",
    .summary = "List the tokens, without their secrets",
    .example = "cartal token list --project reviews",
    .options = {token_scope_param, connection_params},
    .run = run_list,
};

static const command_t token_revoke = {
    .name = "token revoke",
    .operands = "ID",
    .summary = "End a token at once, on every server",
    .example = "cartal token revoke 3f9a1c07be52",
    .options = {connection_params},
    .run = run_revoke,
};

static const command_t keygen = {
    .name = "keygen",
    .operands = "FILE",
    .summary = "Make a CURVE key pair, for ZeroMQ between machines",
    .details =
        "Writes the secret key to FILE and the public key to FILE.pub, and prints the public "
        "key as a line for the server's --curve-allow file.",
    .example = "cartal keygen worker.key >> allowed.txt",
    .run = run_keygen,
};

const command_group_t access_commands = {
    "Access",
    (const command_t *const[]){&token_create, &token_list, &token_revoke, &keygen, NULL},
};
