"""The product's features, read from the product itself, so that a new one fails until it is measured."""

import inspect
from collections.abc import Iterator, Sequence

from django.core.management import get_commands, load_command_class
from django.urls import URLPattern, URLResolver, get_resolver

import salitrace
from benchmarks.features.table import Table, Verdict
from salitrace import metrics

_OUR_APPS = ("collector", "processing")
# An exception, the options of an overlay, and the type of a window.
_ONLY_DATA = {"InputError", "Look", "Window"}
# Both only send the browser to the login page.
_REDIRECTS = {"/admin/login/", "/logout/"}


def _commands() -> set[str]:
    ours = {name for name, app in get_commands().items() if app in _OUR_APPS}
    parser = load_command_class("processing", "prolific").create_parser("salitrace", "prolific")
    (actions,) = (argument.choices for argument in parser._actions if argument.dest == "action")
    return ours - {"prolific"} | {f"prolific {action}" for action in actions or ()}


def _routes(patterns: Sequence[URLPattern | URLResolver], prefix: str = "/") -> Iterator[str]:
    """All but the console's actions, which take no GET, and Django's admin, which `pages` goes through."""
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            if pattern.app_name != "admin":
                yield from _routes(pattern.url_patterns, route)
        elif "GET" in getattr(pattern.callback, "needed", ["GET"]):
            yield route


def _library() -> set[str]:
    functions = inspect.getmembers(metrics, inspect.isfunction)
    own = [name for name, function in functions if function.__module__ == metrics.__name__]
    names = set(salitrace.__all__) - _ONLY_DATA - {"metrics"}
    names |= {f"metrics.{name}" for name in own if not name.startswith("_")}
    return {f"salitrace.{name}" for name in names}


def verdict(table: Table) -> Verdict:
    routes = set(_routes(get_resolver().url_patterns)) - _REDIRECTS
    commands, library = _commands(), _library()
    if missing := sorted((commands | routes | library) - table.reached):
        return f"not measured: {', '.join(missing)}", False
    return f"all {len(commands)} commands, {len(routes)} routes and {len(library)} library calls ran", True
