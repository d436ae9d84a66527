// One kernel for a scalar type: it reads each width by value, and writes it to the second element
// of a buffer, which the host finds only if both agree on the element's size.
#define COPY(T)                                                                              \
    kernel void copy_##T(T v1, T##2 v2, T##3 v3, T##4 v4, T##8 v8, T##16 v16, global T* o1,  \
                         global T##2* o2, global T##3* o3, global T##4* o4, global T##8* o8, \
                         global T##16* o16) {                                                \
        o1[1] = v1;                                                                          \
        o2[1] = v2.yx;                                                                       \
        o3[1] = v3.zyx;                                                                      \
        o4[1] = v4.wzyx;                                                                     \
        o8[1] = v8.s76543210;                                                                \
        o16[1] = v16.sfedcba9876543210;                                                      \
    }
