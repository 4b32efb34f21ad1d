"""Reads what nvcc makes of the cache hints. NVCC names the compiler; no GPU is needed."""

import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).parents[2] / "include"

LOADS = {
    "all_levels": "ld.global.ca",
    "global": "ld.global.cg",
    "streaming": "ld.global.cs",
    "last_use": "ld.global.lu",
    "uncached": "ld.global.cv",
    "read_only": "ld.global.nc",
    "volatile_": "ld.volatile",
}
STORES = {
    "write_back": "st.global.wb",
    "global": "st.global.cg",
    "streaming": "st.global.cs",
    "write_through": "st.global.wt",
    "volatile_": "st.volatile",
}
TYPES = {
    "char": [".u8"],
    "short": [".u16"],
    "float": [".u32"],
    "double": [".u64"],
    "float4": [".v2.u64"],
    "char3": [".u8"] * 3,
    "short3": [".u16"] * 3,
    "float3": [".u32"] * 3,
    "float2": [".u64"],
    "double3": [".u64"] * 3,
    "wide": [".v2.u64"] * 3,
}
WALKS = {
    "plain": "p",
    "strided": "sw::strided_ptr{p, n}",
    "pitched": "sw::pitched_ptr{p, n, sw::bytes{4096}}",
}
LOOP = '_Pragma("unroll 1") for (int i = 0; i < n; ++i)'
PRELUDE = """
#include <stridewise/pointer/load_ptr.hpp>
#include <stridewise/pointer/pitched_ptr.hpp>
#include <stridewise/pointer/store_ptr.hpp>
#include <stridewise/pointer/strided_ptr.hpp>
namespace sw = stridewise;
struct wide { float4 parts[3]; };
"""


def kernel(name, element, body):
    return f'extern "C" __global__ void {name}({element}* p, {element}* out, int n) {{ {body} }}'


def compile_kernels(folder, kernels, form):
    source, target = folder / "kernels.cu", folder / "output"
    source.write_text(PRELUDE + "\n".join(kernels))
    flags = ["-std=c++20", "-arch=sm_90", "-DNDEBUG", f"-I{INCLUDE}", "-Werror=all-warnings"]
    subprocess.run([os.environ["NVCC"], *flags, form, source, "-o", target], check=True)
    return target.read_bytes()


def accesses_in_ptx(folder, kernels):
    """The loads and stores of each kernel, other than those of its parameters."""
    text = compile_kernels(folder, kernels, "-ptx").decode()
    parts = re.split(r"\.entry (\w+)", text)[1:]
    return {
        name: re.findall(r"\b(?:ld|st)\.(?!param)[\w.]+", body)
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


@pytest.fixture(scope="module")
def ptx(tmp_path_factory):
    kernels = []
    for element in TYPES:
        for walk, pointer in WALKS.items():
            for kind, hints in (("load", LOADS), ("store", STORES)):
                for hint in ["normal", *hints]:
                    hinted = f"sw::with_hint<sw::{kind}_hint::{hint}>({pointer})[threadIdx.x]"
                    body = f"*out = {hinted};" if kind == "load" else f"{hinted} = *out;"
                    kernels.append(kernel(f"{kind}_{hint}_{walk}_{element}", element, body))
    return accesses_in_ptx(tmp_path_factory.mktemp("ptx"), kernels)


@pytest.mark.parametrize("element", TYPES)
@pytest.mark.parametrize("walk", WALKS)
@pytest.mark.parametrize(("kind", "hints"), [("load", LOADS), ("store", STORES)])
def test_each_hint_gives_its_instruction_in_the_widest_words(ptx, kind, hints, walk, element):
    def accesses(hint):
        prefix = "ld." if kind == "load" else "st."
        return [a for a in ptx[f"{kind}_{hint}_{walk}_{element}"] if a.startswith(prefix)]

    for hint, opcode in hints.items():
        assert accesses(hint) == [opcode + width for width in TYPES[element]]
    assert accesses("normal")
    assert not [a for a in accesses("normal") if a.startswith(tuple(hints.values()))]


def sections(elf):
    """The content of each section of a 64-bit ELF file, by name."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<3H", elf, 0x3A)
    rows = [struct.unpack_from("<I20xQQ", elf, table + i * size) for i in range(count)]
    strings = elf[rows[names][1] :]
    return {strings[at : strings.index(0, at)].decode(): elf[o : o + n] for at, o, n in rows}


def machine_loads(code):
    """For each load from memory in sm_90 code, whether a later branch jumps back over it."""
    words = [int.from_bytes(code[i : i + 16], "little") for i in range(0, len(code), 16)]
    load_opcodes, branch_opcode = (0x980, 0x981), 0x947
    loops = []
    for at, word in enumerate(words):
        offset = (word >> 16 & 0xFF) | (word >> 34 & 0xFFFF) << 8
        if word & 0xFFF == branch_opcode and offset >> 23:
            loops.append(range(at + 1 + (offset - (1 << 24)) // 4, at))
    loads = [at for at, word in enumerate(words) if word & 0xFFF in load_opcodes]
    return [any(at in loop for loop in loops) for at in loads]


USES = {
    "twice": "*out = *in ^ (*in >> 1);",
    "in_a_loop": f"int s = 1; {LOOP} s = s * s + *in; *out = s;",
    "beside_a_store": f"int s = 1; {LOOP} p[i] = s = s * s + *in; *out = s;",
}


@pytest.fixture(scope="module")
def loads(tmp_path_factory):
    """The last optimiser is the assembler, so only machine code shows what was moved."""
    kernels = [
        kernel(f"{use}_{hint}", "int", f"auto in = sw::with_hint<sw::load_hint::{hint}>(p); {body}")
        for use, body in USES.items()
        for hint in ["normal", *LOADS]
    ]
    found = sections(compile_kernels(tmp_path_factory.mktemp("cubin"), kernels, "-cubin"))
    return lambda use, hint: machine_loads(found[f".text.{use}_{hint}"])


@pytest.mark.parametrize("hint", ["volatile_", "uncached"])
def test_volatile_and_uncached_loads_are_never_merged_or_hoisted(loads, hint):
    assert loads("twice", hint) == [False, False]
    assert loads("in_a_loop", hint) == [True]


@pytest.mark.parametrize("hint", sorted({"normal", *LOADS} - {"volatile_", "uncached"}))
def test_other_loads_are_merged_and_hoisted(loads, hint):
    assert loads("twice", hint) == [False]
    assert loads("in_a_loop", hint) == [False]


@pytest.mark.parametrize("hint", sorted({"normal", *LOADS} - {"read_only"}))
def test_no_load_passes_a_store_that_may_change_it(loads, hint):
    assert loads("beside_a_store", hint) == [True]


def test_no_load_leaves_its_guard(tmp_path):
    body = (
        f"{LOOP} {{ int x = out[i]; if (threadIdx.x > 0) x += in[threadIdx.x - 1]; out[i] = x; }}"
    )
    kernels = [
        kernel(
            f"guarded_{hint}", "int", f"auto in = sw::with_hint<sw::load_hint::{hint}>(p); {body}"
        )
        for hint in LOADS
    ]
    found = accesses_in_ptx(tmp_path, kernels)
    for hint, opcode in LOADS.items():
        assert found[f"guarded_{hint}"].index(opcode + ".u32") > 0, "it must follow the load of x"
