"""Draws record ratio against CPU time as an SVG that reads on a light or a dark page."""

import math
from collections.abc import Mapping, Sequence

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 420, 56, 130, 40, 48
SECONDS, RATIOS = (0.1, 30.0), (0.4, 1.7)
# From the palette of Okabe and Ito, which colour-blind eyes can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73"]

# CPU seconds a task, and the record ratio.
Curve = Sequence[tuple[float, float]]


def x_of(seconds: float) -> float:
    share = math.log(seconds / SECONDS[0]) / math.log(SECONDS[1] / SECONDS[0])
    return round(LEFT + share * (WIDTH - LEFT - RIGHT), 1)


def y_of(ratio: float) -> float:
    share = (max(ratio, RATIOS[0]) - RATIOS[0]) / (RATIOS[1] - RATIOS[0])
    return round(HEIGHT - BOTTOM - share * (HEIGHT - TOP - BOTTOM), 1)


def text(x: float, y: float, words: object, anchor: str = "start", colour: str = "#333") -> str:
    return f'<text x="{x}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def level(ratio: float, style: str) -> str:
    return f'<path d="M{LEFT} {y_of(ratio)}H{WIDTH - RIGHT}" {style}/>'


def draw(title: str, curves: Mapping[str, Curve], levels: Mapping[str, float]) -> str:
    """`levels` are for results whose CPU time is not known."""
    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" rx="8" fill="#fff"/>', text(LEFT, 18, title)]
    for ratio in (tenths / 10 for tenths in range(4, 18, 2)):
        parts += [level(ratio, 'stroke="#e4e4e4"'), text(LEFT - 8, y_of(ratio), ratio, "end")]
    for seconds in (0.1, 0.3, 1, 3, 10, 30):
        parts.append(text(x_of(seconds), HEIGHT - BOTTOM + 14, seconds, "middle"))
    parts.append(text(x_of(1.7), HEIGHT - 14, "CPU seconds a task", "middle"))
    for name, ratio in levels.items():
        parts.append(level(ratio, 'stroke="#777" stroke-dasharray="5 4"'))
        parts.append(text(WIDTH - RIGHT + 8, y_of(ratio), name))
    for (name, curve), colour in zip(curves.items(), COLOURS, strict=False):
        points = [(x_of(seconds), y_of(ratio)) for seconds, ratio in sorted(curve)]
        line = "L".join(f"{x} {y}" for x, y in points)
        parts.append(f'<path d="M{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in points]
        parts.append(text(points[-1][0] + 10, points[-1][1], name, colour=colour))
    frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
