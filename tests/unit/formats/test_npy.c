/* The sample files were saved by NumPy, and all hold the same array. */
#include "sampler/formats/file.h"
#include "sampler/formats/npy.h"
#include "tests/support/test.h"

#include <math.h>

static const float values[] = {1, -2, 0.5F, 0, 0.25F, 1024};

static const char *sample(const char *name)
{
    return source_path(test_keep(g_strconcat("tests/fuzz/seeds/npy/", name, NULL)));
}

TEST(every_float_type_order_and_version_is_read)
{
    static const char *const names[] = {"f4.npy", "f2-version2.npy", "f8-fortran.npy"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        err_t err;
        OWNED(npy) *array = npy_read(sample(names[i]), &err);
        ck_assert_msg(array, "%s", err.message);
        ck_assert(array->n_rows == 2 && array->n_columns == 3);
        ck_assert_mem_eq(array->values, values, sizeof values);
    }
}

TEST(what_is_written_is_what_numpy_writes)
{
    err_t err;
    ck_assert_int_eq(npy_write("a.npy", values, 2, 3, &err), 0);
    g_autoptr(GBytes) ours = file_read("a.npy", 1000, &err);
    g_autoptr(GBytes) theirs = file_read(sample("f4.npy"), 1000, &err);
    ck_assert(g_bytes_equal(ours, theirs));
}

static const char *refusal(const char *type, const char *shape, const float *data, size_t n)
{
    g_autoptr(GString) file = g_string_new("");
    g_string_printf(file,
                    "\x93NUMPY\1.d.{'shape': %-26s, 'fortran_order': False, 'descr': %-27s}\n",
                    shape, type);
    file->str[7] = file->str[9] = 0;
    g_string_append_len(file, (const char *)data, (gssize)(n * sizeof *data));
    g_autoptr(GBytes) content = g_bytes_new(file->str, file->len);
    err_t err;
    OWNED(npy) *array = npy_parse("a.npy", content, &err);
    return array ? "accepted" : test_keep(g_strdup(err.message));
}

TEST(what_is_not_a_whole_finite_matrix_is_refused)
{
    assert_contains(refusal("'<f4'", "(2L, 3L)", values, 6), "accepted");
    assert_contains(refusal("'<f4'", "(2, 3)", values, 5), "cut short");
    assert_contains(refusal("'<f4'", "(1, 3)", values, 6), "more data");
    assert_contains(refusal("'<f4'", "(4294967295, 4294967295)", values, 6), "cut short");
    assert_contains(refusal("'<f4'", "(6,)", values, 6), "and is (6,)");
    assert_contains(refusal("'<f4'", "(1, 2, 3)", values, 6), "(items, dimensions)");
    assert_contains(refusal("'|O'", "(2, 3)", values, 6), "it holds |O");
    assert_contains(refusal("'<f4'", "(2, 1)", (float[]){0, NAN}, 2), "row 1 (from 0) holds NaN");
    err_t err;
    ck_assert_ptr_null(npy_read(write_file("a.npz", "PK\3\4"), &err));
    assert_contains(err.message, ".npz");
}
