"""Example policies to start a draft from."""

from pathlib import Path

STARTERS = {"uk": "United Kingdom", "us": "United States"}


def starter(name: str) -> str:
    return (Path(__file__).with_name("examples") / f"{name}.yaml").read_text(encoding="utf-8")
