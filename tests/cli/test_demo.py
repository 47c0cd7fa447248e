import pytest

from fastvec.cli.main import main


def neighbours(output):
    rows = (line.split(maxsplit=1) for line in output.splitlines() if line.startswith("  "))
    return {word: set(nearest.split(", ")) for word, nearest in rows}


@pytest.mark.unsanitized
def test_the_standard_library_gives_sensible_neighbours(capsys):
    assert main(["demo"]) == 0
    output, progress = capsys.readouterr()
    found = neighbours(output)
    assert found["month"] & {"year", "day", "week", "days", "weekday"}
    assert found["thread"] & {"threads", "daemon", "worker", "threading"}
    assert "tokens/s" in progress


def test_a_users_own_prose(tmp_path, capsys):
    text = tmp_path / "prose.txt"
    lines = [
        "Cats, dogs, mice, rats, bats, owls, hens!",
        "Red; green; blue; pink; grey; tan; gold.",
    ]
    text.write_text("\n".join(lines * 2000))
    assert main(["demo", str(text), "-words", "Cats", "whale"]) == 0
    assert neighbours(capsys.readouterr().out) == {
        "Cats": {"dogs", "mice", "rats", "bats", "owls", "hens"},
        "whale": {"(too rare in this text)"},
    }
