typedef enum __attribute__((packed)) { A, B = sizeof(int3) } Kind;
#pragma pack(push, 2)
/** A point. */
typedef struct tag { Kind kind; union { float3 pos; char raw[2][B]; }; bool on; } P __attribute__((aligned(8)));
#pragma pack(pop)
_Static_assert(__builtin_offsetof(P, raw[1]) == 18, "raw");
kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void k(constant P* p, global float (*rows)[4], read_only image2d_t in, sampler_t s) {
    rows[get_global_id(0)][0] = read_imagef(in, s, (int2)(0, 1)).x;
}
