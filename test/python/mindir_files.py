"""Writes MindIR files by hand, for what MindSpore's CPU build cannot export."""

import os

import numpy as np

from graph_opt.mindspore.schema import Kind, Model

_CODES = {"f4": 1, "u1": 2, "i4": 6, "i8": 7, "b1": 9, "f2": 10, "f8": 11, "c8": 14}
MONAD = object()
W = np.arange(6, dtype="f").reshape(2, 3)


def describe(tensor, dtype, shape):
    tensor.data_type = _CODES[np.dtype(dtype).str[1:]]
    tensor.dims.extend(shape)
    return tensor


def set_value(attribute, value, in_tuple=False):
    if value is MONAD:
        attribute.type = Kind.STATE
    elif value is None:
        attribute.type = Kind.NONE
    elif isinstance(value, tuple):
        attribute.type = Kind.TUPLE
        for element in value:
            set_value(attribute.values.add(), element, in_tuple=True)
    elif isinstance(value, dict):
        attribute.type = Kind.DICT
        for key, element in value.items():
            entry = attribute.values.add(name=key.encode())
            set_value(entry.values.add(), element, in_tuple=True)
    elif isinstance(value, np.ndarray | np.generic):
        attribute.type = Kind.TENSORS
        tensor = describe(attribute.tensors.add(), value.dtype, value.shape)
        tensor.raw_data = value.tobytes()
    else:
        attribute.type, one, many = {
            bool: (Kind.BOOL, "i", "ints"),
            int: (Kind.INT64, "i", "ints"),
            float: (Kind.FLOAT, "f", "floats"),
            str: (Kind.STRING, "s", "strings"),
        }[type(value)]
        value = {bool: int, str: str.encode}.get(type(value), type(value))(value)
        if in_tuple:
            getattr(attribute, many).append(value)
        else:
            setattr(attribute, one, value)


class Graph:
    def __init__(self, file, message, name):
        self.file, self.message, self.name = file, message, name
        message.name = name.encode()

    def input(self, name, shape, dtype="f4"):
        info = self.message.input.add(name=f"{self.name}:{name}".encode())
        describe(info.tensor.add(), dtype, shape)
        return info.name.decode()

    def weight(self, name, array):
        tensor = self.message.parameter.add(name=f"{self.name}:{name}".encode())
        describe(tensor, array.dtype, array.shape).raw_data = array.tobytes()
        return tensor.name.decode()

    def _node(self, op_type):
        self.file.count += 1
        name = f"{self.name}:{self.file.count}".encode()
        return self.message.node.add(output=[name], op_type=op_type.encode())

    def constant(self, value):
        node = self._node("Constant")
        set_value(node.attribute.add(name=b"value"), value)
        return node.output[0].decode()

    def call(self, callee, *operands, shape=None, dtype="f4", **labels):
        """Operands that are not names become constants."""
        names = [x if isinstance(x, str) else self.constant(x) for x in operands]
        node = self._node(f"REF::{callee}")
        node.input.extend(name.encode() for name in names)
        if shape is not None:
            declared = node.attribute.add(name=b"shape", type=Kind.TENSORS)
            describe(declared.tensors.add(), dtype, shape)
        for name, value in labels.items():
            set_value(node.primal_attr.add(name=name.encode()), value)
        return node.output[0].decode()

    def op(self, primitive, *operands, shape=None, dtype="f4", **attributes):
        table = self.file.message.primitives
        entry = table.add(name=f"{primitive}:p{len(table)}".encode())
        entry.op_type = primitive.encode()
        for name, value in attributes.items():
            set_value(entry.attribute.add(name=name.encode()), value)
        return self.call(entry.name.decode(), *operands, shape=shape, dtype=dtype)

    def returns(self, name):
        self.message.output.add(name=name.encode())
        return self.name


class File:
    def __init__(self):
        self.message = Model(ir_version=b"0.1.1", little_endian=True)
        self.count = 0
        self.root = Graph(self, self.message.graph, "root")

    def graph(self, name, lazy=False):
        graph = Graph(self, self.message.functions.add(), name)
        if lazy:
            set_value(graph.message.attribute.add(name=b"no_inline"), True)
        return graph

    def save(self, folder):
        path = folder / "net.mindir"
        path.write_bytes(self.message.SerializeToString())
        return path


def product_file(encoding="2.3"):
    """sum(x @ transposed w, axis 1), then w -= 1."""
    file = File()
    root = file.root
    w, x = root.weight("w", W), root.input("x", [4, 3])
    loaded = root.op("Load", w, MONAD)
    if encoding == "2.3":
        y = root.op("MatMul", x, loaded, False, True, shape=[4, 2])
        total = root.op("ReduceSum", y, (1,), False, False, shape=[4])
    else:
        y = root.op("MatMul", x, loaded, shape=[4, 2], transpose_b=True)
        total = root.op("ReduceSum", y, (1,), shape=[4], keep_dims=False)
    root.op("AssignSub", w, np.ones_like(W), root.op("UpdateState", MONAD, loaded))
    root.returns(total)
    if encoding == "1.6":
        to_oldest_encoding(file.message)
    return file


def to_oldest_encoding(model):
    table = {b"REF::" + entry.name: entry for entry in model.primitives}
    for node in model.graph.node:
        if entry := table.get(node.op_type):
            node.op_type = entry.op_type
            node.attribute.extend(entry.attribute)
        for attribute in node.attribute:
            if attribute.name == b"shape":
                attribute.name, attribute.ref_attr_name = b"", b"shape:shape1,"
            elif attribute.type == Kind.TUPLE:
                attribute.ints.extend(each.ints[0] for each in attribute.values)
                attribute.ref_attr_name = b"scalar:Tuple[value1,],"
                attribute.type = Kind.INT64
                del attribute.values[:]
            elif attribute.type == Kind.STATE:
                attribute.ref_attr_name, attribute.type = b"Monad:UMonad", 0
            else:
                form = b"tensor" if attribute.tensors else b"scalar"
                attribute.ref_attr_name = form + b":value0"
    del model.primitives[:]


def external_file(folder, location="data", offset=64, length=W.nbytes):
    folder.mkdir(exist_ok=True)
    (folder / "data").write_bytes(b"\1" + bytes(63) + W.tobytes())
    file = product_file()
    weight = file.message.graph.parameter[0]
    weight.ClearField("raw_data")
    place = weight.external_data
    place.location, place.offset, place.length = os.fsencode(location), offset, length
    return file
