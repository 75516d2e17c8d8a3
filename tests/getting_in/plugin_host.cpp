// Opens, uses and closes each library named on the command line, twice over.
#include <dlfcn.h>

#include <cstdio>
#include <initializer_list>

int main(int argc, char** argv) {
  std::puts("started");
  for (const int binding : {RTLD_LAZY, RTLD_NOW | RTLD_DEEPBIND}) {
    for (int i = 1; i < argc; ++i) {
      void* plugin = dlopen(argv[i], binding);
      if (!plugin) return std::puts(dlerror());
      reinterpret_cast<void (*)(int)>(dlsym(plugin, "print_square"))(i + 2);
      dlclose(plugin);
    }
  }
}
