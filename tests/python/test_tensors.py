import copy
import io
import pickle
import warnings

import pytest
import torch
from torch import nn
from torch._subclasses.fake_tensor import FakeTensorMode

import torch_npu
from support import run_python


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.int8, torch.int64, torch.bfloat16, torch.cdouble], ids=str
)
def test_values_and_strides_survive_a_round_trip(dtype):
    original = (torch.randn(3, 4, 5) * 9).to(dtype).permute(2, 0, 1)
    moved = original.npu()
    assert (moved.device, moved.is_npu, moved.stride()) == (torch.device("npu:0"), True, original.stride())
    assert moved.data_ptr() != original.data_ptr()
    assert torch.equal(moved.cpu(), original)


def test_views_share_memory():
    base = torch.zeros(2, 3, device="npu")
    base.T[1].add_(1)
    base.view(-1).unfold(0, 2, 2)[0] += 2
    assert base.tolist() == [[2, 3, 0], [0, 1, 0]]


def test_conjugate_and_negative_views():
    values = torch.randn(3, 3, dtype=torch.complex64)
    for use in (lambda z: z.conj(), lambda z: z.conj().imag, lambda z: z.mH @ z, lambda z: z.conj() + 1):
        assert torch.equal(use(values.npu()).cpu(), use(values))


def test_shared_weights_stay_shared():
    model = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5))
    weight = model[1].weight = model[0].weight
    model.npu()
    assert model[0].weight is weight and model[1].weight is weight and weight.is_npu
    assert model.cpu()[1].weight is weight and weight.is_cpu


def test_data_can_be_assigned_across_devices():
    tensor = torch.zeros(2)
    tensor.data = torch.ones(3, device="npu")
    assert tensor.is_npu and (tensor + tensor).tolist() == [2, 2, 2]


def test_storage_can_be_freed_and_regrown():
    tensor = torch.arange(4.0, device="npu:1")
    storage = tensor.untyped_storage()
    storage.resize_(64)
    assert tensor.tolist() == [0, 1, 2, 3] and storage.device == tensor.device
    storage.resize_(0)
    assert storage.nbytes() == 0
    storage.resize_(16)
    assert tensor.fill_(2).sum().item() == 8


def test_saving_keeps_devices_and_shared_storage():
    base = torch.arange(6.0, device="npu:1")
    file = io.BytesIO()
    torch.save([base, base[2:]], file)
    whole, tail = torch.load(io.BytesIO(file.getvalue()))
    tail.zero_()
    assert whole.device == base.device and whole.tolist() == [0, 1, 0, 0, 0, 0]
    assert torch.load(io.BytesIO(file.getvalue()), map_location="cpu")[1].is_cpu


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t)), torch._lazy_clone]
)
def test_copies_are_independent(duplicate):
    original = torch.ones(3, device="npu")
    duplicated = duplicate(original).add_(1)
    assert duplicated.is_npu and (original.tolist(), duplicated.tolist()) == ([1] * 3, [2] * 3)


def test_legacy_tensor_types():
    tensor = torch.npu.FloatTensor([1, 2])
    assert tensor.type() == "torch.npu.FloatTensor" and tensor.tolist() == [1, 2]
    assert isinstance(tensor, torch.npu.FloatTensor) and not isinstance(tensor.cpu(), torch.npu.FloatTensor)
    assert torch.npu.LongTensor(2, 3).shape == (2, 3)
    assert torch.ones(1).type(torch.npu.HalfTensor).type() == "torch.npu.HalfTensor"


def test_a_cast_to_float64_warns_once_and_gives_float32():
    result = run_python("""
        import torch, torch_npu
        x = torch.ones(2, device="npu")
        print(x.double().dtype, x.half().to(torch.float64).dtype, x.to("cpu", torch.float64).dtype)
    """)
    assert result.stdout.split() == ["torch.float32", "torch.float32", "torch.float64"]
    assert result.stderr.count("does not support casting to float64") == 1


def test_a_float64_leaf_gets_a_float64_gradient():
    weight = torch.tensor(2.0, dtype=torch.float64, device="npu", requires_grad=True)
    (weight * torch.ones(3, device="npu")).sum().backward()
    assert (weight.grad.dtype, weight.grad.item()) == (torch.float64, 3)


def test_printing_names_the_device_and_does_not_warn():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert repr(torch.tensor([1.5], device="npu")) == "tensor([1.5000], device='npu:0')"


def test_pinned_memory():
    plain = torch.arange(4)
    pinned = plain.pin_memory()
    assert pinned.is_pinned() and pinned[2:].is_pinned() and not plain.is_pinned()
    assert torch.equal(pinned.npu(non_blocking=True).to("cpu", non_blocking=True), plain)
    (batch,) = torch.utils.data.DataLoader(plain, batch_size=4, pin_memory=True)
    torch.accelerator.empty_host_cache()
    assert batch.is_pinned()


def test_fake_tensors_allocate_nothing():
    before = torch.npu.memory_allocated()
    with FakeTensorMode():
        torch.manual_seed(1)
        layer = nn.Linear(1 << 20, 1 << 20, device="npu")
        layer(torch.randn(2, 1 << 20).npu()).sum().backward()
    assert layer.weight.grad.device.type == "npu" and torch.npu.memory_allocated() == before


def test_a_format_is_a_tag_on_the_storage():
    plain = torch.randn(2, 3, 4, 5, device="npu", requires_grad=True)
    cast = torch_npu.npu_format_cast(plain, torch_npu.Format.FRACTAL_NZ)
    assert torch.equal(cast, plain)
    assert [torch_npu.get_npu_format(t) for t in (plain, plain[0], cast, cast[0])] == [0, 2, 29, 29]
    cast.sum().backward()
    assert plain.grad.eq(1).all()
    tensor = plain.detach()
    assert torch_npu.npu_format_cast_(tensor, 3) is tensor and torch_npu.get_npu_format(plain) == 3
    with pytest.raises(RuntimeError, match="99 is not an Ascend format"):
        torch_npu.npu_format_cast(plain, 99)
