#include "sampler/formats/npy.h"
#include "tests/support/run.h"

#define EMBED "cartal embed pool.csv --encoder words.txt "

static void write_inputs(void)
{
    write_file("words.txt", "good 1 0\nbad 0 -2\n");
    write_file("pool.csv", "id,text\na,good bad\nb,\nc,unheard\n");
}

TEST(each_item_with_a_text_gets_a_row)
{
    write_inputs();
    assert_contains(run_ok(EMBED "-o pool.npy").err, "no word of 1 of the 2 texts");
    err_t err = {0};
    OWNED(npy) *file = npy_read("pool.npy", &err);
    ck_assert_msg(file, "%s", err.message);
    ck_assert(file->n_rows == 2 && file->n_columns == 2);
    const float expected[] = {0.5f, -1, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_float_eq(file->values[i], expected[i]);
    run_ok(EMBED "-o - | cmp - pool.npy");
}

TEST(its_vectors_give_the_same_batch_as_the_encoder)
{
    write_file("words.txt", "good 1 0\nbad 0 -2\nfair 1 -1\nfine 2 1\n");
    write_file("seed.csv", "text,label\ngood,a\nbad,b\nfine,a\n");
    write_file("pool.txt", "good fine\nfair\nbad fair\ngood bad\n");
    run_ok("cartal embed seed.csv --encoder words.txt -o seed.npy");
    run_ok("cartal embed pool.txt --encoder words.txt -o pool.npy");
    const char *sample = "cartal sample --labeled seed.csv --pool pool.txt --json";
    ck_assert_str_eq(
        run_ok("%s --vectors seed.npy --vectors pool.npy --features vectors", sample).out,
        run_ok("%s --encoder words.txt --features vectors", sample).out);
    assert_contains(run("%s --vectors pool.npy", sample).err, "4 rows for 7 items");
}

TEST(a_mistyped_folder_is_refused_before_the_encoder_is_opened)
{
    write_inputs();
    run_t result = run("cartal embed pool.csv --encoder absent.txt -o absent/pool.npy");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "absent/pool.npy");
}
