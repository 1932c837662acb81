"""Find a model's two matrices and its bias by what their gradients do, not by their names."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from w2vlab.selfcheck.build import students_code
from w2vlab.selfcheck.observations import NO_RETURN, WeightFault
from w2vlab.selfcheck.problem import Problem, Trial


@dataclass(eq=False)
class WordTable:
    """A part of a tensor with one row, or one number, for each word."""

    tensor: torch.Tensor
    places: torch.Tensor  # where each entry lies in the flattened tensor

    def read(self) -> np.ndarray:
        return self.tensor.detach().take(self.places).double().numpy()

    def write(self, values: np.ndarray) -> None:
        self.tensor.data.put_(self.places, torch.as_tensor(values, dtype=self.tensor.dtype))

    def gradient(self) -> np.ndarray:
        if not self.tensor.is_leaf or self.tensor.grad is None:
            return np.zeros(self.places.shape)
        return self.tensor.grad.to_dense().take(self.places).double().numpy()


class Weights:
    """`inputs` is the embedding matrix. `faults` names what is wrong with the set of weights."""

    def __init__(self, model: nn.Module, problem: Problem, bias_first: bool = False) -> None:
        self.model, self.faults = model, set[WeightFault]()
        self.tensors = list(dict.fromkeys(_tensors_in(model, set())))
        tables = [
            table for tensor in self.tensors for table in _tables_in(tensor, problem, bias_first)
        ]
        matrices = [table for table in tables if table.places.ndim == 2]
        vectors = [table for table in tables if table.places.ndim == 1]
        start = self.start = {table: table.read() for table in tables}

        trial, random = problem.rare_target_trial(), np.random.default_rng(0)
        written = {table: random.normal(0, 0.3, table.places.shape) for table in matrices}
        for table, values in written.items():
            table.write(values)
        if any(not np.allclose(t.read(), values, atol=0.01) for t, values in written.items()):
            self.faults.add("shared")
        for table in vectors:
            if table.tensor.requires_grad:
                table.write(np.nan_to_num(start[table]))
        self.run(trial)
        self._assign_matrices(matrices, trial)
        learning = [table for table in vectors if table.gradient().any()]
        biases = [t for t in learning if not np.allclose(start[t], problem.noise_dist, atol=1e-7)]
        self.bias = biases[0] if biases else None

        roles = [table for table in (self.inputs, self.outputs, self.bias) if table]
        used, registered = {table.tensor for table in roles}, set(model.parameters())
        others = [p.grad for p in registered - used if p.grad is not None]
        unusable = [not np.abs(start[table]).max() < 100 for table in roles]
        alike = [np.ptp(start[table]) == 0 for table in (self.inputs, self.outputs) if table]
        found: dict[WeightFault, bool] = {
            "no_bias": self.bias is None,
            "unregistered": not used <= registered,
            "extra": len(learning) > 1 or any(grad.to_dense().any() for grad in others),
            "start": any(unusable) or alike == [True, True],
        }
        self.faults |= {name for name, present in found.items() if present}

    def _assign_matrices(self, matrices: list[WordTable], trial: Trial) -> None:
        self.inputs: WordTable | None = None
        self.outputs: WordTable | None = None
        centers, targets = set(trial.centers), set(trial.targets)
        touched = {table: set(np.flatnonzero(table.gradient().any(1))) for table in matrices}
        learning = [table for table in matrices if touched[table]]
        if not learning:
            self.faults.add("nothing_learns" if matrices else "no_matrix")
        elif len(learning) == 1:
            shared = touched[learning[0]] >= centers | targets
            self.faults.add("shared" if shared else "frozen" if len(matrices) > 1 else "one_matrix")
        elif len(learning) > 2:
            self.faults.add("extra")
        else:
            first, second = sorted(learning, key=lambda table: len(touched[table] ^ centers))
            if not touched[first] & centers:
                self.faults.add("swapped")
            elif touched[second] == targets and not touched[first] <= centers:
                self.faults.add("noise_in_inputs")
            else:
                self.inputs, self.outputs = first, second

    def is_cut_wrongly(self, problem: Problem) -> bool:
        """Whether the bias is the first column of the output matrix, where we took the last."""
        if not (
            self.inputs and self.outputs and self.bias and self.bias.tensor is self.outputs.tensor
        ):
            return False
        trial = problem.rare_target_trial()
        self.load(trial.inputs, trial.outputs, trial.bias)
        self.run(trial)
        slopes = self.outputs.gradient() @ trial.inverse_of_centers
        return not np.allclose(slopes.sum(1), self.bias.gradient(), atol=1e-3)

    def load(self, inputs: np.ndarray, outputs: np.ndarray, bias: np.ndarray) -> None:
        for table, values in ((self.inputs, inputs), (self.outputs, outputs), (self.bias, bias)):
            if table:
                table.write(values)

    def run(self, trial: Trial) -> float:
        """The loss of one batch. Its gradients are left on the tensors."""
        for tensor in self.tensors:
            tensor.grad = None
        with students_code():
            loss = self.model(torch.tensor(trial.centers), torch.tensor(trial.targets))
            if loss is None:
                raise TypeError(NO_RETURN)
            if not isinstance(loss, torch.Tensor):
                raise TypeError(
                    f"forward returned a value of type {type(loss).__name__}, not the loss as a tensor"
                )
            if loss.numel() != 1:
                self.faults.add("not_scalar")
                loss = loss.mean()
            if loss.requires_grad:
                loss.backward()
            return loss.item()


def _tensors_in(thing: Any, seen: set[int]) -> Iterator[torch.Tensor]:
    """Also looks where `model.parameters()` does not, to tell the student what it misses."""
    if id(thing) in seen:
        return
    seen.add(id(thing))
    if isinstance(thing, torch.Tensor):
        if thing.is_floating_point() and thing.is_leaf and not thing.is_sparse:
            yield thing
    elif isinstance(thing, nn.Module):
        yield from _tensors_in(vars(thing), seen)
    elif isinstance(thing, dict | list | tuple) and len(thing) < 100:
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _tensors_in(item, seen)


def _tables_in(tensor: torch.Tensor, problem: Problem, bias_first: bool) -> Iterator[WordTable]:
    """Tensors may be transposed, flattened, stacked, or carry the bias as one more column."""
    words, width = problem.vocabulary_size, problem.embed_size
    widths = (1, width, width + 1, 2 * width, 2 * width + 1)
    places = torch.arange(tensor.numel()).reshape(tensor.shape).squeeze()
    if places.ndim == 0 or places.numel() < words:
        return
    if places.ndim == 1:
        places = places.view(words, -1) if len(places) % words == 0 else places[:, None]
    elif places.shape[-1] not in widths:
        places = places.mT
    if places.ndim == 3 and len(places) == words:
        places = places.transpose(0, 1)
    places = places.flatten(0, -2)
    if places.shape[1] in widths and len(places) >= words:
        blocks = places.split(words) if len(places) % words == 0 else [places[:words]]
        for block in blocks:
            for columns in block.roll(-bias_first * (block.shape[1] % width), 1).split(
                width, dim=1
            ):
                yield WordTable(tensor, columns.squeeze(1).contiguous())
