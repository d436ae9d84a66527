// Fills an array of T from a random stream. DRAW gives the LANES values of one block as a BLOCK.

#include <clinch/random.h>

/// The output starts `skipped` values into block `first`, and reaches into `blocks` of them.
/// @clinch len(output) >= n
KERNEL draw_chunks(global T* output, ulong n, ulong blocks, ulong chunk, ulong seed, ulong stream,
                   ulong first, uint skipped) {
    RETURN_IF_SPARE;
    const ulong end = CHUNK_END(chunk, blocks);
    ulong block = CHUNK_START(chunk) + get_local_id(0);
    // A view may start at any element, so a block is stored as one only where it is aligned.
    if (skipped == 0 && (size_t)output % sizeof(BLOCK) == 0) {
        for (const ulong whole = min(end, n / LANES); block < whole; block += GROUP)
            ((global BLOCK*)output)[block] = DRAW(seed, stream, first + block);
    }
    for (; block < end; block += GROUP) {
        const union {
            BLOCK whole;
            T lanes[LANES];
        } values = {DRAW(seed, stream, first + block)};
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            // A skipped value's place wraps to a huge one.
            const ulong i = block * LANES + lane - skipped;
            if (i < n) output[i] = values.lanes[lane];
        }
    }
}
