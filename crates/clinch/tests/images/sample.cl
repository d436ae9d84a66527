// In a file of its own: rusticl 22.3 aborts on a program that has both a sampler parameter and a
// constant sampler.
kernel void sample(read_only image2d_t image, sampler_t sampler, global float* points) {
    size_t i = get_global_id(0);
    points[i] = read_imagef(image, sampler, (float2)(points[i], 0.5f)).x;
}
