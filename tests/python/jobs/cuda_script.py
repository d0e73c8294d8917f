"""A script written for CUDA, with the one import that moves it to the npu."""

import io

import torch
import torch.distributed as dist
from torch import nn

from torch_npu.contrib import transfer_to_npu  # noqa: F401

assert torch.cuda.is_available() and torch.cuda.get_device_name("cuda:1") == "Ascend910B1"
device = torch.device("cuda:1")
torch.cuda.set_device(device)

with torch.device("cuda"):
    in_context = torch.empty(2)
saved = io.BytesIO()
torch.save(torch.ones(2), saved)
saved.seek(0)
generator = torch.Generator(device="cuda").manual_seed(1)
tensors = [
    in_context,
    torch.load(saved, map_location="cuda:1"),
    torch.rand(2, device="cuda", generator=generator),
    torch.arange(2, device=1),
    torch.zeros_like(torch.ones(2), device=device),
    torch.ones(2).cuda(),
    torch.ones(2).to(device, torch.half),
    torch.ones(2).new_ones(2, device="cuda"),
    torch.ones(2).type("torch.cuda.FloatTensor"),
    torch.cuda.DoubleTensor([1]),
    nn.Linear(1, 1, device="meta").to_empty(device="cuda").weight,
    nn.Linear(1, 1).cuda().weight,
]
assert all(tensor.device == torch.device("npu:1") and tensor.is_cuda for tensor in tensors), tensors
assert torch.cuda.DoubleTensor([1]).dtype == torch.float32 and not torch.ones(1).is_cuda
assert isinstance(torch.default_generator, torch.Generator) and torch.Generator().device.type == "cpu"

dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1, device_id=device)
model = nn.parallel.DistributedDataParallel(nn.Linear(2, 2).to("cuda"), device_ids=[device])
optimizer, scaler = torch.optim.Adam(model.parameters()), torch.cuda.amp.GradScaler(init_scale=2.0)
start, end = torch.cuda.Event(enable_timing=True), torch.Event("cuda", enable_timing=True)
start.record()
before = model.module.weight.clone()
with torch.cuda.stream(torch.cuda.Stream("cuda:1")), torch.autocast("cuda"):
    output = model(torch.ones(2, device="cuda"))
scaler.scale(output.sum()).backward()
scaler.step(optimizer)
end.record()
torch.cuda.synchronize()
assert output.dtype == torch.float16 and not torch.equal(before, model.module.weight)
assert start.elapsed_time(end) > 0 and torch.cuda.max_memory_allocated() > 0
assert torch.jit.script(model) is model

compiled = torch.compile(lambda x: x.to("cuda") + torch.ones(2, device="cuda"))
assert compiled(torch.ones(2)).tolist() == [2, 2]
print("ran over", dist.get_backend())
dist.destroy_process_group()
