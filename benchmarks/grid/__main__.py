"""Time fastvec beside its peers, as whole processes. docs/grid.md gives the method."""

import argparse
import math
import shlex
import signal
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks import quality
from benchmarks.grid import report, results
from benchmarks.grid.jobs import GRID, INTERFACES, JOBS
from benchmarks.grid.runner import run_jobs
from benchmarks.grid.trainers import PROGRAMS, SCIPY_SOLVERS
from fastvec._system import usable_cores


def matching(names, patterns) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, each) for each in patterns)]


def run(options: argparse.Namespace) -> None:
    for path in (options.corpus, options.portuguese, options.analogies, *options.pairs):
        if path and not path.is_file():
            raise SystemExit(f"{path} is not a file")
    for pattern in options.jobs:
        if not matching(JOBS, [pattern]):
            raise SystemExit(f"No job matches {pattern}. The jobs are:\n" + "\n".join(JOBS))
    try:
        failures = run_jobs({name: JOBS[name] for name in matching(JOBS, options.jobs)}, options)
    except KeyboardInterrupt:
        raise SystemExit("stopped: run this again to go on") from None
    except UnicodeDecodeError as error:
        raise SystemExit(f"a corpus is not in UTF-8: {error}") from None
    if failures:
        raise SystemExit(f"runs that failed: {failures}")


def read(options: argparse.Namespace) -> dict[str, results.JobRuns]:
    if not options.results.is_file():
        raise SystemExit(f"{options.results} is not a file")
    jobs = results.read(options.results)
    return {name: jobs[name] for name in dict.fromkeys([*JOBS, *jobs]) if name in jobs}


def print_report(options: argparse.Namespace) -> None:
    jobs = read(options)
    chosen = {name: jobs[name] for name in matching(jobs, options.jobs)}
    if not chosen:
        raise SystemExit(f"{options.results} holds no runs of {' '.join(options.jobs)}")
    recipes = {name: chosen.pop(name) for name in matching(chosen, ["recipe/*"])}
    in_brief = [] if options.details or options.cores else matching(chosen, GRID)
    grid = {name: chosen.pop(name) for name in in_brief if report.cells(chosen[name])}
    report.print_grid(grid, options.worst_first)
    report.print_trainers(chosen, options.cores)
    report.print_recipes(recipes, jobs)


def draw_chart(options: argparse.Namespace) -> None:
    from benchmarks.grid.chart import draw

    draw(read(options), options.picture)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--corpus", type=Path, required=True, help="English in UTF-8, with one sentence a line")
    add("--portuguese", type=Path, help="the same in Portuguese")
    add("--tokens", type=int, default=4_000_000, help="in a slice (default: %(default)s)")
    quality.add_test_sets(parser)
    for option, meaning in PROGRAMS.values():
        add(f"--{option}", type=Path, metavar="PATH", help=meaning)
    add("--jobs", nargs="+", default=GRID, metavar="PATTERN", help=f"default: {' '.join(GRID)}")
    add("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    add("--threads", type=int, default=usable_cores())
    add("--repeats", type=int, default=3, help="with those already in the file (default: 3)")
    add("--peer-repeats", type=int, help="another number for the peers")
    add("--skip-slow-peers", action="store_true", help="those known to lose to another")
    trainers = {
        "choices": ["fastvec", "gensim", *PROGRAMS, *SCIPY_SOLVERS],
        "nargs": "+",
        "default": [],
    }
    add("--without", **trainers, help="leave these out")
    add("--again", **trainers, help="replace their earlier runs")
    add("--minutes", type=float, default=math.inf, help="start no run after this long")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.grid", description=__doc__, fromfile_prefix_chars="@"
    )
    parser.convert_arg_line_to_args = shlex.split
    subparsers = parser.add_subparsers(required=True)

    def add_command(name: str, action, help: str) -> argparse.ArgumentParser:
        command = subparsers.add_parser(name, help=help)
        command.add_argument("results", type=Path, help="a JSON-lines file")
        command.set_defaults(action=action)
        return command

    add_run_options(add_command("run", run, "make the runs that the file lacks"))
    add = add_command("report", print_report, "print Markdown tables").add_argument
    add("--jobs", nargs="+", default=["*"], metavar="PATTERN")
    add("--worst-first", action="store_true")
    add("--details", action="store_true", help="a row for every trainer and interface")
    add("--cores", action="store_true", help="the same, with near and far cores apart")
    add = add_command("chart", draw_chart, "draw the headline jobs").add_argument
    add("picture", type=Path, help="a .svg or .png file")
    options = parser.parse_args(arguments)
    action = vars(options).pop("action")  # The options go to a process that cannot import it.
    action(options)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the run in hand ends too.
    main()
