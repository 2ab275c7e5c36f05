"""Each composite with operands, and the PyTorch code that gives its results."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from draws import RATE, dropout_gains


@dataclass
class Case:
    """`form` follows the operands. A list among them becomes a constant."""

    name: str
    operands: list
    reference: object
    form: str = ""
    # The results that stay f32 when the operands are half precision.
    statistics: tuple = ()


def gradient(function, dy, *inputs):
    inputs = [x.detach().requires_grad_() for x in inputs]
    return torch.autograd.grad(function(*inputs), inputs, dy)


def tanh_gelu(x):
    return F.gelu(x, approximate="tanh")


def binary_loss(x, z):
    return F.binary_cross_entropy_with_logits(x, z, reduction="none")


def norm_statistics(x, axis, epsilon):
    axes = tuple(range(axis, x.dim()))
    variance, mean = torch.var_mean(x, axes, correction=0, keepdim=True)
    return mean, variance, (variance + epsilon).rsqrt()


def norm_gradients(dy, x, gamma, epsilon):
    def norm(x, gamma, beta):
        return F.layer_norm(x, gamma.shape, gamma, beta, epsilon)

    return gradient(norm, dy, x, gamma, gamma)


def adam_step(param, m, v, grad, lr, betas, eps, step, decay=0):
    param = param.clone()
    param.grad = grad
    betas = tuple(map(float, betas))
    optimizer = torch.optim.AdamW([param], float(lr), betas, float(eps), float(decay))
    m, v = m.clone(), v.clone()
    optimizer.state[param] = {
        "step": torch.tensor(step - 1.0),
        "exp_avg": m,
        "exp_avg_sq": v,
    }
    optimizer.step()
    return param, m, v


def adam(param, m, v, _power1, power2, lr, beta1, beta2, eps, grad):
    # PyTorch adds epsilon after the bias correction.
    return adam_step(
        param, m, v, grad, lr, (beta1, beta2), eps / (1 - power2) ** 0.5, 2
    )


def nesterov(param, m, v, power1, power2, lr, beta1, beta2, eps, grad):
    m, v = beta1 * m + (1 - beta1) * grad, beta2 * v + (1 - beta2) * grad.square()
    rate = lr * (1 - power2).sqrt() / (1 - power1)
    return param - rate * (beta1 * m + (1 - beta1) * grad) / (v.sqrt() + eps), m, v


def adam_decay(param, m, v, lr, beta1, beta2, eps, decay, grad):
    # So late a step has no bias correction.
    return adam_step(param, m, v, grad, lr, (beta1, beta2), eps, 1e6, decay)


def lamb_direction(grad, v, m, param, beta1, _1, beta2, _2, eps, steps, use, decay):
    new, m, v = adam_step(param, m, v, grad, 1, (beta1, beta2), eps, float(steps))
    return param - new + use * decay * param, v, m


def lamb_step(param_norm, update_norm, lr, update, param):
    trust = param_norm / update_norm if param_norm > 0 and update_norm > 0 else 1
    return param - lr * trust * update


def pointwise_prims(x, y, dy, unit):
    """`unit` lies between 0 and 1."""
    aten = torch.ops.aten
    return [
        Case("Sigmoid", [x], torch.sigmoid),
        Case("SigmoidGrad", [unit, dy], lambda y, dy: aten.sigmoid_backward(dy, y)),
        Case("SiLU", [x], F.silu),
        Case("SiLUGrad", [dy, x], aten.silu_backward),
        Case("Softplus", [x], lambda x: F.softplus(x, threshold=700)),
        Case(
            "SoftplusGrad", [dy, x], lambda dy, x: aten.softplus_backward(dy, x, 1, 700)
        ),
        Case("Softsign", [x], F.softsign),
        Case("GeLU", [x], tanh_gelu),
        Case("GeLUGrad", [dy, x, y], lambda dy, x, _: gradient(tanh_gelu, dy, x)),
        Case("gelu", [x], F.gelu),
        Case("gelu_grad", [dy, x], aten.gelu_backward),
        Case("TanhGrad", [unit, dy], lambda y, dy: aten.tanh_backward(dy, y)),
        Case("SqrtGrad", [unit, dy], lambda y, dy: gradient(torch.sqrt, dy, y * y)),
        Case("ReLU", [x], F.relu),
        Case("ReluGrad", [dy, x], lambda dy, y: aten.threshold_backward(dy, y, 0)),
        Case("Erfc", [x], torch.erfc),
        Case("Square", [x], torch.square),
        Case("SquaredDifference", [x, y], lambda x, y: (x - y).square()),
        Case("FusedMulAdd", [x, y, dy], lambda x, y, z: z.addcmul(x, y)),
        Case("SigmoidCrossEntropyWithLogits", [x, unit], binary_loss),
        Case(
            "SigmoidCrossEntropyWithLogitsGrad",
            [x, unit, dy],
            lambda x, z, dy: gradient(lambda x: binary_loss(x, z), dy, x),
        ),
        Case(
            "ClipByNormNoDivSum",
            [x, unit, unit, y],
            lambda x, low, _, limit: torch.where(x > low, x.sqrt(), x).maximum(limit),
        ),
    ]


def softmax_prims(x, dy):
    y, logs = x.softmax(1), x.log_softmax(1)
    aten = torch.ops.aten

    def soft_loss(x, p):
        def loss(x):
            return F.cross_entropy(x, p, reduction="none")

        return loss(x), x.softmax(1) - p

    def slope(dy, y):
        return aten._softmax_backward_data(dy, y, 1, y.dtype)

    return [
        Case("Softmax", [x], lambda x: x.softmax(-1), "{axis = [-1]}"),
        Case("Softmax", [x, [0]], lambda x, _: x.softmax(0)),
        Case("SoftmaxV2", [x], lambda x: x.softmax(1), "{axis = array<i64: 1>}"),
        Case("LogSoftmax", [x], lambda x: x.log_softmax(-1)),
        Case("LogSoftmaxV2", [x], lambda x: x.log_softmax(0), "{axis = 0}"),
        Case("safe_softmax", [x], lambda x: aten._safe_softmax(x, 1), "axis 1"),
        Case("softmax_grad", [dy, y], slope, "axis 1"),
        Case(
            "SoftmaxGradExt",
            [dy, y, dy[0]],
            lambda dy, y, z: slope(dy, y) * z,
            "{axis = 1}",
        ),
        Case(
            "LogSoftmaxGrad",
            [logs, dy],
            lambda y, dy: aten._log_softmax_backward_data(dy, y, 1, y.dtype),
            "{axis = 1}",
        ),
        Case("SoftmaxCrossEntropyWithLogits", [x, dy.softmax(1)], soft_loss),
    ]


def tensor_prims(random):
    x, y, image = random(3, 4), random(3, 4), random(2, 3, 4, 5)
    mask = (y > 0).to(x.dtype)
    transposes = "{transpose_a = false, transpose_b = true}"
    return [
        Case("AddN", [x, y, x], lambda *parts: sum(parts)),
        Case("MatMul", [x, y], lambda a, b: a @ b.T, transposes),
        Case("BatchMatMul", [image, image], lambda a, b: a @ b.mT, transposes),
        Case(
            "ReduceMean",
            [image, [1, -1]],
            lambda x, axes: x.mean(axes, True),
            "{keep_dims = true}",
        ),
        Case("ReduceMean", [image], torch.mean, "{axis = [], keep_dims = false}"),
        Case("ExpandDims", [x, [-1]], lambda x, _: x.unsqueeze(-1)),
        Case("Squeeze", [random(1, 3, 1)], torch.squeeze, "{axis = []}"),
        Case("Squeeze", [random(1, 3, 1)], lambda x: x.squeeze(-1), "{axis = [-1]}"),
        Case("Tile", [x, [2, 1, 3]], torch.tile),
        Case("Tile", [x], lambda x: x.tile(2), "{multiples = [2]}"),
        Case("Slice", [x, [1, 1], [-1, 2]], lambda x, *_: x[1:, 1:3]),
        Case("OnesLike", [x], torch.ones_like),
        Case("ZerosLike", [x], torch.zeros_like),
        Case("IdentityMath", [x], torch.clone),
        Case(
            "EqualCount", [x, x.abs()], lambda x, y: (x == y).sum().reshape(1).double()
        ),
        Case("SquareSumAll", [x, y], lambda x, y: (x.square().sum(), y.square().sum())),
        Case("BiasAdd", [image, random(3)], lambda x, b: x + b[:, None, None]),
        Case("BiasAdd", [image, random(5)], torch.add, '{data_format = "NHWC"}'),
        Case("BiasAddGrad", [image], lambda dy: dy.sum((0, 2, 3)), '{format = "NCHW"}'),
        Case("BiasAddGrad", [image, [1]], lambda dy, _: dy.sum((0, 1, 2))),
        Case(
            "MaximumGrad",
            [random(3, 1), random(4), x],
            lambda x, y, dz: gradient(torch.maximum, dz, x, y),
        ),
        Case(
            "MinimumGrad",
            [x, x.new_tensor(2**-10), y],
            lambda x, y, dz: gradient(torch.minimum, dz, x, y),
        ),
        Case("MaximumGrad", [x, x, y], lambda x, y, dz: (dz, 0 * dz)),
        Case(
            "DropoutGrad",
            [x, mask],
            lambda dy, mask: torch.ops.aten.native_dropout_backward(dy, mask, 1 / 0.75),
            "{keep_prob = 0.75 : f32}",
        ),
        Case("Transpose", [image, [0, -1, 1, 2]], torch.permute),
        Case("Reshape", [x, [2, -1]], torch.reshape),
        Case("BroadcastTo", [x], lambda x: x.expand(2, 3, 4), "{shape = [2, 3, 4]}"),
        Case("Concat", [x, y], lambda *parts: torch.cat(parts, 1), "{axis = 1}"),
        Case("ReduceSum", [image, [2]], torch.sum),
        Case("ReduceMax", [image], torch.amax),
        Case(
            "StridedSlice",
            [x, [0, 3], [3, 0], [2, -1]],
            lambda x, *_: x[::2, 1:].flip(1),
        ),
        Case("Gather", [x, torch.tensor([3, 0]), [1]], lambda x, i, _: x[:, i]),
        Case("GreaterEqual", [x, y], torch.ge),
        Case("RealDiv", [x, y], torch.div),
    ]


def update_prims(random):
    param, m, v, grad = random(3, 4), random(3, 4), random(3, 4).abs(), random(3, 4)

    def scalars(*numbers):
        return [torch.tensor(number, dtype=param.dtype) for number in numbers]

    # Every type holds these numbers exactly.
    state = [param, m, v, *scalars(0.25, 0.5625, 0.125, 0.5, 0.75, 2**-6), grad]
    stacked, parts = random(3, 2), [random(2) for _ in range(3)]
    return [
        Case("AssignAdd", [param, grad], torch.add),
        Case("Adam", state, adam, "{use_locking = false, use_nesterov = false}"),
        Case("Adam", state, nesterov, "{use_nesterov = true}"),
        Case(
            "AdamWeightDecay",
            [param, m, v, *scalars(0.125, 0.5, 0.75, 2**-6, 0.25), grad],
            adam_decay,
        ),
        Case(
            "LambApplyOptimizerAssign",
            [grad, v, m, param, *scalars(0.5, 0.5, 0.75, 0.25, 2**-6, 3, 1, 0.25)],
            lamb_direction,
        ),
        *(
            Case(
                "LambApplyWeightAssign", [*scalars(*norms, 0.5), grad, param], lamb_step
            )
            for norms in [(3, 2), (0, 2), (3, 0)]
        ),
        Case(
            "VmapStackAssign", [stacked, *parts], lambda _, *parts: torch.stack(parts)
        ),
        Case("VmapUnstackAssign", [stacked, *parts], lambda x, *_: x.unbind()),
    ]


def sgd_step(param, grad, lr, decay):
    return param - lr * (decay * param - grad)


def momentum_step(param, grad, lr, momentum, dampening, decay, buffer, is_first):
    grad = grad + decay * param
    buffer = grad if is_first else momentum * buffer + (1 - dampening) * grad
    return param - lr * (grad + momentum * buffer), buffer


def amsgrad_step(param, grad, lr, beta1, beta2, eps, decay, step, m, v, most):
    m, v = beta1 * m + (1 - beta1) * grad, beta2 * v + (1 - beta2) * grad.square()
    most, step = most.maximum(v), step + 1
    size = (most / (1 - beta2**step)).sqrt() + eps
    return (
        param * (1 - lr * decay) - lr * m / (1 - beta1**step) / size,
        step,
        m,
        v,
        most,
    )


def next_scale(scale, streak, is_finite):
    grows = bool(is_finite) and streak == 2
    scale = scale * (4 if grows else 1 if is_finite else 0.5)
    return scale, streak + 1 if is_finite and not grows else streak * 0


def optimizer_ops(random):
    """test_optimizers.py compares the steps with PyTorch's own."""
    param, grad, m = random(3, 4), random(3, 4), random(3, 4)
    v, most = random(3, 4).abs(), random(3, 4).abs()

    def scalars(*numbers):
        return [torch.tensor(number, dtype=param.dtype) for number in numbers]

    momentum = [param, grad, *scalars(0.125, 0.75, 0.25, 0.5), m]
    adam = [param, grad, *scalars(0.125, 0.5, 0.75, 2**-6, 0.25, 2), m, v, most]
    return [
        Case("sgd_step", [param, grad, *scalars(0.125, 0.5)], sgd_step, "maximize"),
        *(
            Case("sgd_momentum_step", [*momentum, first], momentum_step, "nesterov")
            for first in torch.tensor([False, True])
        ),
        Case("adam_step", adam, amsgrad_step, "decoupled"),
        Case(
            "global_norm",
            [*(random(3, size) for size in range(9)), random()],
            lambda *all: torch.cat([x.flatten() for x in all]).norm(),
            statistics=(0,),
        ),
        *(
            Case(
                "clip_factor",
                scalars(norm, 2),
                lambda n, m: (m / (n + 1e-6)).clamp(0, 1),
            )
            for norm in (0, 8, math.inf)
        ),
        *(
            Case(
                "update_loss_scale",
                [*scalars(8), torch.tensor(streak).int(), torch.tensor(is_finite)],
                next_scale,
                "growth 4.0 interval 3",
            )
            for streak, is_finite in [(1, True), (2, True), (2, False)]
        ),
    ]


def layer_norms(x, dy, gamma, beta):
    """Over the last two of three axes."""
    wide = torch.promote_types(x.dtype, torch.float32)
    mean, variance, inv_std = (s.to(wide) for s in norm_statistics(x.double(), 1, 0.25))
    axes = "{begin_norm_axis = 1, begin_params_axis = -2, epsilon = 0.25 : f32}"

    def forward(third):
        def run(x, gamma, beta):
            statistics = norm_statistics(x, 1, 0.25)
            y = F.layer_norm(x, gamma.shape, gamma, beta, 0.25)
            return y, statistics[0], statistics[third]

        return run

    return [
        Case("LayerNorm", [x, gamma, beta], forward(1), axes, (1, 2)),
        Case(
            "layer_norm",
            [x, gamma, beta],
            forward(2),
            "begin_norm_axis -2 epsilon 0.25",
            (1, 2),
        ),
        Case(
            "LayerNormGrad",
            [x, dy, variance, mean, gamma],
            lambda x, dy, _v, _m, gamma: norm_gradients(dy, x, gamma, 0.25),
            axes,
        ),
        Case(
            "layer_norm_grad",
            [dy, x, gamma, mean, inv_std],
            lambda dy, x, gamma, *_: norm_gradients(dy, x, gamma, 0.25),
            "begin_norm_axis 1",
        ),
    ]


def attention(random, form, mask=None, **options):
    q, k, v, dy = (
        random(2, 3, 4, 6),
        random(2, 1, 5, 6),
        random(2, 1, 5, 2),
        random(2, 3, 4, 2),
    )
    masks = [] if mask is None else [mask]

    def attend(q, k, v, *mask):
        return F.scaled_dot_product_attention(q, k, v, *mask, **options)

    def forward(q, k, v, mask=None):
        scores = q @ k.mT * options.get("scale", 6**-0.5)
        if options.get("is_causal"):
            mask = torch.ones(4, 5, dtype=torch.bool).tril()
        if mask is not None:
            is_bool = mask.dtype == torch.bool
            scores = scores.where(mask, -math.inf) if is_bool else scores + mask
        sums = scores.logsumexp(-1).nan_to_num(neginf=0)
        return attend(q, k, v, *([] if options.get("is_causal") else [mask])), sums

    def backward(dy, q, k, v, _y, _sums, *mask):
        return gradient(lambda *qkv: attend(*qkv, *mask), dy, q, k, v)

    wide = torch.promote_types(q.dtype, torch.float32)
    exact = [x.double() if x.is_floating_point() else x for x in (q, k, v, *masks)]
    saved = [result.to(wide) for result in forward(*exact)]
    return [
        Case("attention", [q, k, v, *masks], forward, form, (1,)),
        Case("attention_grad", [dy, q, k, v, *saved, *masks], backward, form),
    ]


def dropout_attention(random):
    q, dy, k, v = (random(2, *sizes) for sizes in [(3, 4, 6)] * 2 + [(1, 5, 6)] * 2)
    seeds = torch.tensor([[0, 1, 2], [-1, 2**63 - 1, -(2**63)]])

    def forward(q, k, v, seeds):
        scores = q @ k.mT * 6**-0.5
        weights = scores.softmax(-1) * dropout_gains(seeds, q, k)
        return weights @ v, scores.logsumexp(-1)

    def backward(dy, q, k, v, _y, _sums, seeds):
        return gradient(lambda *qkv: forward(*qkv, seeds)[0], dy, q, k, v)

    wide, form = torch.promote_types(q.dtype, torch.float32), f"rate {RATE}"
    saved = [x.to(wide) for x in forward(q.double(), k.double(), v.double(), seeds)]
    return [
        Case("dropout_attention", [q, k, v, seeds], forward, form, (1,)),
        Case("dropout_attention_grad", [dy, q, k, v, *saved, seeds], backward, form),
    ]


def cross_entropy(random, shape, labels, form, **options):
    logits = random(*shape)
    dloss = random(*labels.shape) if options.get("reduction") == "none" else random()

    def forward(logits, labels):
        return F.cross_entropy(logits, labels, **options), logits.log_softmax(1)

    def backward(dloss, logs, labels):
        (dlogs,) = gradient(lambda x: F.nll_loss(x, labels, **options), dloss, logs)
        return torch.ops.aten._log_softmax_backward_data(dlogs, logs, 1, logs.dtype)

    return [
        Case("cross_entropy", [logits, labels], forward, form),
        Case(
            "cross_entropy_grad", [dloss, logits.log_softmax(1), labels], backward, form
        ),
    ]


def linear_cross_entropy(random):
    def losses(x, w, labels):
        return F.cross_entropy(x @ w.T, labels, reduction="none")

    operands = [random(4, 3), random(5, 3), torch.tensor([4, -100, 0, 2])]
    return Case("linear_cross_entropy", operands, losses, "chunk 3", statistics=(0,))


def transformer_ops(random):
    tokens, table = torch.tensor([[4, 0, 2], [2, 2, 1]]), random(5, 4)
    # The second query sees no key.
    visible = (random(4, 5) > -0.5) & (torch.arange(4) != 1)[:, None]

    def embedding_grad(dy, tokens):
        return torch.ops.aten.embedding_dense_backward(dy, tokens, 5, 1, False)

    return [
        Case("embedding", [table, tokens.int()], lambda table, i: table[i]),
        Case(
            "embedding_grad",
            [random(2, 3, 4), tokens],
            embedding_grad,
            "rows 5 padding_index 1",
        ),
        *layer_norms(random(2, 3, 4), random(2, 3, 4), random(3, 4), random(3, 4)),
        *attention(random, ""),
        *attention(random, "scale 0.75 causal", scale=0.75, is_causal=True),
        *attention(random, "", visible),
        *attention(random, "", random(3, 1, 5)),
        *cross_entropy(random, (4, 5), torch.tensor([4, -100, 0, 2]), ""),
        *cross_entropy(
            random,
            (2, 5, 3),
            tokens,
            "ignore_index 2 reduction none",
            ignore_index=2,
            reduction="none",
        ),
        *cross_entropy(random, (3, 5), tokens[0], "reduction sum", reduction="sum"),
        linear_cross_entropy(random),
    ]


def all_cases(dtype):
    generator = torch.Generator().manual_seed(0)

    def random(*shape):
        return torch.randn(shape, generator=generator, dtype=torch.float64).to(dtype)

    return cases_on(random)


def cases_on(random):
    """`random` draws a tensor of the given sizes."""
    x, y, dy = random(3, 5), random(3, 5), random(3, 5)
    return [
        *pointwise_prims(x, y, dy, random(3, 5).sigmoid()),
        *softmax_prims(x, dy),
        *tensor_prims(random),
        *update_prims(random),
        *optimizer_ops(random),
        *transformer_ops(random),
        *dropout_attention(random),
    ]
