"""What outside programs, and a release's own queue, may rely on: one line for each thing."""

import hashlib
import inspect
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import click
from django.test import Client
from django.urls import URLResolver, get_resolver

import aaramse
from aaramse.celery import app
from aaramse.cli import cli
from ledger import jobs
from ledger.outbox import topics

HOME = Path(aaramse.__file__).parents[1]
PACKAGES = "aaramse", "gateway", "ledger", "reports", "supervisors"


def surface():
    parts = _commands(), _addresses(), _members(), _variables(), _python(), _messages(), _migrations()
    return {line for part in parts for line in part}


def commands(command=cli, name="aaramse"):
    """Each command and group, by the words that run it."""
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from commands(command.get_command(context, word), f"{name} {word}")


def _commands():
    for name, command in commands():
        arguments = [part for part in command.params if isinstance(part, click.Argument)]
        needed = sorted(part.opts[-1] for part in command.params if part.required and part not in arguments)
        yield f"command {name}: needs {sum(part.required for part in arguments)} arguments and {needed}"
        for part in command.params:
            flags = [f"argument {arguments.index(part) + 1}"] if part in arguments else part.opts
            for flag in (*flags, *part.secondary_opts):
                yield f"command {name} {flag}{' (a switch)' if getattr(part, 'is_flag', False) else ''}"
            for choice in getattr(part.type, "choices", ()):
                yield f"command {name} {flags[-1]} {choice}"


def _addresses(patterns=None, prefix="/"):
    """Pages too: mail and webhooks have carried links to them."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from _addresses(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield f"address {re.sub(r'<[^>]+>', '<>', prefix + str(pattern.pattern))}"


def _members():
    document = Client().get("/v1/schema").json()

    def named(schema, at, within=()):
        if reference := schema.get("$ref"):
            if reference not in within:
                target = document["components"]["schemas"][reference.rpartition("/")[2]]
                yield from named(target, at, (*within, reference))
            return
        for name, member in schema.get("properties", {}).items():
            yield f"{at}.{name}"
            yield from named(member, f"{at}.{name}", within)
        for inner in [schema.get("items", {}), *(s for key in _COMBINED for s in schema.get(key, ()))]:
            if inner:
                yield from named(inner, at, within)

    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            yield route
            yield from (f"{route} {part['in']} {part['name']}" for part in operation.get("parameters", ()))
            answers = [answer for status, answer in operation["responses"].items() if status.startswith("2")]
            for side, bodies in ("request", [operation.get("requestBody", {})]), ("response", answers):
                for media in (media for body in bodies for media in body.get("content", {}).values()):
                    yield from named(media.get("schema", {}), f"{route} {side}")


_COMBINED = "allOf", "anyOf", "oneOf"


def _files(pattern):
    return [path for package in PACKAGES for path in (HOME / package).rglob(pattern)]


def _variables():
    for path in _files("*.py"):
        for name in re.findall(r'"(AARAMSE_[A-Z_]*[A-Z]|DATABASE_URL|CELERY_BROKER_URL)"', path.read_text()):
            yield f"variable {name}"


def _python():
    for name in aaramse.__all__:
        public = getattr(aaramse, name)
        yield f"python {name}"
        yield from (f"python {name} is a {base.__name__}" for base in public.__mro__ if base in _CAUGHT_AS)
        if is_dataclass(public):
            yield from (f"python {name}.{field.name}" for field in fields(public))
            if name.endswith("Config"):
                yield from _signature(f"python {name}", public)
        for member in vars(public):
            if not member.startswith("_"):
                yield f"python {name}.{member}"
                if inspect.isroutine(call := getattr(public, member)):
                    yield from _signature(f"python {name}.{member}", call)


_CAUGHT_AS = Exception, OSError, RuntimeError, ValueError


def _signature(name, call):
    parameters = inspect.signature(call).parameters.values()
    yield f"{name}() needs {[part.name for part in parameters if part.default is part.empty]}"
    for place, part in enumerate(parameters):
        yield f"{name}({part.name}=)"
        if part.kind is part.POSITIONAL_OR_KEYWORD:
            yield f"{name}({part.name}) at {place}"


def _messages():
    """A message, a job or a delivery may still be waiting when the next release starts."""
    app.loader.import_default_modules()
    for name, task in app.tasks.items():
        if name.startswith(PACKAGES):
            yield from _signature(f"task {name}", task.run)
    yield from (f"job {name}" for name in jobs._kinds)
    yield from (f"topic {name}" for name in topics._topics)


def _migrations():
    for path in _files("migrations/0*.py"):
        yield f"migration {path.relative_to(HOME).as_posix()} {hashlib.sha256(path.read_bytes()).hexdigest()}"
