"""Turn the schema of settings into flags, and flags into settings. None is ever ignored."""

import json
import re
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from undersong.comparing.grid import variants
from undersong.core.errors import InputError
from undersong.core.progress import log
from undersong.models.effects import idle_settings
from undersong.settings.config import SETTINGS, Config, anchor_paths, read_config_file
from undersong.settings.schema import Group, Setting

FOR_SOME_MODELS = ("epochs", "preset", "fill", "encoder")
"""One script may give these to many models in turn, so they are pointed out and not refused."""


class Parser(ArgumentParser):
    """Options that are left out stay absent, so that a config file can supply them."""

    def __init__(self, **settings: Any) -> None:
        # A command's own flag, such as compare's --seed, replaces the setting of that name.
        super().__init__(
            argument_default=SUPPRESS, allow_abbrev=False, conflict_handler="resolve", **settings
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        """The result's `settings` are the config file's, with the flags laid over them."""
        arguments = super().parse_args(args, namespace)
        from_file = read_config_file(arguments.config) if "config" in arguments else {}
        flags = {key: value for key, value in vars(arguments).items() if key in SETTINGS}
        if "option" in arguments:
            options = SETTINGS["options"].checked(from_file.get("options", {}))
            flags["options"] = options | dict(arguments.option)
        arguments.settings = from_file | anchor_paths(flags, Path.cwd())
        is_listing = arguments.command == "topics" and arguments.action == "list"
        if is_listing and (arguments.values or "device" in flags):
            raise InputError("`undersong topics list` takes no ids, and no --device.")
        for key, why in _idle(arguments).items():
            if key in flags and key not in FOR_SOME_MODELS:
                raise InputError(f"{SETTINGS[key].flag} has no effect, since {why}. Leave it out.")
            log.warning("The setting %s has no effect, since %s.", key, why)
        return arguments


class CommandParser(Parser):
    """Takes options before, between and after a command's other arguments."""

    _is_parsing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._is_parsing:  # the intermixed parser calls back here
            return super().parse_known_args(args, namespace)
        self._is_parsing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._is_parsing = False


class Refusal(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        parser.error(f"{self.option_strings[0]} has no effect on this command")


def add_flags(parser: ArgumentParser, keys: Collection[str]) -> None:
    """A flag for each of `keys`. The other settings' flags are refused by name."""
    parser.set_defaults(takes=keys)
    groups = {group: parser.add_argument_group(group.value) for group in Group}
    for key, setting in SETTINGS.items():
        flag = "--option" if key == "options" else setting.flag
        if key in keys:
            groups[setting.group].add_argument(flag, **_grammar(setting))
        else:
            parser.add_argument(flag, action=Refusal, help=SUPPRESS)
    if keys:
        groups[Group.GENERAL].add_argument(
            "--config", type=Path, metavar="FILE", help="these options as TOML; flags win"
        )
    else:
        parser.add_argument("--config", action=Refusal, help=SUPPRESS)


def items(values: list[str]) -> list[str]:
    """Of a list that is separated by commas or spaces."""
    return re.findall(r"[^,\s]+", " ".join(values))


def _idle(arguments: Namespace) -> dict[str, str]:
    """The command's settings that its other settings leave without effect, and why."""
    config = Config.from_settings(arguments.settings)
    idle, base = config.feed.idle(), config.model
    if "model" in arguments.takes:
        idle |= idle_settings([base])
    elif "grid_models" in arguments:
        modes = items(getattr(arguments, "grid_embeddings", [base.embeddings]))
        idle |= idle_settings(variants(base, items(arguments.grid_models), modes, [base.seed]))
    return {key: why for key, why in idle.items() if key in arguments.takes}


def _grammar(setting: Setting) -> dict[str, Any]:
    default = "" if setting.default in (None, {}) else f"; default: {setting.default}"
    grammar = {"metavar": setting.metavar, "help": (setting.help + default).replace("%", "%%")}
    if setting.key == "options":
        return grammar | {"type": _option, "action": "append"}
    return grammar | {"type": _number_or_text if isinstance(0, setting.accepts) else str}


def _number_or_text(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value
