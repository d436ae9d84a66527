// What a plain scan does with its results.

#define OUTPUTS global T* output, uint inclusive
#define EMIT(i, before, through) output[i] = inclusive ? through : before
