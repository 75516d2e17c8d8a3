// The shared libfmt makes strings with the program's operator new, which libmargay.so must not
// free with its own. So fmt's few compiled functions are built in here.

#include <fmt/format-inl.h>
