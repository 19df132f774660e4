"""SIMD vectors of 32-bit lanes for numba kernels, implemented as LLVM intrinsics.

numba neither keeps a block of accumulators in registers nor emits the multiply-add instruction for
16-bit pairs (pmaddwd). These operations do, with a portable fallback for other CPUs. A lane holds
one int32 or, in the `*_pairs` operations, two int16 values.

Indices are flat element offsets and are not bounds-checked. numba's cache does not track this file:
after editing it, delete the package's `__pycache__` directories.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

# Lanes per register and the instruction for `multiply_add_pairs`, by CPU feature. The instruction
# is named explicitly because LLVM reorders the portable form and then fails to match it.
_INSTRUCTION_SETS = {
    "+avx512bw": (16, "llvm.x86.avx512.pmaddw.d.512"),
    "+avx2": (8, "llvm.x86.avx2.pmadd.wd"),
    "+sse2": (4, "llvm.x86.sse2.pmadd.wd"),
}
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANE_COUNT, _MULTIPLY_ADD_INSTRUCTION = next(
    (
        instruction_set
        for name, instruction_set in _INSTRUCTION_SETS.items()
        if name in _FEATURES.split(",")
    ),
    (4, ""),
)

INT16 = ir.IntType(16)
INT32 = ir.IntType(32)
REGISTER = ir.VectorType(INT32, LANE_COUNT)


class Vector(types.Type):
    """The numba type of a vector whose `lane_count` is a multiple of LANE_COUNT."""

    def __init__(self, lane_count: int) -> None:
        self.register_count = lane_count // LANE_COUNT
        super().__init__(f"Vector({lane_count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.ArrayType(REGISTER, vector.register_count))


def _shuffle_lanes(builder: Any, lane_indices: Iterable[int], register: Any) -> Any:
    order = list(lane_indices)
    return builder.shuffle_vector(register, register, ir.VectorType(INT32, len(order))(order))


def _broadcast_value(builder: Any, value: Any, vector: Vector) -> Any:
    scalar = builder.bitcast(value, ir.VectorType(INT32, 1))
    register = _shuffle_lanes(builder, [0] * LANE_COUNT, scalar)
    return cgutils.pack_array(builder, [register] * vector.register_count)


def _reinterpret_as_int16(builder: Any, register: Any) -> Any:
    return builder.bitcast(register, ir.VectorType(INT16, 2 * LANE_COUNT))


def _call_intrinsic(builder: Any, name: str, return_type: Any, *values: Any) -> Any:
    function_type = ir.FunctionType(return_type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), values)


def _compute_addresses(
    context: Any, builder: Any, array_type: Any, values: Any, vector: Vector
) -> list[Any]:
    data = context.make_array(array_type)(context, builder, values[0]).data
    start = builder.bitcast(builder.gep(data, [values[1]]), REGISTER.as_pointer())
    return [
        builder.gep(start, [INT32(register_index)])
        for register_index in range(vector.register_count)
    ]


def _map_registers(build: Callable[..., Any]) -> Callable[..., Any]:
    """Return a code generator that applies `build(builder, *registers)` register-wise."""

    def generate(context: Any, builder: Any, signature: Any, vectors: Any) -> Any:
        groups = zip(*(cgutils.unpack_tuple(builder, vector) for vector in vectors), strict=True)
        return cgutils.pack_array(builder, [build(builder, *group) for group in groups])

    return generate


def _make_binary_intrinsic(build: Callable[..., Any]) -> Any:
    """Return an intrinsic on two vectors, given `build(builder, a, b)` on two registers."""

    def build_signature(typing_context: Any, a: Any, b: Any) -> Any:
        return a(a, a), _map_registers(build)

    return intrinsic(build_signature)


@intrinsic(prefer_literal=True)
def fill_vector(typing_context: Any, value: Any, lane_count: Any) -> Any:
    """Broadcast `value` to `lane_count` lanes. `lane_count` must be a compile-time constant."""
    vector = Vector(lane_count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _broadcast_value(builder, values[0], vector)

    return vector(types.int32, lane_count), generate


@intrinsic(prefer_literal=True)
def broadcast_element(typing_context: Any, array: Any, index: Any, lane_count: Any) -> Any:
    """Broadcast the int32 at `index` of `array` to `lane_count` lanes, a constant."""
    vector = Vector(lane_count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return _broadcast_value(builder, builder.load(builder.gep(data, [values[1]])), vector)

    return vector(array, types.intp, lane_count), generate


@intrinsic(prefer_literal=True)
def load_vector(typing_context: Any, array: Any, index: Any, lane_count: Any) -> Any:
    """Load `lane_count` lanes from `array` at `index`. `lane_count` must be a constant."""
    vector = Vector(lane_count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = _compute_addresses(context, builder, array, values, vector)
        return cgutils.pack_array(
            builder, [builder.load(address, align=1) for address in addresses]
        )

    return vector(array, types.intp, lane_count), generate


@intrinsic
def store_vector(typing_context: Any, array: Any, index: Any, vector: Any) -> Any:
    """Store `vector` in `array` at `index`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for register_index, address in enumerate(
            _compute_addresses(context, builder, array, values, vector)
        ):
            builder.store(builder.extract_value(values[2], register_index), address, align=1)

    return types.void(array, types.intp, vector), generate


@intrinsic
def load_bytes(typing_context: Any, array: Any, index: Any) -> Any:
    """Load 2 * LANE_COUNT uint8 values at `index`, zero-extended to int16 pairs."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (address,) = _compute_addresses(context, builder, array, values, signature.return_type)
        byte_pointer = builder.bitcast(
            address, ir.VectorType(ir.IntType(8), 2 * LANE_COUNT).as_pointer()
        )
        pairs = builder.zext(
            builder.load(byte_pointer, align=1), ir.VectorType(INT16, 2 * LANE_COUNT)
        )
        return cgutils.pack_array(builder, [builder.bitcast(pairs, REGISTER)])

    return Vector(LANE_COUNT)(array, types.intp), generate


@intrinsic
def sum_lanes(typing_context: Any, vector: Any) -> Any:
    """Return the sum of a `vector` of LANE_COUNT lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (register,) = cgutils.unpack_tuple(builder, values[0])
        return _call_intrinsic(builder, f"llvm.vector.reduce.add.v{LANE_COUNT}i32", INT32, register)

    return types.int32(vector), generate


@intrinsic
def select_where_less(typing_context: Any, a: Any, b: Any, if_true: Any, if_false: Any) -> Any:
    """Return `if_true` in the lanes where a < b, and `if_false` in the others."""

    def build(builder: Any, a: Any, b: Any, if_true: Any, if_false: Any) -> Any:
        return builder.select(builder.icmp_signed("<", a, b), if_true, if_false)

    return a(a, a, a, a), _map_registers(build)


@_make_binary_intrinsic
def subtract_pairs(builder: Any, a: Any, b: Any) -> Any:
    """Return (a0 - b0, a1 - b1) in each lane."""
    return builder.bitcast(
        builder.sub(_reinterpret_as_int16(builder, a), _reinterpret_as_int16(builder, b)), REGISTER
    )


@_make_binary_intrinsic
def multiply_pairs(builder: Any, a: Any, b: Any) -> Any:
    """Return (a0 * b0, a1 * b1) in each lane."""
    return builder.bitcast(
        builder.mul(_reinterpret_as_int16(builder, a), _reinterpret_as_int16(builder, b)), REGISTER
    )


@_make_binary_intrinsic
def multiply_add_pairs(builder: Any, a: Any, b: Any) -> Any:
    """Return a0 * b0 + a1 * b1 in each lane."""
    if _MULTIPLY_ADD_INSTRUCTION:
        return _call_intrinsic(
            builder,
            _MULTIPLY_ADD_INSTRUCTION,
            REGISTER,
            _reinterpret_as_int16(builder, a),
            _reinterpret_as_int16(builder, b),
        )
    wide_type = ir.VectorType(INT32, 2 * LANE_COUNT)
    products = builder.mul(
        *(builder.sext(_reinterpret_as_int16(builder, operand), wide_type) for operand in (a, b))
    )
    return builder.add(
        *(_shuffle_lanes(builder, range(parity, 2 * LANE_COUNT, 2), products) for parity in (0, 1))
    )


def _register_operator(
    python_operator: Callable[..., Any], instruction: Callable[..., Any]
) -> None:
    operation = _make_binary_intrinsic(instruction)
    overload(python_operator)(
        lambda a, b: (lambda a, b: operation(a, b)) if isinstance(a, Vector) else None
    )


# These wrap around on overflow.
_register_operator(operator.add, ir.IRBuilder.add)
_register_operator(operator.iadd, ir.IRBuilder.add)
_register_operator(operator.sub, ir.IRBuilder.sub)
