"""Sharing npu tensors between processes."""
