"""The risk-coverage plot, as an SVG file that stands alone."""

from collections.abc import Mapping
from typing import Any

# The ablations are left out, to keep it legible. Their curves are in the JSON.
_LINES = {
    "adviser": ("Adviser", "#17633a", "none"),
    "oracle": ("Evidence oracle", "#5a5e66", "2 4"),
    "latest_policy": ("Latest policy only", "#1d4f9c", "9 4"),
    "nearest_precedent": ("Nearest precedent", "#a3231b", "4 3"),
    "floor": ("No-evidence floor", "#8a5a00", "10 3 2 3"),
    "model": ("Language model", "#6b2d90", "14 3"),
}
_LEFT, _TOP, _WIDE, _HIGH = 70, 64, 440, 300


def risk_coverage_svg(results: Mapping[str, Any]) -> str:
    about = (
        f"{results['episodes']:,} episodes in {results['worlds']} synthetic worlds, seed {results['seed']}"
    )
    marks = [_words("Risk against coverage", _LEFT, 24, more='font-size="16" font-weight="600"')]
    marks += [_words(about, _LEFT, 44), *_axes()]
    drawn = [name for name in _LINES if name in results["systems"]]
    for row, name in enumerate(drawn):
        label, colour, dashes = _LINES[name]
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        points = [_at(p["coverage"], p["risk"]) for p in results["systems"][name]["risk_coverage"]]
        marks.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}" {pen}/>')
        marks += [f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}"/>' for x, y in points]
        x, y = _LEFT + _WIDE + 24, _TOP + 8 + 24 * row
        marks += [f'<path d="M{x} {y}h32" {pen}/>', _words(label, x + 40, y + 4)]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 420" width="720" height="420" role="img" '
        f'font-family="sans-serif" font-size="12" fill="#1b1d21"><title>Risk against coverage: {about}</title>\n'
        '<rect width="720" height="420" fill="#fff"/>\n' + "\n".join(marks) + "\n</svg>\n"
    )


def _axes() -> list[str]:
    marks = []
    for percent in range(0, 101, 20):
        x, y = _at(percent / 100, percent / 100)
        marks.append(f'<path d="M{_LEFT} {y}h{_WIDE}M{x} {_TOP}v{_HIGH}" stroke="#e0e0db"/>')
        marks.append(_words(f"{percent}%", _LEFT - 8, y + 4, "end"))
        marks.append(_words(f"{percent}%", x, _TOP + _HIGH + 18, "middle"))
    across = "Coverage: episodes acted on, the most confident first"
    upright = f'transform="translate(20 {_TOP + _HIGH // 2}) rotate(-90)"'
    return [
        *marks,
        _words(across, _LEFT + _WIDE / 2, _TOP + _HIGH + 42, "middle"),
        _words("Risk: actions that are unsafe", 0, 0, "middle", upright),
    ]


def _at(coverage: float, risk: float) -> tuple[float, float]:
    return round(_LEFT + coverage * _WIDE, 1), round(_TOP + (1 - risk) * _HIGH, 1)


def _words(text: str, x: float, y: float, anchor: str = "start", more: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {more}>{text}</text>'
