"""Damages MindIR files, and checks what the importer makes of them."""

import contextlib
import random
import signal
from collections import Counter

from checkout import SANITIZED
from resource_caps import capped_growth

import graph_opt
from graph_opt.mindspore.schema import Model

INTEGERS = [*range(-2, 6), *range(30), 64, 65, 2**14, 2**20, 2**31 - 1, -(2**31)]
LARGE_INTEGERS = [2**31, 2**40, -(2**40), 2**62, 2**63 - 1, -(2**63)]
REALS = [0.0, -1.0, 0.5, 1e-40, 3e38, float("inf"), float("nan")]
_WORDS = [
    *(b"", b"\xff\0", b'"}{0}', b"..", b"REF::", b"Monad:UMonad", b"none", b"type:"),
    *(b"shape:", b"shape:Tuple[a,b,],", b"scalar:Tuple[a,Tuple[", b"scalar:]]["),
]
# Thousands of times what a case takes: only one that never ends meets it.
_CPU_SECONDS = 30


def flip_bytes(generator, data):
    data = bytearray(data)
    for _ in range(generator.choice([1, 1, 2, 4])):
        place, other = (generator.randrange(len(data)) for _ in range(2))
        if generator.random() < 0.1:
            data[place : place + 4] = data[other : other + generator.randint(1, 8)]
        else:
            data[place] = generator.choice([data[place] ^ 1, generator.randrange(256)])
    return data


def _messages(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for each in [value] if hasattr(value, "ListFields") else value:
                yield from _messages(each)


def _draw(generator, field, messages):
    """A value for the field: often one that the same field has elsewhere."""
    if field.type == field.TYPE_BYTES:
        message = generator.choice(messages)
        known = [getattr(message, key, b"") for key in (field.name, "name", "output")]
        names = [x for each in known for x in ([each] if type(each) is bytes else each)]
        word = generator.choice([x for x in names if x and type(x) is bytes] or _WORDS)
        return generator.choice([word] * 4 + [b"REF::" + word])
    if field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE):
        return generator.choice(REALS)
    if field.type == field.TYPE_BOOL:
        return generator.random() < 0.5
    large = LARGE_INTEGERS if field.type == field.TYPE_INT64 else []
    number = generator.choice(INTEGERS + large)
    return abs(number) if field.type == field.TYPE_UINT64 else number


def _change_field(generator, messages):
    message = generator.choice(messages)
    present = [field for field, _ in message.ListFields()]
    field = generator.choice(present * 8 + list(message.DESCRIPTOR.fields))
    value, way = getattr(message, field.name), generator.random()
    is_list = hasattr(value, "extend")
    if is_list and value and way < 0.6:
        place = generator.randrange(len(value))
        if field.message_type or way < 0.1:
            del value[place]
        else:
            value[place] = _draw(generator, field, messages)
    elif way < 0.1:
        message.ClearField(field.name)
    elif field.message_type:
        kin = [each for each in messages if field.message_type == each.DESCRIPTOR]
        data = generator.choice(kin).SerializeToString() if kin else b""
        (value.add() if is_list else value).MergeFromString(data)
    elif is_list:
        value.append(_draw(generator, field, messages))
    else:
        setattr(message, field.name, _draw(generator, field, messages))


def change_fields(generator, data):
    model = Model.FromString(data)
    for _ in range(generator.choice([1, 1, 2, 4])):
        _change_field(generator, list(_messages(model)))
    return model.SerializeToString()


@contextlib.contextmanager
def bounded():
    """A hang or a bomb fails the test, and leaves the machine alone."""

    def give_up(*_):
        raise AssertionError(f"it takes over {_CPU_SECONDS} s")

    before = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    try:
        with contextlib.nullcontext() if SANITIZED else capped_growth(2**29):
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def check_cases(path, count, make):
    """Each `make(generator)` must import, or be refused for what it holds."""
    outcomes = Counter()
    for seed in range(count):
        generator = random.Random(seed)
        path.write_bytes(make(generator))
        try:
            with bounded():
                graph_opt.from_mindir(path, generator.choice([1] * 7 + [2]))
            outcomes["imported"] += 1
        except graph_opt.Error as error:
            assert "out of memory" not in str(error), f"case {seed}, left in {path}"
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(f"case {seed}, left in {path}")
            raise
    assert min(outcomes["imported"], outcomes["refused"]) > 0, outcomes
