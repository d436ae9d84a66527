typedef struct { global const int* rows[2]; global int* outs[2]; int weights[2]; } Table;
typedef struct { Table table; constant void* bytes; struct { bool flip; }; } Job;
typedef struct { int values[200]; } Wide;

kernel void untyped(global const void* from, global void* to, local void* scratch) {
    // NVIDIA aligns a `local` argument only as its type asks, so this one is used as bytes.
    vstore4(vload4(0, (global const uchar*)from), 0, (local uchar*)scratch);
    vstore4(vload4(0, (local uchar*)scratch), 0, (global uchar*)to);
}

kernel void sum_rows(global const int (*rows)[3], constant int bias[], global int sums[]) {
    size_t i = get_global_id(0);
    sums[i] = rows[i][0] + rows[i][1] + rows[i][2] + bias[0];
}

kernel void pick(Wide wide, global int* out) { out[0] = wide.values[199]; }

kernel void run(Job job) {
    for (int i = 0; i < 2; i++)
        job.table.outs[job.flip ? 1 - i : i][0] =
            job.table.rows[i][0] * job.table.weights[i] + ((constant uchar*)job.bytes)[i];
}

kernel void first(global const Table* table) { table->outs[0][0] = table->rows[0][0]; }

typedef struct { local int* tile; int n; } Scratch;
kernel void stage(Scratch scratch, global int* out) {
    scratch.tile[1] = scratch.n;
    out[0] = scratch.tile[1];
}

kernel void nothing(void) {}

// Valid, but nothing on the host can make these arguments. They must not affect the other kernels.
typedef struct { size_t n; } Unsized;
kernel void unsized(global Unsized* sizes) {}
kernel void unbindable(read_only image1d_buffer_t image) {}
