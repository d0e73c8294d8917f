/* Finds the calls of all three libraries through one handle, as PyTorch's operator plug-in does. */
#include <dlfcn.h>
#include <stddef.h>

int main(void) {
  void* library = dlopen("libopapi.so", RTLD_NOW);
  if (library == NULL) return 1;
  return dlsym(library, "aclnnMul") && dlsym(library, "aclCreateTensor") && dlsym(library, "aclInit") ? 0 : 2;
}
