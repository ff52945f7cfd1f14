"""Arithmetic on lanes, and across them."""

import math
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from llvmlite import ir
from numba import types

from fsmetrics.jit import inlined, instruction
from fsmetrics.jit.internals import cgutils
from fsmetrics.kernels.simd.vectors import (
    INT32,
    WIDTH,
    Lanes,
    LanesType,
    arithmetic,
    call,
    comparing,
    emitted,
    lanewise,
    shuffle,
)


@instruction
def is_single(typing: Any, lanes: Any) -> Any:
    """A constant to the compiler."""
    return types.boolean(lanes), lambda *unused: ir.IntType(1)(lanes.dtype == types.float32)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(comparing(">")(builder, a, b), a, b)


@instruction
def lesser(typing: Any, a: Any, b: Any) -> Any:
    return lanewise(_lesser, a, b)


@instruction
def greater(typing: Any, a: Any, b: Any) -> Any:
    return lanewise(_greater, a, b)


@instruction
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return lanewise(ir.IRBuilder.select, condition, if_true, if_false)


@instruction
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one step where the processor can."""
    return lanewise(lambda builder, *vectors: call(builder, "llvm.fmuladd", *vectors), a, b, c)


@instruction
def magnitude(typing: Any, lanes: Any) -> Any:
    return lanewise(lambda builder, vector: call(builder, "llvm.fabs", vector), lanes)


@instruction
def nearest_whole(typing: Any, lanes: Any) -> Any:
    return lanewise(lambda builder, vector: call(builder, "llvm.rint", vector), lanes)


@instruction
def power_of_two(typing: Any, whole: Any) -> Any:
    """2 ** whole, by writing the exponent's bits. The result must be a normal float."""
    fraction_bits, bias = (52, 1023) if whole.dtype == types.float64 else (23, 127)
    integers = ir.VectorType(ir.IntType(whole.dtype.bitwidth), whole.width)

    def emit(builder: Any, vector: Any) -> Any:
        in_low_bits = builder.fadd(vector, vector.type([2.0**fraction_bits + bias] * whole.width))
        shifted = builder.shl(builder.bitcast(in_low_bits, integers), integers([fraction_bits] * whole.width))
        return builder.bitcast(shifted, vector.type)

    return lanewise(emit, whole)


def _reduction(combine: Callable[..., Any], lanes: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        while half := vector.type.count // 2:
            low, high = list(range(half)), list(range(half, 2 * half))
            vector = combine(builder, shuffle(builder, vector, low), shuffle(builder, vector, high))
        return builder.extract_element(vector, INT32(0))

    return emitted(lanes.dtype(lanes), emit)


@instruction
def total(typing: Any, lanes: Any) -> Any:
    return _reduction(arithmetic("add"), lanes)


@instruction
def totals(typing: Any, several: Any) -> Any:
    """The `total` of each. They are folded into one another, which takes half the steps."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors, width = cgutils.unpack_tuple(builder, values[0]), several.dtype.width
        while width := width // 2:
            lanes = range(vectors[0].type.count * min(2, len(vectors)))
            halves = [[lane for lane in lanes if lane // width % 2 == half] for half in (0, 1)]
            vectors = [
                builder.fadd(*(shuffle(builder, first, half, second) for half in halves))
                for first, second in zip_longest(vectors[::2], vectors[1::2])
            ]
        sums = [builder.extract_element(vectors[0], INT32(place)) for place in range(len(several))]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(several.dtype.dtype, len(several))(several), generate


@instruction
def halves(typing: Any, wide: Any) -> Any:
    """The first eight of sixteen, and the rest."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        both = [shuffle(builder, values[0], list(range(first, first + WIDTH))) for first in (0, WIDTH)]
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(LanesType(wide.dtype), 2)(wide), generate


@instruction
def smallest(typing: Any, lanes: Any) -> Any:
    return _reduction(_lesser, lanes)


@instruction
def largest(typing: Any, lanes: Any) -> Any:
    return _reduction(_greater, lanes)


@instruction
def true_lanes(typing: Any, condition: Any) -> Any:
    """An integer with one bit for each lane, set where the condition holds."""
    bits, word = ir.IntType(condition.width), ir.IntType(64)
    return emitted(
        types.int64(condition), lambda builder, flags: builder.zext(builder.bitcast(flags, bits), word)
    )


_LN2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_EXP2_SERIES = tuple(_LN2**power / math.factorial(power) for power in range(7, -1, -1))


@inlined
def expit(margins: Lanes) -> Lanes:
    """1 / (1 + exp(-margins)). The exponential is a power of two times a Taylor series in the small remainder."""
    # The floor keeps later products clear of subnormal numbers, which are slow.
    floor, first = (-30.0, len(_EXP_SERIES) - 7) if is_single(margins) else (-200.0, 0)
    exponent = greater(0.0 - magnitude(margins), floor)
    whole = nearest_whole(exponent * (1 / _LN2))
    rest = multiply_add(whole, -_LN2, exponent)
    series = multiply_add(rest, _EXP_SERIES[first], _EXP_SERIES[first + 1])
    for term in range(first + 2, len(_EXP_SERIES)):
        series = multiply_add(series, rest, _EXP_SERIES[term])
    odds = series * power_of_two(whole)
    return choose(margins < 0.0, odds, 1.0) / (1.0 + odds)


@inlined
def exp2_single(exponent: Lanes) -> Lanes:
    """2 ** exponent in single precision, for exponents up to 0."""
    exponent = greater(exponent, -60.0)
    whole = nearest_whole(exponent)
    rest = exponent - whole
    series = multiply_add(rest, _EXP2_SERIES[0], _EXP2_SERIES[1])
    for term in range(2, len(_EXP2_SERIES)):
        series = multiply_add(series, rest, _EXP2_SERIES[term])
    return series * power_of_two(whole)
