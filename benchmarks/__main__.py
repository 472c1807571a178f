"""Time each feature through each interface, at each size, and print a Markdown table."""

import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from benchmarks.harness import Bench, cell, isolate, measure

AREAS = sorted(path.stem.removeprefix("time_") for path in Path(__file__).parent.glob("time_*.py"))


@click.command(help=__doc__)
@click.argument("areas", nargs=-1, type=click.Choice(AREAS))
@click.option("--size", "sizes", multiple=True, type=int, default=(1000, 100_000, 1_000_000), show_default=True)
@click.option("--encoder", metavar="NAME|DIR", help="A local encoder to time as well.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the generated data here, for the next run.")
def main(areas, sizes, encoder, keep):
    table = {}
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        for size in sizes:
            folder = (keep or Path(scratch)).absolute() / str(size)
            folder.mkdir(parents=True, exist_ok=True)
            for area in areas or AREAS:
                # A process for each area, so that one's heap and imports do not slow the next.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    for result in pool.submit(measure, area, Bench(size, folder, encoder)).result():
                        table.setdefault((result.feature, result.interface), {})[size] = result
                shutil.rmtree(folder / "scratch", ignore_errors=True)
    print("| Feature | Interface |", *(f"{size:,} |" for size in sizes))
    print("| --- | --- |", *("---: |" for _ in sizes))
    for (feature, interface), results in table.items():
        print(f"| {feature} | {interface} |", *(f"{cell(results.get(size))} |" for size in sizes))


if __name__ == "__main__":
    main()
