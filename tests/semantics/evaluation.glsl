// "Order of evaluation". `trail` spells the order in which `note` was called.
#version 460

int trail = 0;

int note(int digit) {
    trail = 10 * trail + digit;
    return digit;
}

int digits(int a, int b, int c) { return 100 * a + 10 * b + c; }

struct Pair { int first, second; };

void test_operands() {
    assert_eq(note(1) + note(2) * note(3), 7);
    assert_eq(trail, 123);
    int n = 1;
    assert_eq(n + (n = 5), 6);
    assert_eq(n++ * n, 30);
}

void test_arguments() {
    int n = 1;
    assert_eq(digits(n, ++n, n++), 122);
    assert_eq(clamp(note(1), note(2), note(3)), 2);
    assert_eq(trail, 123);
}

void test_constructors() {
    int n = 1;
    assert_eq(ivec3(n, ++n, ++n), ivec3(1, 2, 3));
    assert_eq(Pair(n, ++n), Pair(3, 4));
    assert_eq(int[](n, ++n), int[](4, 5));
    int listed[2] = {n, ++n};
    assert_eq(listed, int[](5, 6));
}

void test_assignment() {
    ivec3 grid[2] = {ivec3(0), ivec3(0)};
    grid[note(1)][note(2)] = note(3);
    assert_eq(trail, 123);
    int n = 0;
    grid[0][n] = ++n;
    assert_eq(grid, ivec3[](ivec3(1, 0, 0), ivec3(0, 0, 3)));
}

void test_compound_assignment() {
    int array[2] = {10, 20}, n = 0;
    array[n] += ++n;
    assert_eq(array, int[](11, 20));
    n += (n = 5);
    assert_eq(n, 10);
    array[1] *= array[1]++;
    assert_eq(array[1], 21 * 20);
}

void test_index_before_element() {
    int array[2] = {10, 20};
    assert_eq(array[array[1] = 1], 1);
    ivec2 vector = ivec2(10, 20);
    assert_eq(vector[vector.y = 1], 1);
}

void setBoth(out int first, inout int second) {
    second = 2;
    first = 1;
    trail = 0;
}

void test_out_indices_are_evaluated_once_before_the_call() {
    int array[3] = {7, 8, 9};
    setBoth(array[++trail], array[++trail]);
    assert_eq(array, int[](7, 1, 2));
    assert_eq(trail, 0);
    trail = 1;
    setBoth(array[trail], array[trail + 1]);
    assert_eq(array, int[](7, 1, 2));
}

void test_write_back_is_from_left_to_right() {
    int n = 0;
    setBoth(n, n);
    assert_eq(n, 2);
    uint word;
    umulExtended(0x30000u, 0x10001u, word, word);
    assert_eq(word, 0x30000u);
}
