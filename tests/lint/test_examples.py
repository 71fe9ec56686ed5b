import pytest

from tests.lint.samples import checkout_of, lint
from tests.support import missing
from triage.lint.changes import compare
from triage.lint.examples import clang
from triage.lint.examples.dialects import OPENCL_C

API = """#include <hip/amd_detail/elsewhere.h>
typedef struct Module* hipModule_t;
struct dim3 { dim3(unsigned x = 1); };
struct hipProperties { int warpSize; };
int hipMalloc(void** pointer, unsigned long bytes);
int hipModuleLoad(hipModule_t* module, const char* name);
int hipConfigureCall(dim3 grid, dim3 block, unsigned long shared = 0, void* stream = 0);
int __hipPushCallConfiguration(dim3 grid, dim3 block, unsigned long shared = 0, void* stream = 0);
"""


@pytest.fixture
def program():
    return clang.find_clang() or missing("clang")


def compiled(program, language, examples, **options):
    files = {f"{name}.md": f"```{language}\n{text}\n```\n" for name, text in examples.items()}
    defects = lint({"include/hip/hip_runtime_api.h": API, **files}, clang=program, **options)
    return {defect.path.removesuffix(".md"): defect for defect in defects}


@pytest.mark.slow
def test_hip_errors_are_told_from_what_a_fragment_lacks(program):
    defects = compiled(
        program,
        "cpp",
        {
            "argument": "hipModule_t module;\nhipModuleLoad(module, name);",
            "count": "CHECK(hipMalloc(&pointer));",
            "member": "hipProperties properties;\nint size = properties.wrapWidth;",
            "semicolon": "void* p;\nhipMalloc(&p, 4)\nuse(p);",
            "kernel": "__global__ scale(float* a) {\n  ...\n}",
            "launch": "__global__ void scale(float* a, int n) {}\n\nscale<<<dim3(n), dim3(m)>>>(data);",
            "unknown": "hipTeleport(1);",
            "fragment": "#include <other.h>\nThing thing = make(size);\n...\nhipMalloc(&thing.data, size * 2);",
            "mixed": "__global__ void k(float4* a) {\n  a[i].x = 1;\n}\nhipLaunchKernelGGL(k, n, 64, 0, 0, a);",
            "on_purpose": "hipMalloc(1);  // error: it takes two",
            "elided": "hipModuleLoad(...);",
        },
    )
    assert {name: defect.line for name, defect in defects.items()} == {
        "argument": 3,
        "count": 2,
        "member": 3,
        "semicolon": 3,
        "kernel": 2,
        "launch": 4,
        "unknown": 2,
    }
    assert defects["argument"].message.startswith("clang: no matching function for call to 'hipModuleLoad': ")
    assert defects["semicolon"].right == "hipMalloc(&p, 4);"


def test_opencl_c_needs_no_headers(program):
    examples = {
        "count": "kernel void k(global float* a) {\n  a[0] = clamp(a[0], 1.0f);\n}",
        "semicolon": "float4 a = (float4)(1.0f)\nfloat b = a.x;",
        "sound": "gentype twice(gentype x);\nint i = get_global_id(0);\nout[i] = twice(in[i]);",
    }
    assert set(compiled(program, "opencl_c", examples)) == {"count", "semicolon"}


def test_a_change_adds_only_the_errors_of_the_examples_that_it_edits(program):
    page = "```opencl_c\nint a = clamp(1);\n```\n\n{}\n\n```opencl_c\nint b = min({});\n```\n"
    base = checkout_of({"a.md": page.format("Old.", "1, 2")}, clang=program)
    added, removed = compare(base, base.edited({"a.md": page.format("New.", "1").encode()}))
    assert ([defect.wrong for defect in added], removed) == (["int b = min(1);"], [])


@pytest.mark.slow
def test_sycl_is_compiled_only_with_its_headers(program, tmp_path):
    (tmp_path / "sycl").mkdir()
    (tmp_path / "sycl/sycl.hpp").write_text("namespace sycl { struct queue { void wait(); }; }")
    examples = {"member": "sycl::queue q;\nq.pause();\nint a = 1;", "sound": "sycl::queue q;\nq.wait();\nint a = 1;"}
    assert compiled(program, "cpp", examples) == {}
    assert set(compiled(program, "cpp", examples, headers=(tmp_path,))) == {"member"}


@pytest.mark.parametrize("name", ["{outside}", "../outside.h"])
def test_no_file_outside_the_headers_can_be_included(program, tmp_path, name):
    (tmp_path / "outside.h").write_text("#error it was read\n")
    (folder := tmp_path.resolve() / "work").mkdir()
    (source := folder / "unit").write_text(f'#include "{name.format(outside=tmp_path / "outside.h")}"\n')
    [error] = clang.Clang(program, folder, []).run([source], [*OPENCL_C.flags, "-fsyntax-only"])
    assert error.message.endswith("file not found")


@pytest.mark.slow
def test_an_example_that_never_ends_is_stopped(program, tmp_path):
    macros = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
    (source := tmp_path.resolve() / "unit").write_text(f"#define M0 ;\n{macros}void f() {{ M40 }}\n")
    assert clang.Clang(program, source.parent, []).run([source], [*OPENCL_C.flags, "-fsyntax-only"], seconds=1) is None


@pytest.mark.parametrize("name", ["shortcut.h", "linked/outside.h"])
def test_a_link_among_the_headers_does_not_lead_out_of_them(program, tmp_path, name):
    (tmp_path / "outside.h").write_text("#error it was read\n")
    (headers := tmp_path.resolve() / "headers").mkdir()
    (headers / "own.h").write_text("int own(void);\n")
    (headers / "shortcut.h").symlink_to(tmp_path / "outside.h")
    (headers / "linked").symlink_to(tmp_path)
    (folder := tmp_path.resolve() / "work").mkdir()
    (source := folder / "unit").write_text(f"#include <own.h>\n#include <{name}>\n")
    [error] = clang.Clang(program, folder, [headers]).run([source], [*OPENCL_C.flags, "-fsyntax-only"])
    assert error.message == f"'{name}' file not found"


@pytest.mark.slow
def test_a_library_that_only_uses_hip_may_call_any_of_its_functions(program):
    files = {"src/heap.h": "void grow() { hipMalloc(&p, 4); }\n", "a.md": "```cpp\nhipSetDevice(0);\n```\n"}
    assert lint(files, clang=program) == []
