"""The cache on disk, the choice of target, and the profiler."""

import inspect

import numpy
import pytest

import cotan as ct
import cotan.numpy as np

generator = numpy.random.default_rng(0)


def layers(weights, x):
    for w in weights:
        x = np.tanh(x @ w)
    return np.sum(x)


def files(folder):
    return {path: path.stat().st_ino for path in folder.glob("*/*")}


@pytest.mark.parametrize("threads", ["1", "5"])
def test_the_cache_gives_the_same_bits_without_compiling(tmp_path, monkeypatch, threads):
    weights = list(generator.normal(0, 0.1, (4, 96, 96)).astype("f4"))
    x = generator.normal(size=(200, 96)).astype("f4")
    monkeypatch.setenv("COTAN_NUM_THREADS", threads)
    expected = ct.jit(ct.grad(layers))(weights, x)
    monkeypatch.setenv("COTAN_CACHE_DIR", str(tmp_path))
    ct.jit(ct.grad(layers))(weights, x)
    written = files(tmp_path)
    found = ct.jit(ct.grad(layers))(weights, x)
    assert len(written) == 1 and files(tmp_path) == written
    numpy.testing.assert_array_equal(found, expected)


def test_a_cached_kernel_calls_the_present_callback(tmp_path, monkeypatch):
    monkeypatch.setenv("COTAN_CACHE_DIR", str(tmp_path))
    x = numpy.ones(3, "f4")
    for factor in 2, 3:
        scaled = ct.jit(lambda x, k=factor: ct.pure_callback(lambda y: k * numpy.asarray(y), x, x))
        numpy.testing.assert_array_equal(scaled(x), factor * x)


def test_a_constant_that_changes_is_not_stale(tmp_path, monkeypatch):
    monkeypatch.setenv("COTAN_CACHE_DIR", str(tmp_path))
    for size in 3, 300:
        table = numpy.ones(size, "f4")
        for last in 0.0, -0.0, 7.0:
            table[-1] = last
            found = ct.jit(lambda x, table=table: x * table)(1.0)
            assert numpy.asarray(found).tobytes() == table.tobytes()


def test_an_unknown_target_is_named(monkeypatch):
    monkeypatch.setenv("COTAN_TARGET", "abacus")
    with pytest.raises(ValueError, match="unknown target 'abacus' in COTAN_TARGET"):
        ct.jit(lambda x: x + 1)(1.0)


def test_a_profile_counts_work_and_names_lines():
    def product(a, b):
        return a @ b

    a, b = numpy.ones((64, 32), "f4"), numpy.ones((32, 48), "f4")
    profile = ct.profile(product, a, b=b)
    [kernel] = profile.kernels
    assert kernel.name == "contraction 64x48x32"
    assert kernel.lines == f"test_compiling.py:{inspect.getsourcelines(product)[1] + 1}"
    assert (kernel.runs, kernel.flops) == (1, 2 * 64 * 48 * 32)
    assert kernel.bytes == a.nbytes + b.nbytes + 64 * 48 * 4
    assert kernel.seconds == profile.seconds > 0
    assert kernel.roofline >= kernel.flops / profile.peak_flops / kernel.seconds * 0.999 > 0
    assert kernel.name in repr(profile) and kernel.lines in repr(profile)


def test_a_profile_follows_loops_and_dynamic_extents_and_donates_nothing():
    def steps(x):
        return ct.lax.fori_loop(0, 7, lambda _, x: np.roll(x, 1) * 2, x)

    x = ct.device_put(numpy.ones(1000, "f4"))
    jitted = ct.jit(steps, donate_argnums=0)
    compiled = jitted.lower(ct.ShapeDtypeStruct((None,), "f4")).compile()
    kernels = ct.profile(compiled, x).kernels
    assert (7, 7000) in [(k.runs, k.flops) for k in kernels]
    assert [k.seconds for k in kernels] == sorted((k.seconds for k in kernels), reverse=True)
    assert not x.is_deleted()


def test_a_profile_reports_a_run_time_error():
    with pytest.raises(IndexError, match="out of"):
        ct.profile(lambda x, i: x[i], numpy.ones(3, "f4"), numpy.int32(5))
