"""Evaluates a model.json that holds the network of one equation in one window of time.

docs/model-format.md describes the file. The derivative in ξ is taken by a complex step,
which is exact to rounding.
"""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def predict(path: str, t: ArrayLike, x: ArrayLike) -> NDArray[np.float64]:
    with open(path, encoding="utf-8") as file:
        m = json.load(file)["content"]
    weights = iter(m["weights"])

    def take(*shape: int) -> NDArray[np.float64]:
        return np.fromiter(weights, float, int(np.prod(shape))).reshape(shape)

    def scaled(values: ArrayLike, side: str) -> NDArray[np.float64]:
        lo, hi = m["domain"][side]["min"], m["domain"][side]["max"]
        return 2 * (np.asarray(values, float) - lo) / (hi - lo) - 1

    step, kinks = 1e-30, m.get("kinks", 0)
    tau, xi = scaled(t, "t"), scaled(x, "x") + 1j * step

    def wave(f: dict[str, float]) -> NDArray[Any]:
        z = f["t"] * tau + f["x"] * xi + f["offset"]
        return np.sin(z) if f["sine"] else z

    features = [wave(f) for f in m["features"]]
    features += [np.where(z.real < 0, -z, z) for z in map(wave, m.get("folds", []))]

    out = np.zeros_like(xi)
    for stage in range(m["blocks"] + 1):
        z = np.stack(features + [out] if stage else features, axis=-1)
        for width in m["block_widths" if stage else "base_widths"]:
            z = np.tanh(z @ take(z.shape[-1], width) + take(width))
        z = z @ take(z.shape[-1], 1 + kinks) + take(1 + kinks)
        sizes, roundings = take(kinks), np.exp(take(kinks))
        y = z[..., 0] + np.sqrt(z[..., 1:] ** 2 + roundings**2) @ sizes
        if stage == 0:
            out = y
        elif m["howard"]:
            weight, bias, alpha = take(3)
            out = (1 - abs(alpha)) * (weight * out + bias) + abs(alpha) * y
        else:
            out = out + abs(take(1)[0]) * y

    w = out.real if m["form"] == "strong" else out.imag / step + m["slope"]
    if "gain" in m:
        w = w + np.interp(tau, m["gain"]["times"], m["gain"]["values"])

    def state(w: NDArray[Any]) -> NDArray[Any]:
        return m["centre"] + m["unit"] * w

    def clipped(u: NDArray[Any]) -> NDArray[Any]:
        return (
            u if m["clip"] is None else np.clip(u, m["clip"]["min"], m["clip"]["max"])
        )

    def lookup(table: list[list[float]]) -> NDArray[Any]:
        times, centres = (
            np.linspace(-1, 1, len(table)),
            np.linspace(-1, 1, 2 * len(table[0]) + 1)[1::2],
        )
        at = np.vectorize(
            lambda a, b: np.interp(
                a, times, [np.interp(b, centres, row) for row in table]
            )
        )
        return at(tau, xi.real)

    u = clipped(state(w))
    if "lean" in m:
        u = clipped(
            u + lookup(m["lean"]["weight"]) * (state(lookup(m["lean"]["mean"])) - u)
        )
    return u
