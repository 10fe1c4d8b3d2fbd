/* Every operation, with every role. */
#include "sampler/server/operations.h"
#include "tests/support/stack.h"

/* Written out, so that opening one more operation to a role is a decision made twice. */
#define FOR_ANNOTATORS                                                                            \
    " whoami strategies projects project_show next renew release label label_check skip retract " \
    "undo flag label_part label_commit "                                                          \
    "progress guidelines history bws_next bws_judge model_predict moderate "
#define FOR_WORKERS " whoami worker_poll worker_beat worker_leave worker_fetch "

static bool is_among(const char *names, const operation_t *operation)
{
    return strstr(names, test_keep(g_strconcat(" ", operation->name, " ", NULL)));
}

static client_t *client_for(const char *holder)
{
    err_t err;
    const char *token = params_string(stack_call("token_create", "{%s}", holder), "token");
    client_t *client = client_new(&(client_options_t){stack_endpoint(), token}, &err);
    ck_assert_msg(client, "%s", err.message);
    return client;
}

/* The parameter that nothing takes stops a call just after it has been let in. */
static void expect(client_t *client, const operation_t *operation, const char *project,
                   const char *annotator, bool admitted)
{
    err_t err;
    json_t *params = json_pack("{s:s*, s:s*, s:b}", "project", project, "annotator", annotator,
                               "no_such_parameter", true);
    ck_assert_ptr_null(client_call(client, operation->name, params, &err));
    ck_assert_msg(err.code == (admitted ? ERR_USAGE : ERR_DENIED), "%s on %s: %s", operation->name,
                  project ? project : "no project", err.message);
}

TEST(each_role_reaches_only_its_own_operations_and_project)
{
    stack_start("--workers 0");
    OWNED(client) *admin = client_for("'role': 'admin'");
    OWNED(client) *owner = client_for("'role': 'admin', 'project': 'mine'");
    OWNED(client) *ana = client_for("'role': 'annotator', 'project': 'mine', 'annotator': 'ana'");
    OWNED(client) *worker = client_for("'role': 'worker'");
    OWNED(client) *my_worker = client_for("'role': 'worker', 'project': 'mine'");
    for (const operation_t *const *const *list = operation_lists; *list; list++)
        for (const operation_t *const *each = *list; *each; each++) {
            const operation_t *operation = *each;
            bool annotates = is_among(FOR_ANNOTATORS, operation);
            bool has_project = params_find(operation->params, "project");
            expect(admin, operation, "theirs", NULL, true);
            expect(owner, operation, "mine", NULL, has_project || annotates);
            expect(owner, operation, "theirs", NULL, false);
            expect(ana, operation, "mine", NULL, annotates);
            expect(ana, operation, NULL, "ana", annotates);
            expect(ana, operation, "theirs", NULL, false);
            if (params_find(operation->params, "annotator"))
                expect(ana, operation, "mine", "bo", false);
            expect(worker, operation, "mine", NULL, is_among(FOR_WORKERS, operation));
            expect(my_worker, operation, "mine", NULL, is_among(FOR_WORKERS, operation));
            expect(my_worker, operation, "theirs", NULL, false);
        }
}
