"""torch.ops.npu and torch.ops.atb, and the aten kernels that are simplest in Python."""
