"""A 64-byte vector for compiled code: 8 doubles or 16 singles.

The loops of the solver are too short for the compiler's own vectoriser, whose set-up and remainders would
cost more than the work. LLVM maps these vectors onto whatever registers the processor has. Nothing here
checks bounds: rows are padded to a whole number of vectors.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

BYTES = 64
LANES = BYTES // 8
SINGLE_LANES = BYTES // 4

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
_INDEX = ir.IntType(32)


class Vector(types.Type):
    """The numba type of a vector."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = BYTES * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@extending.register_model(Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))  # type: ignore[no-untyped-call]


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of ``array[index]`` as a pointer to a vector."""
    kind, index = signature.args[0], arguments[1]
    array = context.make_array(kind)(context, builder, arguments[0])
    indices = cgutils.unpack_tuple(builder, index) if kind.ndim > 1 else [index]
    item = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(item, context.get_value_type(Vector(kind.dtype)).as_pointer())


def _index_type(array: Any) -> Any:
    return types.UniTuple(types.intp, array.ndim) if array.ndim > 1 else types.intp


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes))


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """``load(array, index)``: the vector that starts at ``array[index]``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=4)

    return Vector(array.dtype)(array, _index_type(array)), generate


@_intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """``store(array, index, vector)``: write a vector from ``array[index]`` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=4)

    return types.none(array, _index_type(array), Vector(array.dtype)), generate


@_intrinsic
def spread(_: Any, value: Any) -> Any:
    """``spread(value)``: a float in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(empty, arguments[0], _INDEX(0))
        return _shuffle(builder, first, [0] * signature.return_type.lanes)

    return Vector(value)(value), generate


@_intrinsic
def times(_: Any, left: Any, right: Any) -> Any:
    """``times(left, right)``: the product, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(*arguments)

    return left(left, left), generate


@_intrinsic
def absolute(_: Any, vector: Any) -> Any:
    """``absolute(vector)``: the magnitude of each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, name = arguments[0].type, f"llvm.fabs.v{vector.lanes}f{vector.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        return builder.call(function, arguments)

    return vector(vector), generate


@_intrinsic
def fma(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """``fma(left, right, addend)``: left × right + addend, lane by lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[0], arguments[1], flags=["contract"])
        return builder.fadd(product, arguments[2], flags=["contract"])

    return left(left, left, left), generate


@_intrinsic
def total(_: Any, vector: Any) -> Any:
    """``total(vector)``: the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, half = arguments[0], vector.lanes // 2
        while half:
            low, high = list(range(half)), list(range(half, 2 * half))
            sums = builder.fadd(_shuffle(builder, sums, low), _shuffle(builder, sums, high))
            half //= 2
        return builder.extract_element(sums, _INDEX(0))

    return vector.dtype(vector), generate
