"""The native number parser and printers, against exact arithmetic, NumPy and Python."""

import locale
from decimal import Decimal, localcontext

import numpy as np
import pytest

from fastvec._native import core


def printed(values, style):
    return bytes(core.print_vector_rows(b"k\n", values.reshape(1, -1), style)).decode().split()[1:]


def parsed(numbers):
    line = f"k {' '.join(numbers)}\n".encode()
    keys, values, _ = core.parse_vector_rows(line, len(numbers), False, True)
    return values[0] if keys else None


@pytest.fixture(scope="module")
def floats():
    """Random bit patterns, typical weights, and the neighbours of each power of 2 and of 10."""
    random = np.random.default_rng(0)
    powers = np.float32([2.0**n for n in range(-149, 128)] + [10.0**n for n in range(-44, 39)])
    bits = np.concatenate(
        [
            random.integers(0, 1 << 32, 20_000),
            random.standard_normal(20_000, np.float32).view(np.uint32),
            (powers.view(np.uint32)[:, None] + np.arange(-1, 3)).ravel(),
            [0, 0x80000000, 0x7F7FFFFF, 0xFF7FFFFF],
        ]
    )
    values = bits.astype(np.uint32).view(np.float32)
    return values[np.isfinite(values)]


def test_shortest_digits_are_numpys(floats):
    expected = [Decimal(np.format_float_scientific(value)) for value in floats]
    assert list(map(Decimal, printed(floats, "shortest"))) == expected


def test_shortest_spelling():
    spellings = "0.0 -0.0 1.0 -12.5 0.00011 1e-04 1.25e-07 999999.0 1e+06 3.4028235e+38 1e-45"
    assert printed(np.float32(spellings.split()), "shortest") == spellings.split()


def test_shortest_digits_read_back_exactly(floats):
    assert parsed(printed(floats, "shortest")).tobytes() == floats.tobytes()


def test_fixed_is_percent_f(floats):
    assert printed(floats, "fixed") == [f"{value:f}" for value in floats.tolist()]


@pytest.mark.parametrize("pattern", ["{!r}", "{:.18e}", "{:+.25E}", "{:.60f}"])
def test_long_spellings(floats, pattern):
    values = floats[::10]
    assert (
        parsed([pattern.format(value) for value in values.tolist()]).tobytes() == values.tobytes()
    )


def test_rounding_at_and_beside_midpoints(floats):
    """Parsing to a double first, and rounding that, gets half of these wrong."""
    below = np.abs(floats[np.abs(floats) < 3e38][::20])
    above = np.nextafter(below, np.float32(np.inf))
    even = np.where(below.view(np.uint32) % 2 == 0, below, above)
    midpoints = [Decimal(value) for value in ((below.astype(float) + above) / 2).tolist()]
    assert np.array_equal(parsed(list(map(str, midpoints))), even)
    for digits in (17, 19, 200):
        with localcontext(prec=digits):
            assert np.array_equal(parsed([str(mid.next_minus()) for mid in midpoints]), below)
            assert np.array_equal(parsed([str(mid.next_plus()) for mid in midpoints]), above)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("5", 5),
        ("5.", 5),
        ("+.5", 0.5),
        ("0" * 300 + "1", 1),
        ("0." + "0" * 300, 0),
        ("0." + "0" * 300 + "1e301", 1),
        ("1e-" + "9" * 40, 0),
        ("1e" + "9" * 40, np.inf),
        ("3.4028236e38", np.inf),
    ],
)
def test_unusual_numbers(text, value):
    assert parsed([text]) == value


@pytest.mark.parametrize(
    "text",
    [
        *["-", ".", "e5", "1e", "1e+", "--1", "1.2.3", "1,5", "0x10", "1_0", "nan", "inf", "1f"],
        "1\0",
    ],
)
def test_non_numbers(text):
    assert parsed([text]) is None


def test_locale_has_no_say(floats):
    expected = printed(floats, "fixed")
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("no locale with a decimal comma is installed")
    try:
        assert printed(floats, "fixed") == expected
        assert parsed(printed(floats, "shortest")).tobytes() == floats.tobytes()
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def test_binding_checks_its_arguments():
    with pytest.raises(ValueError, match="0 values"):
        core.parse_vector_rows(b"a\n", 0, False, False)
    with pytest.raises(ValueError, match="one line of keys"):
        core.print_vector_rows(b"a\n", np.ones((2, 2), np.float32), "shortest")
