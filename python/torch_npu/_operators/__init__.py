"""torch.ops.npu, and the aten kernels that are simplest in Python."""
