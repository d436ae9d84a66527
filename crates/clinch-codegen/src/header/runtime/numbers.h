/* Exact integers for the checks. A result that overflows or divides by zero is unknown, and so is
 * whatever depends on it. A check that is unknown lets the launch through. */
#ifdef __SIZEOF_INT128__
CLINCH_EXTENSION typedef __int128 clinch_number;
#else
typedef long long clinch_number;
#endif

#define CLINCH_BITS ((int)sizeof(clinch_number) * 8 - 2)
#define CLINCH_LIMIT ((clinch_number)1 << CLINCH_BITS)
#define CLINCH_UNKNOWN (-CLINCH_LIMIT)

CLINCH_FUNCTION clinch_number clinch_signed(clinch_number a) {
    return a > -CLINCH_LIMIT && a < CLINCH_LIMIT ? a : CLINCH_UNKNOWN;
}

CLINCH_FUNCTION clinch_number clinch_unsigned(unsigned long long a) {
    return CLINCH_BITS < 64 && a >> 62 ? CLINCH_UNKNOWN : (clinch_number)a;
}

CLINCH_FUNCTION int clinch_holds(clinch_number a) { return a != 0 && a != CLINCH_UNKNOWN; }

CLINCH_FUNCTION int clinch_can_multiply(clinch_number a, clinch_number b) {
    a = a < 0 ? -a : a;
    b = b < 0 ? -b : b;
    return (a | b) >> CLINCH_BITS / 2 == 0 || b == 0 || a <= (CLINCH_LIMIT - 1) / b;
}

#define CLINCH_OPERATOR(name, is_defined, value) \
    CLINCH_FUNCTION clinch_number clinch_##name(clinch_number a, clinch_number b) { \
        return a != CLINCH_UNKNOWN && b != CLINCH_UNKNOWN && (is_defined) ? (value) : CLINCH_UNKNOWN; \
    }
CLINCH_OPERATOR(add, 1, clinch_signed(a + b))
CLINCH_OPERATOR(sub, 1, clinch_signed(a - b))
CLINCH_OPERATOR(mul, clinch_can_multiply(a, b), a * b)
CLINCH_OPERATOR(div, b != 0, a / b)
CLINCH_OPERATOR(rem, b != 0, a % b)
CLINCH_OPERATOR(shl, b >= 0 && b < CLINCH_BITS, clinch_mul(a, (clinch_number)1 << b))
CLINCH_OPERATOR(shr, b >= 0 && b <= CLINCH_BITS, a >> b)
CLINCH_OPERATOR(bit_and, 1, a & b)
CLINCH_OPERATOR(bit_or, 1, a | b)
CLINCH_OPERATOR(bit_xor, 1, a ^ b)
CLINCH_OPERATOR(lt, 1, a < b)
CLINCH_OPERATOR(gt, 1, a > b)
CLINCH_OPERATOR(le, 1, a <= b)
CLINCH_OPERATOR(ge, 1, a >= b)
CLINCH_OPERATOR(eq, 1, a == b)
CLINCH_OPERATOR(ne, 1, a != b)
CLINCH_OPERATOR(min, 1, a < b ? a : b)
CLINCH_OPERATOR(max, 1, a < b ? b : a)
#undef CLINCH_OPERATOR

CLINCH_FUNCTION clinch_number clinch_both(clinch_number a, clinch_number b) {
    return a == 0 || b == 0 ? 0 : a == CLINCH_UNKNOWN || b == CLINCH_UNKNOWN ? CLINCH_UNKNOWN : 1;
}

CLINCH_FUNCTION clinch_number clinch_either(clinch_number a, clinch_number b) {
    return clinch_holds(a) || clinch_holds(b) ? 1 : a == 0 && b == 0 ? 0 : CLINCH_UNKNOWN;
}

CLINCH_FUNCTION clinch_number clinch_select(clinch_number test, clinch_number yes, clinch_number no) {
    return test == CLINCH_UNKNOWN ? test : test ? yes : no;
}

/* A conversion to an integer type of so many bits. */
CLINCH_FUNCTION clinch_number clinch_wrap(clinch_number a, int bits, int is_signed) {
    unsigned long long sign = 1ull << (bits - 1), low = (unsigned long long)a & (sign + (sign - 1));
    if (a == CLINCH_UNKNOWN) return a;
    return is_signed ? clinch_signed((long long)((low ^ sign) - sign)) : clinch_unsigned(low);
}

/* The integer that lies `offset` bytes into an argument. */
#define CLINCH_READER(type, convert) \
    CLINCH_FUNCTION clinch_number clinch_read_##type(const clinch_call *call, size_t index, size_t offset) { \
        type value; \
        memcpy(&value, (const char *)call->arguments[index].value + offset, sizeof value); \
        return convert(value); \
    }
CLINCH_READER(cl_char, clinch_signed)
CLINCH_READER(cl_short, clinch_signed)
CLINCH_READER(cl_int, clinch_signed)
CLINCH_READER(cl_long, clinch_signed)
CLINCH_READER(cl_uchar, clinch_unsigned)
CLINCH_READER(cl_ushort, clinch_unsigned)
CLINCH_READER(cl_uint, clinch_unsigned)
CLINCH_READER(cl_ulong, clinch_unsigned)
#undef CLINCH_READER

/* Adds a number to the message, after some words. */
CLINCH_FUNCTION void clinch_say_number(clinch_call *call, const char *before, clinch_number a) {
    clinch_number size = a < 0 ? -a : a;
    if (call->is_trial) return;
    if (a == CLINCH_UNKNOWN || size >> 32 >> 32) clinch_say(call->program, "%sbeyond 64 bits", before);
    else clinch_say(call->program, "%s%s%llu", before, a < 0 ? "-" : "", (unsigned long long)size);
}

/* Refuses a launch that would reach element `index` of an array. `source` says how that is known. */
CLINCH_FUNCTION cl_int clinch_outside(clinch_call *call, const char *array, clinch_number length, clinch_number index,
                                      const char *source) {
    if (call->is_trial) return CL_INVALID_BUFFER_SIZE;
    clinch_refuse(call, CL_INVALID_BUFFER_SIZE, "`%s`", array);
    if (index < 0) {
        clinch_say_number(call, " would be accessed before its start, at ", index);
        clinch_say(call->program, " (%s). Correct the index, or the launch's offset", source);
    } else {
        clinch_say_number(call, " has ", length);
        clinch_say_number(call, length == 1 ? " element but needs " : " elements but needs ", index + 1);
        clinch_say(call->program, " (%s). Make it longer, or launch less work", source);
    }
    return CL_INVALID_BUFFER_SIZE;
}
