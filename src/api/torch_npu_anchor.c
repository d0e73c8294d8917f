/* torch_npu's headers are inline. They call this, so that a linker keeps libtorch_npu and what it brings. */
__attribute__((visibility("default"))) void foothillKeepTorchNpuLinked(void) {}
