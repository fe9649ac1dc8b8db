// checks FILTER COMMAND...: the least that a supervisor can do which names each file truly, and keeps calls in order.

#define CHECKS
#include "floor.c"
