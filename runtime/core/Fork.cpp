// Keeps OpenMP usable in the child of a fork.
//
// Only the forking thread lives on there, and libgomp would wait forever for
// the rest of its team. So the team ends first, and each process starts a new
// one when it needs it. This is in the core because the team may be PyTorch's,
// and the CPU runtime be loaded only by the child.

#include <dlfcn.h>
#include <pthread.h>

static void endOpenMpTeam() {
  void *library = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!library)
    return;
  constexpr int softPause = 1;
  if (void *pause = dlsym(library, "omp_pause_resource_all"))
    reinterpret_cast<int (*)(int)>(pause)(softPause);
  dlclose(library);
}

[[gnu::constructor]] static void prepareForForks() {
  pthread_atfork(endOpenMpTeam, nullptr, nullptr);
}
