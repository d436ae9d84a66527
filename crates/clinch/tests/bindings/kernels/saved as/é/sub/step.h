#define STEP \
  5
