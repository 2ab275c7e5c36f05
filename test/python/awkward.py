"""The data that people really have, and a judge of each element of a result.

Normal random numbers hide faults: they are never 0, never equal and never far
apart, and an error in one element vanishes in the norm of the others.
"""

import math

import torch

NAN, INF = math.nan, math.inf


def _box(x, generator):
    """A mask of a random region that is about half as long on each axis."""
    mask = torch.zeros(x.shape, dtype=torch.bool)
    starts = [int(torch.randint(n // 2 + 1, (), generator=generator)) for n in x.shape]
    sides = zip(starts, x.shape, strict=True)
    mask[tuple(slice(start, start + (n + 1) // 2) for start, n in sides)] = True
    return mask


def _plant(x, generator, *values):
    """Puts each value in one element of its own."""
    places = torch.randperm(x.numel(), generator=generator)[: len(values)]
    x.view(-1)[places] = x.new_tensor(values)[: len(places)]
    return x


def _pad(x, generator):
    """Ends each sample early along its axis 1, and leaves the last one empty."""
    if x.ndim < 2 or len(x) == 0:
        return x
    lengths = torch.randint(x.shape[1] + 1, x.shape[:1], generator=generator)
    lengths[-1] = 0
    x[torch.arange(x.shape[1]) >= lengths[:, None]] = 0
    return x


def _lead_with_outlier(x, _generator):
    x.view(-1)[:1] = 1e4
    return x


# Each makes its kind from normal random numbers. All types can hold the results.
KINDS = {
    "normal": lambda x, g: x,
    "zeros": lambda x, g: torch.zeros_like(x),
    "sparse": lambda x, g: x * (torch.rand(x.shape, generator=g) < 0.1),
    "black background": lambda x, g: x * _box(x, g),
    "constant": lambda x, g: torch.full_like(x, 0.7),
    "constant region": lambda x, g: x.masked_fill(_box(x, g), -0.3),
    "ties": lambda x, g: x.round(),
    "padding": _pad,
    "outlier": lambda x, g: _plant(x, g, -1e4),
    "outlier first": _lead_with_outlier,
    "large mean": lambda x, g: x + 100,
    "nan": lambda x, g: _plant(x, g, NAN),
    "inf": lambda x, g: _plant(x, g, INF),
    "both infinities": lambda x, g: _plant(x, g, -INF, INF),
}
NOT_FINITE = {"nan", "inf", "both infinities"}


def kinds_for(dtype):
    """All in f32. The other types share its code, and get those that tell most."""
    if dtype == torch.float32:
        return list(KINDS)
    return ["normal", "black background", "outlier first", "both infinities"]


def source(kind, dtype, seed=0):
    """A function that draws tensors of the given sizes."""
    generator = torch.Generator().manual_seed(seed)

    def draw(*shape):
        x = torch.randn(shape, generator=generator, dtype=torch.float64)
        return KINDS[kind](x, generator).to(dtype)

    return draw


def _is_float(x):
    return isinstance(x, torch.Tensor) and x.is_floating_point()


def _results(function, operands):
    results = function(*operands)
    results = [results] if isinstance(results, torch.Tensor) else results
    return [result.detach() for result in results]


def _nudge(x, size, phase):
    """Moves each number by a share that depends on the number, so ties remain."""
    share = (x.abs().log() * 7919 + x.sign() + phase).cos().nan_to_num(0)
    return x * (1 + size * share)


class Truth:
    """A function's results in f64, and how far rounding may move each element.

    That is as far as the element moves when the operands move by `slack` roundings
    of the type that is computed in, and one rounding to the result's type. So a
    zero that only zeros make stays exact, and an outlier widens the margin of just
    the elements that it enters. If the function is linear in each operand, the sum
    of its terms' magnitudes tells that at once.
    """

    def __init__(self, function, operands, dtype, slack=16, is_linear=False):
        self.step = slack * torch.finfo(torch.promote_types(dtype, torch.float32)).eps
        wide = [x.double() if _is_float(x) else x for x in operands]
        self.values = _results(function, wide)
        self.margins = [self.step * value.double().abs() for value in self.values]
        if is_linear:
            sizes = _results(function, [x.abs() if _is_float(x) else x for x in wide])
            self.margins = [self.step * size for size in sizes]
            return
        for phase in range(5 * bool(slack)):
            moved = [
                _nudge(x, self.step, phase * (1 + i)) if _is_float(x) else x
                for i, x in enumerate(wide)
            ]
            for i, value in enumerate(_results(function, moved)):
                shift = (value.double() - self.values[i].double()).abs()
                self.margins[i] = self.margins[i].fmax(shift)

    def find_fault(self, index, actual, floor=0):
        """Describes the first wrong element of a result, if it has one.

        `floor` is the size of terms that cancel inside the function, whatever its
        operands are.
        """
        value = self.values[index]
        if actual.shape != value.shape:
            return f"the shape is {list(actual.shape)}, not {list(value.shape)}"
        rounded = value.to(actual.dtype)
        is_right = (actual == rounded) | (actual.isnan() & rounded.isnan())
        if actual.is_floating_point() and self.step:
            margin = self.margins[index] + self.step * floor
            # Kernels may give 0 for what is subnormal in f32.
            margin = margin + torch.finfo(torch.float32).tiny * (value != 0)
            low, high = ((value + sign * margin).to(actual.dtype) for sign in (-1, 1))
            is_right |= (low <= actual) & (actual <= high)
        if is_right.all():
            return None
        at = tuple((~is_right).nonzero()[0].tolist())
        return (
            f"element {list(at)} is {actual[at].item()}, not {value[at].item()}"
            f" ({int((~is_right).sum())} of {actual.numel()} are wrong)"
        )
