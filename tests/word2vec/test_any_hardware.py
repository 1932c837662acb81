"""What a notebook asks of its own computer changes no mark, under any sandbox."""

import pytest
import torch
from machines import CONFINING, sandbox_of
from support import credits, notebook_of

from autograder.course.markers import marker_of
from w2vgrade.word2vec.samplers import PLAIN, edit
from w2vlab.selfcheck.gpu import gpu_on_cpu

ABOVE = """\
!nvidia-smi
!mkdir out
import multiprocessing, os
def square(x):
    return x * x
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
with multiprocessing.Pool(2) as pool:
    SQUARES = pool.map(square, [1, 2])"""
IN_INIT = """\
assert SQUARES == [1, 4] and not os.system("mkdir -p out")
        assert len(list(torch.utils.data.DataLoader(range(4), 2, num_workers=2, pin_memory=True))) == 2
        with torch.cuda.device(0):
            self.is_new = torch.cuda.get_device_capability()[0] >= 8
        self.k, self.p ="""
CHANGES = {
    "self.k, self.p =": IN_INIT,
    "    def forward": "    @torch.autocast(device.type)\n    def forward",
    "self.a[center_words]": 'self.a[center_words.type("torch.cuda.LongTensor")]',
}


@pytest.mark.parametrize("kind", CONFINING)
def test_a_class_for_a_gpu_with_workers_and_shell_lines_earns_everything(course, kind):
    result = marker_of(course, sandbox_of(kind).run).mark(notebook_of(edit(CHANGES, PLAIN, ABOVE)))
    assert credits(result) == [1, 1, 1], result.marks["model"]


@pytest.mark.parametrize(
    "code",
    [
        "f'{torch.cuda.get_device_properties(0).total_memory / 1e9:.1f}'",
        "torch.cuda.memory_stats()['allocated_bytes.all.peak'] + torch.cuda.utilization()",
        "free, total = torch.cuda.mem_get_info(); free / total",
        "a, b = (torch.cuda.Event(enable_timing=True) for _ in 'ab'); a.record(); a.elapsed_time(b) / 1000",
        "with torch.cuda.stream(torch.cuda.Stream()), torch.cuda.nvtx.range('a'): torch.ones(1)",
        "torch.cuda.current_stream().synchronize(); torch.cuda.set_per_process_memory_fraction(0.5)",
        "torch.ones(1, device=torch.cuda.current_device()).to(f'cuda:{torch.cuda.current_device()}')",
        "torch.cuda.set_rng_state(torch.cuda.get_rng_state()); torch.cuda.manual_seed_all(0)",
        "with torch.device('cuda'): torch.cuda.FloatTensor(2).type(torch.cuda.DoubleTensor)",
        "torch.ones(1).to(torch.accelerator.current_accelerator()); torch.mps.current_allocated_memory()",
        "torch.optim.Adam([torch.ones(1, requires_grad=True)]).step(); torch.manual_seed(0)",
        "with torch.random.fork_rng(), torch.cuda.amp.autocast(): torch.cuda.amp.GradScaler()",
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_any_call_of_a_gpu_has_an_answer(code):
    before = dict(vars(torch.cuda))
    with gpu_on_cpu():
        exec(code, {"torch": torch})
    assert all(vars(torch.cuda)[name] is real for name, real in before.items())
