// Calls the function that -DFUNCTION names, after printing a line.
#include <cstdio>

extern "C" int FUNCTION(void*, void*);

int main(int argc, char**) {
  std::puts("before");
  if (argc == 1) FUNCTION(nullptr, nullptr);
  std::puts("after");
}
