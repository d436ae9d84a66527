// What a selection does with the results of counting its matches: each match goes to the place
// that its count gives, if there is room, and the last item reports the whole count.

#define OUTPUTS global RESULT* output, ulong room, global ulong* matches
#define EMIT(i, before, through)                                                                   \
    do {                                                                                           \
        if (through != before && before < room) output[before] = CHOSEN(i);                        \
        if ((i) == n - 1) *matches = through;                                                        \
    } while (0)
