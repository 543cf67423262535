"""python -m benchmarks NAME [options]. A benchmark is a function, and its parameters are flags."""

import sys
from argparse import ArgumentParser
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import get_args, get_origin

HOMES = {
    "peers": "grouping fitting labelling",
    "quality": "levels strangers unseen npmi neural study stc2",
    "training": "topmost cnn gpu",
    "product": "commands models reading scale report picture",
    "nights": "history airline month drift stories quiet",
    "stories": "planted replay",
}


def main() -> None:
    homes = {name: home for home, names in HOMES.items() for name in names.split()}
    chooser = ArgumentParser("python -m benchmarks", epilog="NAME --help shows its options.")
    chooser.add_argument("name", choices=homes)
    name = chooser.parse_args(sys.argv[1:2]).name
    benchmark = getattr(import_module(f"benchmarks.{homes[name]}"), name)

    parser = ArgumentParser(f"{chooser.prog} {name}", description=benchmark.__doc__)
    for key, parameter in signature(benchmark).parameters.items():
        kind, default = parameter.annotation, parameter.default
        if key == "data":
            default = Path("undersong-data")
        parser.add_argument(
            f"--{key}",
            type=next(iter(get_args(kind)), kind),
            nargs="+" if get_origin(kind) is tuple else None,
            required=default is parameter.empty,
            default=default,
            help=None if default in (parameter.empty, None) else "default: %(default)s",
        )
    for line in benchmark(**vars(parser.parse_args(sys.argv[2:]))):
        print(line, flush=True)


if __name__ == "__main__":
    main()
