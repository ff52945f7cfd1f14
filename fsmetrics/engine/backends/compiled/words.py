"""Lanes of 64-bit words, for sets that hold a bit for each member."""

import operator
from typing import Any

from llvmlite import ir
from numba import types

from fsmetrics.engine.backends.compiled.vectors import (
    WIDTH,
    LanesType,
    address,
    call,
    define_operator,
    lanewise,
    shuffle,
    vector_of,
)
from fsmetrics.jit import instruction

BITS = 64

define_operator(operator.and_, ir.IRBuilder.and_)
define_operator(operator.or_, ir.IRBuilder.or_)
define_operator(operator.xor, ir.IRBuilder.xor)
define_operator(operator.lshift, ir.IRBuilder.shl)
define_operator(operator.rshift, ir.IRBuilder.lshr)


def _converting(lanes: Any, dtype: Any, convert: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return convert(builder, values[0], vector_of(dtype))

    return LanesType(dtype)(lanes), generate


@instruction
def as_doubles(typing: Any, words: Any) -> Any:
    return _converting(words, types.float64, ir.IRBuilder.sitofp)


@instruction
def bits_of(typing: Any, doubles: Any) -> Any:
    return _converting(doubles, types.int64, ir.IRBuilder.bitcast)


@instruction
def count_bits(typing: Any, words: Any) -> Any:
    """Of each lane, or of a single word."""
    if isinstance(words, LanesType):
        return lanewise(lambda builder, vector: call(builder, "llvm.ctpop", vector), words)
    return words(words), lambda context, builder, signature, values: builder.ctpop(values[0])


@instruction
def rotate_right(typing: Any, words: Any, places: Any) -> Any:
    return lanewise(lambda builder, own, by: call(builder, "llvm.fshr", own, own, by), words, places)


@instruction
def lane_numbers(typing: Any) -> Any:
    return LanesType(types.int64)(), lambda *unused: vector_of(types.int64)(list(range(WIDTH)))


def _set_in(builder: Any, bits: Any) -> Any:
    return builder.bitcast(builder.trunc(bits, ir.IntType(WIDTH)), vector_of(types.boolean))


@instruction
def compress(typing: Any, lanes: Any, kept: Any) -> Any:
    """The lanes whose bits are set, moved to the front."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return call(
            builder, "llvm.experimental.vector.compress", values[0], _set_in(builder, values[1]), values[0]
        )

    return lanes(lanes, kept), generate


@instruction
def lanes_set_in(typing: Any, bits: Any) -> Any:
    """The reverse of `true_lanes`, from the lowest eight bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _set_in(builder, values[0])

    return LanesType(types.boolean)(bits), generate


@instruction
def transpose_bits(typing: Any, source: Any, start: Any, target: Any, place: Any) -> Any:
    """Of the 64 words from `start`, bit j of word i becomes bit i of word j from `place`."""
    square = vector_of(types.int64, BITS)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        words = builder.load(address(context, builder, signature.args, values, square), align=1, typ=square)
        # Swap the corners of ever smaller squares.
        for size in (32, 16, 8, 4, 2, 1):
            low_bits = sum(1 << bit for bit in range(BITS) if not bit & size)
            kept = square([~low_bits if row & size else low_bits for row in range(BITS)])
            turns = square([BITS - size if row & size else size for row in range(BITS)])
            others = shuffle(builder, words, [row ^ size for row in range(BITS)])
            turned = call(builder, "llvm.fshl", others, others, turns)
            words = builder.xor(turned, builder.and_(builder.xor(turned, words), kept))
        builder.store(words, address(context, builder, signature.args[2:], values[2:], square), align=1)

    return types.void(source, start, target, place), generate
