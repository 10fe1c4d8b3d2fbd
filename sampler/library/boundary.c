#include "sampler/library/boundary.h"

const char *cartal_version(void)
{
    return CARTAL_VERSION;
}

json_t *boundary_parse(const char *text, const param_t *table, err_t *err)
{
    json_error_t fault;
    json_auto_t *values = json_loads(text ? text : "{}", JSON_REJECT_DUPLICATES, &fault);
    if (!json_is_object(values)) {
        err_set(err, ERR_USAGE, "expected a JSON object: %s", values ? "not an array" : fault.text);
        return NULL;
    }
    if (table && params_check((const param_t *[]){table, NULL}, values, err) < 0)
        return NULL;
    return json_incref(values);
}

void *boundary_return(void *result, const err_t *err, cartal_error_t *error)
{
    if (!result && error) {
        g_strlcpy(error->code, err_code_name(err->code), sizeof error->code);
        g_strlcpy(error->message, err->message, sizeof error->message);
    }
    return result;
}
