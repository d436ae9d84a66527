// What every program starts with. The host has defined GROUP, the work-items in a group, and
// ITEMS, the elements that each takes at a time. Together they make a tile, and a group works
// through one chunk of whole tiles.

#define CLINCH_GROUP_OPERATOR_ONLY
#include <clinch/group.h>

#define TILE (GROUP * ITEMS)

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

#define CHUNK_START(chunk) ((ulong)get_group_id(0) * (chunk))
#define CHUNK_END(chunk, n) min(CHUNK_START(chunk) + (chunk), (ulong)(n))
