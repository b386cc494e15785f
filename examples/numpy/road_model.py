"""Prints the speed, density and flow of a road model that is not calibrated.

usage: road_model.py road-model.json TIME POSITION

docs/road-model-format.md describes the file. The point must lie in the domain, and
outside the blanks.
"""

import json
import sys
from typing import Any

import numpy as np

Json = dict[str, Any]
SMOOTH, QUEUED, FREE = range(3)


def step(lo: float, hi: float, v: float) -> float:
    s = float(np.clip((v - lo) / (hi - lo), 0, 1))
    return s * s * (3 - 2 * s)


def standing_place(m: Json, x: float) -> float:
    for j in m.get("junctions", []):
        (up, down), (first, last) = j["stations"], j["changes"]
        if up <= x < down:
            return up + (down - up) * step(
                max(first - 100, up), min(last + 100, down), x
            )
    return x


def lanes(m: Json, x: float) -> float:
    entries = m.get("lanes", [{"count": 1}])
    return [entries[0], *(e for e in entries[1:] if e["from"] <= x)][-1]["count"]


def krige(m: Json, c: Json, mean: Json, t: float, x: float) -> tuple[float, float]:
    """Return a quantity's waves and its platoons, in the quantity's units."""
    w, times, places = (np.array(mean.get(key) or []) for key in ("weights", "t", "x"))

    def part(k: Json, x: float) -> float:
        dt, dx = t - times, x - places
        r = np.hypot((dt - k["pace"] * dx) / k["duration"], dx / k["reach"])
        return float(k["variance"] * w @ ((1 + r) * np.maximum(1 - r / 8, 0) ** 8))

    waves = w.sum() + part(c["waves"], x) + part(c["trend"], x)
    if "standing" in c:
        waves += part(c["standing"], standing_place(m, x))
    return c["mean"] + c["spread"] * waves, c["spread"] * part(c["platoons"], x)


def mixture(m: Json, t: float, x: float) -> list[float]:
    """Return the weight, the two shares, the fill and the way to the queued station."""
    for f in m.get("fronts", []):
        up, down = f["x"]
        if up <= x <= down:
            away = step(0, min(200, (down - up) / 2), min(x - up, down - x))
            rows = []
            for s in f["steps"]:
                shares = [
                    np.interp(x, np.linspace(up, down, len(s[k])), s[k])
                    for k in ("slow", "dense")
                ]
                rise = s["slow"][-1] - s["slow"][0]
                way = rise * (down - x) if rise >= 0 else rise * (x - up)
                rows.append([s["weight"], *shares, s.get("fill", 0) * away, way])
            return [
                np.interp(t, [s["t"] for s in f["steps"]], column)
                for column in zip(*rows)
            ]
    return [0, 0, 0, 0, 0]


def smooth_speed(m: Json, w: Json, t: float, x: float) -> tuple[float, float]:
    """Return the first guess and the blocks' correction."""
    waves, platoons = krige(m, m["speed"], w["speed"], t, x)
    if "jam" in w:
        share = step(m["jam"]["none"], m["jam"]["full"], waves)
        jam_waves, jam_platoons = krige(m, m["jam"]["speed"], w["jam"], t, x)
        waves += share * (jam_waves - waves)
        platoons += share * (jam_platoons - platoons)

    frame, spread = w["frame"], m["speed"]["spread"]
    features = [
        np.interp(t - frame["pace"] * x, frame["phase"], [-1, 1]),
        np.interp(x, frame["x"], [-1, 1]),
        (waves - m["speed"]["mean"]) / spread,
    ]
    params, u = np.array(w["params"]), features[2]
    for _ in range(m["architecture"]["blocks"]):
        h = np.array([*features, u])
        for width in [*m["architecture"]["hidden"], 1]:
            layer, params = np.split(params, [(len(h) + 1) * width])
            z = np.append(h, 1) @ layer.reshape(-1, width)
            h = np.tanh(z)
        u, params = u + abs(params[0]) * z[0], params[1:]
    return waves + platoons, spread * (u - features[2]) * (1 - mixture(m, t, x)[0])


def window_state(m: Json, w: Json, regime: int, t: float, x: float) -> np.ndarray:
    if regime == SMOOTH:
        first, correction = smooth_speed(m, w, t, x)
    else:
        first, correction = (
            sum(krige(m, m["states"][regime - 1], w["states"][regime - 1], t, x)),
            0,
        )
    speed, density = max(first + correction, 0), np.nan
    if d := m.get("density"):
        density = sum(krige(m, d["excess"], w.get("excess", {}), t, x))
        density += (
            d["passing"] / (max(first, 0) + d["wave_speed"]) + d["slope"] * correction
        )
    if r := m.get("rates"):
        share = np.interp(standing_place(m, x), r.get("x", [0]), r.get("shares", [1]))
        rate = sum(krige(m, r["covariances"][regime], w["rates"][regime], t, x))
        density = (
            rate
            * (lanes(m, x) if regime == QUEUED else share)
            / (speed + r["wave_speed"])
        )
    return np.maximum([speed, density], 0)


def taper(edges: list[float], v: float) -> float:
    def rise(a: float, b: float) -> float:
        if v >= b or v <= a:
            return float(v >= b)
        return float(np.sin(np.pi / 2 * (v - a) / (b - a)) ** 2)

    return rise(edges[0], edges[1]) - rise(edges[2], edges[3])


def regime_state(m: Json, regime: int, t: float, x: float) -> np.ndarray:
    total = np.zeros(2)
    for w in m["windows"]:
        if weight := taper(w["along"], t - w["frame"]["pace"] * x) * taper(
            w["across"], x
        ):
            total += weight * window_state(m, w, regime, t, x)
    return np.append(total, total.prod())


def state(m: Json, t: float, x: float) -> np.ndarray:
    t, x = t - m["t"][0], x - m["x"][0]
    weight, slow, dense, fill, way = mixture(m, t, x)
    s = (1 - weight) * regime_state(m, SMOOTH, t, x)
    if weight:
        source, shares = x + 0.6 * way, np.array([slow, dense, dense])
        queue = regime_state(
            m, QUEUED, t + m["speed"]["waves"]["pace"] * 0.6 * way, source
        )
        queue[1:] *= lanes(m, x) / lanes(m, source)
        s += weight * (shares * queue + (1 - shares) * regime_state(m, FREE, t, x))

    queued = 0.6 * max(m["diagram"]["free_speed"], 70)
    s[0] /= 1 + fill * (1 - step(queued / 2, queued, s[0]))
    s[1] *= 1 + fill

    stations = m.get("stations", [])
    around = [f for f in stations if f["x"] <= x][-1:] + [
        f for f in stations if f["x"] > x
    ][:1]
    gap = around[1]["x"] - around[0]["x"] if len(around) == 2 else 1000
    for f in around:
        for q, factors in enumerate(f["factors"]):
            factor, short = np.interp(t, f["t"], factors), min(150, gap / 2)
            reach = short + (gap - short) * step(0.2, 0.7, abs(np.log(factor)))
            s[q] *= factor + (1 - factor) * step(0, reach, abs(x - f["x"]))
    return s


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        model = json.load(file)["content"]
    print(state(model, float(sys.argv[2]), float(sys.argv[3])).tolist())
