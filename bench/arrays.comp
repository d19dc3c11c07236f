#version 430
// bench: groups=1024
// Local arrays, with indices that differ between invocations: a histogram, a sort, a search, a stack.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { uint v[]; };

const int N = 24;
const uint WEIGHTS[8] = uint[](3u, 5u, 7u, 11u, 13u, 17u, 19u, 23u);

uint next(inout uint state) {
    state = state * 1664525u + 1013904223u;
    return (state ^ (state >> 13)) >> 20;
}

void insertionSort(inout uint keys[N]) {
    for (int i = 1; i < N; i++) {
        uint key = keys[i];
        int j = i;
        for (; j > 0 && keys[j - 1] > key; j--) keys[j] = keys[j - 1];
        keys[j] = key;
    }
}

int lowerBound(uint keys[N], uint key) {
    int low = 0, high = N;
    while (low < high) {
        int middle = (low + high) / 2;
        if (keys[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

// Walks the sorted keys as a balanced tree, and adds up those between two bounds.
uint rangeSum(uint keys[N], uint least, uint most) {
    ivec2 stack[8];
    int top = 0;
    uint sum = 0u;
    stack[top++] = ivec2(0, N);
    while (top > 0) {
        ivec2 span = stack[--top];
        int middle = (span.x + span.y) / 2;
        uint key = keys[middle];
        if (key >= least && key <= most) sum += key;
        if (key >= least && span.x < middle) stack[top++] = ivec2(span.x, middle);
        if (key <= most && middle + 1 < span.y) stack[top++] = ivec2(middle + 1, span.y);
    }
    return sum;
}

void main() {
    uint state = gl_GlobalInvocationID.x * 2654435761u;
    uint keys[N], histogram[16];
    for (int i = 0; i < 16; i++) histogram[i] = 0u;
    for (int i = 0; i < N; i++) {
        keys[i] = next(state);
        histogram[keys[i] >> 8] += WEIGHTS[keys[i] & 7u];
    }
    insertionSort(keys);
    uint result = keys[N / 2];
    for (int i = 0; i < 4; i++) {
        uint key = next(state);
        result = result * 31u + uint(lowerBound(keys, key)) + histogram[key >> 8];
    }
    uint least = next(state);
    v[gl_GlobalInvocationID.x] = result ^ rangeSum(keys, least, least + 1000u);
}
