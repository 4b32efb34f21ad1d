/// Fills a row of `results` for each pair of operands, in the order of complex_test.cpp.
#define EVALUATE(name, part)                                                         \
  typedef struct {                                                                   \
    char before;                                                                     \
    sw_##name z;                                                                     \
  } padded_##name;                                                                   \
  typedef char layout_of_##name[sizeof(padded_##name) == 3 * sizeof(part) ? 1 : -1]; \
                                                                                     \
  __kernel void evaluate_##name(sw_range2 range, __global const sw_##name* operands, \
                                SW_VIEW(sw_##name, 3, results)) {                    \
    long pair[2];                                                                    \
    if (!SW_FOLDED_INDEX(range, pair)) return;                                       \
    const sw_##name a = operands[pair[0]], b = operands[pair[1]];                    \
    __global sw_##name* row = &SW_AT3(sw_##name, results, pair[0], pair[1], 0);      \
    *row++ = sw_##name##_add(a, b);                                                  \
    *row++ = sw_##name##_subtract(a, b);                                             \
    *row++ = sw_##name##_multiply(a, b);                                             \
    *row++ = sw_##name##_divide(a, b);                                               \
    *row++ = sw_##name##_scale(a, b.real);                                           \
    *row++ = sw_##name##_polar(a.real, b.real);                                      \
    *row++ = sw_##name##_negate(a);                                                  \
    *row++ = sw_##name##_conj(a);                                                    \
    *row++ = sw_##name##_exp(a);                                                     \
    *row++ = sw_##name##_log(a);                                                     \
    *row++ = sw_##name##_sqrt(a);                                                    \
    *row++ = sw_##name##_make(sw_##name##_abs(a), sw_##name##_arg(a));               \
    *row++ = sw_##name##_make(sw_##name##_norm(a), sw_##name##_equal(a, b));         \
  }

EVALUATE(cfloat, float)
#ifdef cl_khr_fp64
EVALUATE(cdouble, double)
#endif
