// Twelve kinds of kernel, written as people write them. The first seven index by ids and counters
// alone; the last five take indices from their data.

kernel void saxpy(global const float* x, global float* y, float a, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}

kernel void stencil(global const float* in, global float* out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int at = y * width + x;
    out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]) - in[at];
}

constant float WEIGHTS[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

kernel void blur(global const float* in, global float* out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++) {
        global const float* row = in + clamp(y + dy, 0, height - 1) * width;
        for (int dx = -2; dx <= 2; dx++)
            sum += WEIGHTS[dy + 2] * WEIGHTS[dx + 2] * row[clamp(x + dx, 0, width - 1)];
    }
    out[y * width + x] = sum;
}

kernel void product_naive(global const float* a, global const float* b, global float* c, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

#define TILE 16

// Groups of TILE by TILE; `n` is a multiple of TILE.
kernel void product_tiled(global const float* a, global const float* b, global float* c, int n) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

#define BLOCK 4
#define SPAN (TILE * BLOCK)

// Groups of TILE by TILE, and a work-item for each BLOCK by BLOCK results; `n` is a multiple of SPAN.
kernel void product_blocked(global const float* a, global const float* b, global float* c, int n) {
    local float left[TILE][SPAN + 1], right[TILE][SPAN];
    int x = get_local_id(0), y = get_local_id(1);
    int first_column = get_group_id(0) * SPAN, first_row = get_group_id(1) * SPAN;
    float sums[BLOCK][BLOCK] = {{0}};
    for (int tile = 0; tile < n / TILE; tile++) {
        for (int i = 0; i < BLOCK; i++) {
            left[x][y + i * TILE] = a[(first_row + y + i * TILE) * n + tile * TILE + x];
            right[y][x + i * TILE] = b[(tile * TILE + y) * n + first_column + x + i * TILE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            float across[BLOCK];
            for (int j = 0; j < BLOCK; j++) across[j] = right[k][x + j * TILE];
            for (int i = 0; i < BLOCK; i++) {
                float down = left[k][y + i * TILE];
                for (int j = 0; j < BLOCK; j++) sums[i][j] += down * across[j];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < BLOCK; i++)
        for (int j = 0; j < BLOCK; j++)
            c[(first_row + y + i * TILE) * n + first_column + x + j * TILE] = sums[i][j];
}

// `tile` has an element for each work-item of a group; `n` is a multiple of that.
kernel void n_body(global const float4* bodies, global float4* pulls, local float4* tile, int n) {
    int i = get_global_id(0), me = get_local_id(0), size = get_local_size(0);
    float4 own = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int start = 0; start < n; start += size) {
        tile[me] = bodies[start + me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 other = tile[j];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            x += dx * pull, y += dy * pull, z += dz * pull;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    own.x = x, own.y = y, own.z = z;
    pulls[i] = own;
}

kernel void gather(global const float* table, global const int* ids, global float* out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = table[ids[i]];
}

// A matrix in compressed rows, times a vector.
kernel void sparse(global const int* starts, global const int* columns, global const float* values,
                   global const float* x, global float* y, int rows) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    int end = starts[row + 1];
    for (int k = starts[row]; k < end; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

#define BINS 256

kernel void histogram(global const uint* keys, global uint* counts, int n) {
    local uint bins[BINS];
    int me = get_local_id(0), size = get_local_size(0);
    for (int bin = me; bin < BINS; bin += size) bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[keys[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = me; bin < BINS; bin += size) atomic_add(&counts[bin], bins[bin]);
}

// Atom i's k-th neighbour is `neighbours[k * n + i]`.
kernel void lennard_jones(global const float4* atoms, global const int* counts,
                          global const int* neighbours, global float4* forces, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float4 own = atoms[i];
    float x = 0, y = 0, z = 0;
    int count = counts[i];
    for (int k = 0; k < count; k++) {
        float4 other = atoms[neighbours[k * n + i]];
        float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
        float inverse2 = 1 / (dx * dx + dy * dy + dz * dz + 0.5f);
        float inverse6 = inverse2 * inverse2 * inverse2;
        float push = 24 * inverse2 * inverse6 * (2 * inverse6 - 1);
        x += dx * push, y += dy * push, z += dz * push;
    }
    own.x = x, own.y = y, own.z = z;
    forces[i] = own;
}

// The first place in `sorted` that is not below each key.
kernel void search(global const uint* sorted, global const uint* keys, global int* places,
                   int length, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    uint key = keys[i];
    int low = 0, high = length;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    places[i] = low;
}
