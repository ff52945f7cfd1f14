"""Lanes of 64-bit words, for sets that hold a bit for each member."""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from fsmetrics.jit import instruction
from fsmetrics.jit.internals import cgutils, processor_has
from fsmetrics.kernels.simd.vectors import (
    INT32,
    WIDTH,
    LanesType,
    call,
    converted,
    define_operator,
    emitted,
    lanewise,
    shuffle,
    vector_of,
)

BITS = 64

define_operator(operator.and_, ir.IRBuilder.and_)
define_operator(operator.or_, ir.IRBuilder.or_)
define_operator(operator.xor, ir.IRBuilder.xor)
define_operator(operator.lshift, ir.IRBuilder.shl)
define_operator(operator.rshift, ir.IRBuilder.lshr)


@instruction
def as_doubles(typing: Any, words: Any) -> Any:
    return converted(ir.IRBuilder.sitofp, words, types.float64)


@instruction
def bits_of(typing: Any, double: Any) -> Any:
    return emitted(
        types.int64(types.float64), lambda builder, value: builder.bitcast(value, ir.IntType(BITS))
    )


@instruction
def count_bits(typing: Any, words: Any) -> Any:
    """Of each lane, or of a single word."""
    if isinstance(words, LanesType):
        return lanewise(lambda builder, vector: call(builder, "llvm.ctpop", vector), words)
    return emitted(words(words), ir.IRBuilder.ctpop)


@instruction
def lowest_bits(typing: Any, words: Any) -> Any:
    """The position of each lane's lowest bit that is set."""
    return lanewise(lambda builder, vector: call(builder, "llvm.cttz", vector, ir.IntType(1)(0)), words)


@instruction
def lane_numbers(typing: Any) -> Any:
    return LanesType(types.int64)(), lambda *unused: vector_of(types.int64)(list(range(WIDTH)))


def _set_in(builder: Any, bits: Any) -> Any:
    return builder.bitcast(builder.trunc(bits, ir.IntType(WIDTH)), vector_of(types.boolean))


def _store_kept_by_halves(builder: Any, first: Any, vector: Any, bits: Any) -> None:
    """A table says how to shuffle the 32-bit parts of four lanes, for each set of those that are kept."""
    parts, half = ir.VectorType(INT32, WIDTH), WIDTH // 2
    orders = [
        np.argsort(~kept >> np.arange(WIDTH) // 2 & 1, kind="stable").tolist() for kept in range(2**half)
    ]
    shuffles = ir.ArrayType(parts, len(orders))(list(map(parts, orders)))
    table = cgutils.global_constant(builder.module, builder.module.get_unique_name("shuffles"), shuffles)
    permute = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(parts, [parts, parts]), "llvm.x86.avx2.permd"
    )
    for start in (0, half):
        own = builder.and_(builder.lshr(bits, bits.type(start)), bits.type(2**half - 1))
        lanes = builder.bitcast(shuffle(builder, vector, list(range(start, start + half))), parts)
        order = builder.load(builder.gep(table, [INT32(0), own]), align=1, typ=parts)
        builder.store(
            builder.call(permute, [lanes, order]), builder.bitcast(first, parts.as_pointer()), align=1
        )
        first = builder.gep(first, [builder.ctpop(own)])


@instruction
def store_kept(typing: Any, array: Any, start: Any, lanes: Any, kept: Any) -> Any:
    """Store the lanes whose bits are set, side by side. The rest of the eight places may be overwritten."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector, bits = values[2:]
        first = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        if processor_has("avx512f"):
            packed = call(
                builder, "llvm.experimental.vector.compress", vector, _set_in(builder, bits), vector
            )
            builder.store(packed, builder.bitcast(first, vector.type.as_pointer()), align=1)
            return
        if processor_has("avx2") and array.dtype.bitwidth == BITS:
            _store_kept_by_halves(builder, first, vector, bits)
            return
        for lane in range(WIDTH):  # LLVM's own way round the missing instruction is far slower
            before = builder.ctpop(builder.and_(bits, bits.type(2**lane - 1)))
            builder.store(builder.extract_element(vector, INT32(lane)), builder.gep(first, [before]))

    fits = array.layout == "C" and array.dtype == lanes.dtype
    return (types.void(array, types.int64, lanes, types.int64), generate) if fits else None


@instruction
def lanes_set_in(typing: Any, bits: Any) -> Any:
    """The reverse of `true_lanes`, from the lowest eight bits."""
    return emitted(LanesType(types.boolean)(bits), _set_in)
