constant sampler_t EXACT = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define X ((int)get_global_id(0))
#define XY ((int2)(X, get_global_id(1)))
#define XYZ ((int4)(XY, get_global_id(2), 0))
#define INDEX (X + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2)))

// Each adds a pixel's coordinates to it, so a test can tell that host and device agree on them.
kernel void line(read_only image1d_t from, write_only image1d_t to) {
    write_imagei(to, X, read_imagei(from, EXACT, X) + (int4)(X, 0, 0, 0));
}

kernel void lines(read_only image1d_array_t from, write_only image1d_array_t to) {
    write_imagei(to, XY, read_imagei(from, EXACT, XY) + XYZ);
}

kernel void plane(image2d_t from, write_only image2d_t to) {
    write_imagei(to, XY, read_imagei(from, EXACT, XY) + XYZ);
}

kernel void planes(read_only image2d_array_t from, write_only image2d_array_t to) {
    write_imagei(to, XYZ, read_imagei(from, EXACT, XYZ) + XYZ);
}

// Writing a 3D image needs an extension.
kernel void volume(read_only image3d_t from, global int4* to) {
    to[INDEX] = read_imagei(from, EXACT, XYZ) + XYZ;
}

kernel void as_floats(read_only image2d_t image, global float4* out) {
    out[get_global_id(0)] = read_imagef(image, EXACT, XY);
}

kernel void as_unsigned(read_only image2d_t image, global uint4* out) {
    out[get_global_id(0)] = read_imageui(image, EXACT, XY);
}

kernel void paint(write_only image2d_t image, float4 colour) { write_imagef(image, XY, colour); }
