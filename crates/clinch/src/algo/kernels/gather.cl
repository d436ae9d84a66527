// Copies source[indices[i]] to output[i]. An element is WORDS of type WORD.

/// Leaves out an index that is out of range, and sets `strayed`.
/// @clinch len(source) >= sources * WORDS, len(indices) >= n, len(output) >= n * WORDS
/// @clinch len(strayed) >= 1
KERNEL gather_chunks(global const WORD* source, ulong sources, global const INDEX* indices, ulong n,
                     ulong chunk, global WORD* output, global uint* strayed) {
    const ulong end = CHUNK_END(chunk, n);
    bool has_strayed = false;
    for (ulong i = CHUNK_START(chunk) + get_local_id(0); i < end; i += GROUP) {
        const ulong from = (long)indices[i];
        if (from < sources) {
            for (int w = 0; w < WORDS; w++) output[i * WORDS + w] = source[from * WORDS + w];
        } else {
            has_strayed = true;
        }
    }
    if (has_strayed) atomic_or(strayed, 1);
}
