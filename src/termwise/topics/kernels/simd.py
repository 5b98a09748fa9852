"""Eight doubles that kernels treat as one number.

The model's matrices are too small for BLAS, and its loops too short for Numba to vectorise. With
this type a kernel says what goes in a vector register: eight topics of one word, or the same entry
of eight documents' matrices. LLVM turns it into whatever instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from termwise.base.arrays import Floats
from termwise.base.compiled import helper
from termwise.base.elementary import FRACTION_BITS, ROOT_HALF_BITS, bounded_exp, log_of_parts

WIDTH = 8
Vector: TypeAlias = Any
_instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(64)
_BITS = ir.VectorType(_INDEX, WIDTH)


class _VectorType(types.Type):  # type: ignore[misc]
    """What Numba calls the vector."""


_TYPE = _VectorType("termwise.Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors; a float is repeated in every lane."""
    vectors = []
    for value in values:
        if value.type != _VECTOR:
            first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))
        vectors.append(value)
    return vectors


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = builder.module.declare_intrinsic(f"llvm.{name}.v{WIDTH}f64", fnty=kind)
    return builder.call(function, values, fastmath=("reassoc",))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of an element of a C-contiguous array. No index is negative."""
    kind, index = signature.args[:2]
    places = [values[1]]
    if isinstance(index, types.BaseTuple):
        places = [builder.extract_value(values[1], axis) for axis in range(len(index))]
    array = cgutils.create_struct_proxy(kind)(context, builder, value=values[0])
    offset = _INDEX(0)
    for axis in range(kind.ndim):
        offset = builder.mul(offset, builder.extract_value(array.shape, axis))
        if axis < len(places):
            offset = builder.add(offset, builder.zext(places[axis], _INDEX))
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    """The eight values from `array[index]` on. Indices left out at the end are 0."""
    return _TYPE(array, index), lambda *call: call[1].load(_address(*call), align=8)


@_instruction
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, index, _TYPE), emit


@_instruction
def repeat(_: Any, number: Any) -> Any:
    return _TYPE(number), lambda *call: _vectors(*call)[0]


@_instruction
def pack(_: Any, numbers: Any) -> Any:
    """A tuple of eight floats as a vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _VECTOR(None)
        for lane in range(WIDTH):
            number = builder.extract_value(values[0], lane)
            vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
        return vector

    return _TYPE(numbers), emit


@_instruction
def total(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.DoubleType(), ir.DoubleType()(-0.0), *values)

    return types.float64(_TYPE), emit


@_instruction
def sqrt(_: Any, value: Any) -> Any:
    return _TYPE(_TYPE), lambda *call: _call(call[1], "sqrt", _VECTOR, *call[3])


@_instruction
def larger(_: Any, value: Any, otherwise: Any) -> Any:
    """The maximum in each lane; `otherwise` where `value` is NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = _vectors(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered(">", left, right), left, right)

    return _TYPE(value, otherwise), emit


@_instruction
def _split(_: Any, value: Any) -> Any:
    """Positive numbers as (m, e), where the number is m · 2^e and m lies in [√½, √2)."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits, places = builder.bitcast(values[0], _BITS), _BITS([FRACTION_BITS] * WIDTH)
        lowest = _BITS([ROOT_HALF_BITS] * WIDTH)
        exponent = builder.ashr(builder.sub(bits, lowest), places)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, places)), _VECTOR)
        pair = builder.insert_value(ir.ArrayType(_VECTOR, 2)(None), mantissa, 0)
        return builder.insert_value(pair, builder.sitofp(exponent, _VECTOR), 1)

    return types.UniTuple(_TYPE, 2)(_TYPE), emit


def _define_arithmetic(name: str, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _TYPE if _TYPE in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _vectors(context, builder, signature, values)
        return getattr(builder, instruction)(*operands, flags=("contract",))

    for function in (getattr(operator, name), getattr(operator, f"i{name}")):
        type_callable(function)(lambda _: result_type)
        for kinds in ((_TYPE, _TYPE), (_TYPE, types.float64), (types.float64, _TYPE)):
            lower_builtin(function, *kinds)(emit)


for _names in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _define_arithmetic(*_names)


@helper
def across(a: Floats, i: int, j: int) -> Vector:
    """The same entry of eight matrices."""
    u, v = np.uint64(i), np.uint64(j)
    return pack((a[0, u, v], a[1, u, v], a[2, u, v], a[3, u, v],
                 a[4, u, v], a[5, u, v], a[6, u, v], a[7, u, v]))  # fmt: skip


@helper
def log(value: Vector) -> Vector:
    """The logarithm of positive numbers."""
    mantissa, exponent = _split(value)
    return log_of_parts(mantissa, exponent)


@helper
def exp(value: Vector) -> Vector:
    """exp(x) for x ≤ 0; never below exp(-64)."""
    return bounded_exp(larger(value, -64.0))
