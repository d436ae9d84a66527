/// Replaces each pixel with the mean of the square that reaches `radius` pixels around it.
kernel void blur(read_only image2d_t input, sampler_t sampler, int radius, write_only image2d_t output) {
    int2 centre = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += read_imagef(input, sampler, centre + (int2)(dx, dy));
    write_imagef(output, centre, sum / (float)((2 * radius + 1) * (2 * radius + 1)));
}
