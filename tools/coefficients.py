"""Derives the constants of lib/math.

python tools/coefficients.py | clang-format-22 > lib/math/coefficients.h
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import mpmath as mp
import numpy as np

Real = Any
Function = Callable[[Real], Real]

F32, F64 = 24, 53  # significant bits
POINTS, MOST_TERMS = 160, 40
WINDOW_STEP = 26  # an f32 times a window of 2 / pi stays below 2^50
mp.mp.prec = 240


@dataclass
class Fit:
    """A polynomial for `function`, whose error times `weight` is the caller's relative error."""

    name: str
    meaning: str
    span: tuple[float, float]
    function: Function
    weight: Function
    tolerance: float = 0.4  # in units of roundoff


def fits(bits: int) -> Iterator[Fit]:
    single = bits == F32
    half = 1.002 * float(mp.ln2) / 2  # the margin covers the rounding of a reduction

    def root(f: Function) -> Function:
        return lambda z: f(mp.sqrt(z))

    def odd(name: str, end: float, f: Function) -> Fit:
        meaning = f"({name}(r) - r) / r^3 as a function of r^2, for |r| <= {end:.3g}"
        rest, weight = root(lambda r: (f(r) - r) / r**3), root(lambda r: r**3 / f(r))
        return Fit(f"{name}_rest", meaning, (0, end**2), rest, weight)

    def inverse_ratio(w: Real) -> Real:
        x = mp.sqrt(-mp.expm1(-w))
        return mp.erfinv(x) / x

    def scaled_erfc(t: Real) -> Real:
        x = 3 * (t + 0.375) / (0.625 - t)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1

    def stirling(r: Real) -> Real:
        z = 1 / r
        return z * (mp.loggamma(z) - (z - 0.5) * mp.log(z) + z - mp.log(2 * mp.pi) / 2)

    yield Fit(
        "exp_ratio",
        "(exp(r) - 1) / r, for |r| <= log(2) / 2: enough for a quick exp(r)",
        (-half, half),
        lambda r: mp.expm1(r) / r,
        lambda r: r / mp.exp(r),
        tolerance=3 if single else 0.5,
    )
    yield Fit(
        "exp_rest",
        "(exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2",
        (-half, half),
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
    )
    yield Fit(
        "coth_rest",
        "(r coth(r) - 1) / r^2 as a function of r^2, for |r| <= log(2) / 4",
        (0, half**2 / 4),
        root(lambda r: (r / mp.tanh(r) - 1) / r**2),
        lambda z: z,
    )
    yield odd("sinh", half, mp.sinh)
    yield Fit(
        "cosh_rest",
        "(cosh(r) - 1) / r^2 as a function of r^2, for |r| <= log(2) / 2",
        (0, half**2),
        root(lambda r: (mp.cosh(r) - 1) / r**2),
        lambda z: 2 * z,
    )
    yield Fit(
        "log_rest",
        "2 (atanh(s) - s) / s^3 as a function of s^2, for |s| <= 1/5",
        (0, 0.0401),
        root(lambda s: 2 * (mp.atanh(s) - s) / s**3),
        lambda z: z / 2,
        tolerance=0.5,
    )
    yield Fit(
        "log_tail",
        "2 (atanh(s) - s - s^3 / 3) / s^5 likewise, for a logarithm with ten bits to spare",
        (0, 0.0401),
        root(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
        lambda z: z * z / 2,
        tolerance=2**-9 if single else 2**-12,
    )
    yield odd("sin", 1, mp.sin)
    yield Fit(
        "cos_rest",
        "(cos(r) - 1 + r^2 / 2) / r^4 as a function of r^2, for |r| <= 1",
        (0, 1),
        root(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4),
        root(lambda r: r**4 / mp.cos(r)),
    )
    yield odd("asin", 0.5, mp.asin)
    yield odd("atan", 1, mp.atan)
    yield Fit(
        "erf_center",
        "erf(x) / x - 1 as a function of x^2, for |x| <= 1",
        (0, 1),
        root(lambda x: mp.erf(x) / x - 1),
        root(lambda x: x / mp.erf(x)),
        tolerance=0.8,
    )
    yield Fit(
        "erf_tail",
        "log(erfc(1 + t)) up to where erf rounds to 1, as closely as erf needs it",
        (0, 3 if single else 5),
        lambda t: mp.log(mp.erfc(1 + t)),
        lambda t: mp.erfc(1 + t) + mp.ldexp(8, -bits),
        tolerance=0.8,
    )
    end = 11 if single else 28
    yield Fit(
        "erfc_rest",
        "(1 + 2 x) exp(x^2) erfc(x) - 1 as a function of x / (x + 3) - 3/8, until underflow",
        (-0.375, end / (end + 3) - 0.375),
        scaled_erfc,
        lambda t: 1,
        tolerance=0.6,
    )
    yield Fit(
        "erf_inv_center",
        "erf_inv(x) / x - 1 as a function of w = -log(1 - x^2), for w <= 4",
        (0, 4),
        lambda w: inverse_ratio(w) - 1,
        lambda w: 1 / inverse_ratio(w),
    )
    yield Fit(
        "erf_inv_tail",
        "erf_inv(x) / x - sqrt(w) as a function of 1 / sqrt(w) - 11/32, for w >= 4",
        ((0.25 if single else 0.166) - 11 / 32, 0.5 - 11 / 32),
        lambda t: inverse_ratio((t + 11 / 32) ** -2) - 1 / (t + 11 / 32),
        lambda t: t + 11 / 32,
    )
    yield Fit(
        "stirling_rest",
        "z times what Stirling's formula lacks of lgamma(z), as a function of 1 / z^2, for z >= 4",
        (0, 1 / 16),
        root(stirling),
        mp.sqrt,
        tolerance=2**-5,
    )


def minimax(basis: Any, target: Any) -> Any:
    """Lawson's iteration: least squares, weighted more and more to where the error is large."""
    weights = np.ones(len(target))
    for _ in range(30):
        scale = np.sqrt(weights)
        solution = np.linalg.lstsq(basis * scale[:, None], target * scale, rcond=1e-15)[0]
        weights *= np.abs(basis @ solution - target)
        weights = weights / weights.max() + 1e-9
    return solution


def solve(fit: Fit, bits: int) -> list[float]:
    """The shortest polynomial within the tolerance. Later terms absorb each one's rounding."""
    low, high = map(mp.mpf, fit.span)
    nodes = [low + (high - low) * mp.sinpi((i + 0.5) / POINTS / 2) ** 2 for i in range(POINTS)]
    rows = [(x, fit.function(x), mp.ldexp(abs(fit.weight(x)), bits)) for x in nodes]
    xs, weights = np.array(nodes, float), np.array([w for _, _, w in rows], float)

    def errors(terms: list[Real]) -> Any:
        return np.array([(y - mp.polyval(terms[::-1], x)) * w for x, y, w in rows], float)

    def refine(terms: list[Real], first: int) -> None:
        basis = weights[:, None] * xs[:, None] ** np.arange(first, len(terms))
        sizes = np.abs(basis).max(axis=0)
        for k, step in enumerate(minimax(basis / sizes, errors(terms)) / sizes, first):
            terms[k] += step

    terms: list[Real] = []
    for count in range(1, MOST_TERMS):
        terms.append(mp.mpf(0))
        refine(terms, 0)
        if np.abs(errors(terms)).max() > fit.tolerance:
            continue
        for k in range(count):
            refine(terms, k)
            terms[k] = mp.fadd(terms[k], 0, prec=bits)
        if np.abs(errors(terms)).max() <= fit.tolerance:
            return [float(term) for term in terms]
    raise ArithmeticError(f"no polynomial of {bits} bits fits {fit.name}")


def listed(numbers: list[float]) -> str:
    parts = (number.hex().partition("p") for number in numbers)
    return ", ".join(f"{digits.rstrip('0').rstrip('.')}p{int(power)}" for digits, _, power in parts)


def main() -> None:
    print("// Generated by tools/coefficients.py.")
    print("#ifndef COTAN_MATH_COEFFICIENTS_H\n#define COTAN_MATH_COEFFICIENTS_H\n")
    print('#include "math/function.h"\n')
    for single, double in zip(fits(F32), fits(F64), strict=True):
        print(f"// {single.meaning}.\nstatic const math_polynomial {single.name} = {{")
        print(f".f32 = MATH_TERMS({listed(solve(single, F32))}),")
        print(f".f64 = MATH_TERMS({listed(solve(double, F64))}),\n}};\n")

    ratios = [float(mp.bernoulli(n) / mp.factorial(n)) for n in range(2, 26, 2)]
    print("// B(n) / n! for the Bernoulli numbers B(2), B(4), and so on.")
    print(f"static const double bernoulli_ratios[] = {{{listed(ratios)}}};\n")

    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(20)]
    print("// The bits of 2 / pi, from its integer part on.")
    print(f"static const uint64_t two_over_pi[] = {{{', '.join(f'{w:#018x}' for w in words)}}};")

    print(f"\nenum {{ WINDOW_STEP = {WINDOW_STEP} }};\n")
    print("// Row k is 2 / pi modulo 2^(1 - k WINDOW_STEP), as a sum of two floats.")
    print("static const double two_over_pi_windows[][2] = {")
    for k in range(4):
        modulus = mp.ldexp(2, -k * WINDOW_STEP)
        rest = 2 / mp.pi - modulus * mp.nint(2 / mp.pi / modulus)
        print(f"{{{listed([float(rest), float(rest - float(rest))])}}},")
    print("};\n\n#endif")


if __name__ == "__main__":
    main()
