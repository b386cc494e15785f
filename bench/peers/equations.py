"""Trains package pde's network on kdv or kovasznay in JAX; prints seconds and error.

Standard input is JSON: the problem's name, a seed, the rounds that pde took, and the
answer. This program takes the same windows, widths, points and iterations, so it
spends nothing on finding them. The jets are carried by hand under jit, OpenBLAS
does the dense algebra, and compiling is not timed. The answer only scores the run.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.linalg import blas, lapack

jax.config.update("jax_enable_x64", True)

Array = Any  # of NumPy or JAX
DEPTH, HARMONICS = 4, 6
CONDITION_WEIGHT, REDRAW, CANDIDATES = 3, 5, 4
REYNOLDS = 40
TRIALS = {1: 0.5, 0.5: 1.3, 0.25: 2.5}  # a step's length, and its factor on the damping


class Problem(NamedTuple):
    features: Callable[[Array, Array], Array]  # of a point and the box, as a jet
    through_sine: Callable[[Array], Array]  # the chain rule
    law: Callable[[Array], Array]
    coarse: list[int]  # the features that start in use
    inputs: int
    outputs: int


def kdv_features(point: Array, box: Array) -> Array:
    """The planes are u, u_t, u_x, u_xx and u_xxx."""
    rate, k = 2 / (box[1, 0] - box[0, 0]), jnp.arange(1, HARMONICS + 1)
    w = jnp.pi * k
    cos, sin = jnp.cos(w * (point[1] + 1)) / k, jnp.sin(w * (point[1] + 1)) / k
    line = jnp.array([rate * (point[0] - box[0, 0]) - 1, rate, 0, 0, 0])
    cosines = jnp.stack([cos, 0 * cos, -w * sin, -(w**2) * cos, w**3 * sin])
    sines = jnp.stack([sin, 0 * sin, w * cos, -(w**2) * sin, -(w**3) * cos])
    return jnp.c_[line, cosines, sines, 0 * line]  # pde's last input is idle here


def kdv_sine(z: Array) -> Array:
    s, c = jnp.sin(z[0]), jnp.cos(z[0])
    third = c * (z[4] - z[2] ** 3) - 3 * s * z[2] * z[3]
    return jnp.stack([s, c * z[1], c * z[2], c * z[3] - s * z[2] ** 2, third])


def kdv_law(u: Array) -> Array:
    return u[1] + u[0] * u[2] + 0.022**2 * u[4]


def flow_features(point: Array, box: Array) -> Array:
    """The planes are u, u_x, u_y and the Laplacian."""
    rate = 2 / (box[1] - box[0])
    along = rate * (point - box[0]) - 1
    lines = jnp.vstack([along, jnp.diag(rate), 0 * rate])
    return jnp.c_[lines, 0 * lines]


def flow_sine(z: Array) -> Array:
    s, c = jnp.sin(z[0]), jnp.cos(z[0])
    return jnp.stack([s, c * z[1], c * z[2], c * z[3] - s * (z[1] ** 2 + z[2] ** 2)])


def flow_law(u: Array) -> Array:
    carried = u[0, 0] * u[1, :2] + u[0, 1] * u[2, :2]
    return jnp.r_[carried + u[1:3, 2] - u[3, :2] / REYNOLDS, u[1, 0] + u[2, 1]]


def kovasznay(points: Array) -> Array:
    rate = REYNOLDS / 2 - np.hypot(REYNOLDS / 2, 2 * np.pi)
    decay, angle = np.exp(rate * points[:, 0]), 2 * np.pi * points[:, 1]
    v = rate / (2 * np.pi) * decay * np.sin(angle)
    return np.c_[1 - decay * np.cos(angle), v, (1 - decay**2) / 2]


KDV = Problem(kdv_features, kdv_sine, kdv_law, [0, 1, 1 + HARMONICS], 14, 1)
FLOW = Problem(flow_features, flow_sine, flow_law, [0, 1], 4, 3)

task = json.load(sys.stdin)
problem = {"kdv": KDV, "kovasznay": FLOW}[task["name"]]
rng = np.random.default_rng(task["seed"])


def shapes(width: int) -> list[tuple[int, int]]:
    sizes = [problem.inputs, *[width] * DEPTH, problem.outputs]
    return [(a + 1, b) for a, b in pairwise(sizes)]


WIDTHS = {sum(a * b for a, b in shapes(w)): w for w in range(1, 65)}  # by weights


def unpack(params: Array) -> list[Array]:
    layers, start = [], 0
    for a, b in shapes(WIDTHS[len(params)]):
        layers.append(params[start : start + a * b].reshape(a, b))
        start += a * b
    return layers


def widened(old: list[Array], weights: int) -> Array:
    """Returns first weights that give the same function as the old layers, if any."""
    layers = [
        np.r_[rng.normal(0, (2 / (a - 1 + b)) ** 0.5, (a - 1, b)), np.zeros((1, b))]
        for a, b in shapes(WIDTHS[weights])
    ]
    first = layers[0][:-1]
    first *= 4 * np.isin(range(problem.inputs), problem.coarse)[:, None]
    layers[0][-1] = (first * rng.uniform(-1, 1, first.shape)).sum(0)
    layers[-1] *= 0.1
    for new, w in zip(layers, old):
        new[:, : w.shape[1]] = 0
        new[: len(w) - 1, : w.shape[1]], new[-1, : w.shape[1]] = w[:-1], w[-1]
    return np.concatenate([w.ravel() for w in layers])


def jet(layers: list[Array], point: Array, box: Array) -> Array:
    h = problem.features(point, box)
    for w in layers[:-1]:
        h = problem.through_sine((h @ w[:-1]).at[0].add(w[-1]))
    return (h @ layers[-1][:-1]).at[0].add(layers[-1][-1])


def value(layers: list[Array], point: Array, box: Array) -> Array:
    h = problem.features(point, box)[0]
    for w in layers[:-1]:
        h = jnp.sin(h @ w[:-1] + w[-1])
    return h @ layers[-1][:-1] + layers[-1][-1]


class Batch(NamedTuple):
    box: Array
    inside: Array
    inside_scales: Array  # for each point and equation
    edge: Array
    edge_scales: Array  # for each point and output; one of them is not zero
    targets: Array


def law(layers: list[Array], box: Array, point: Array, scales: Array) -> Array:
    return scales * problem.law(jet(layers, point, box))


def miss(layers: list[Array], box: Array, point: Array, scales: Array, u: Array) -> Any:
    return scales @ (value(layers, point, box) - u)


@jax.jit
def predict(params: Array, box: Array, points: Array) -> Array:
    return jax.vmap(lambda point: value(unpack(params), point, box))(points)


@jax.jit
def scaled_law(params: Array, box: Array, points: Array) -> tuple[Array, Array]:
    """Returns the residuals over the size of their terms, and that size."""
    jets = jax.vmap(lambda point: jet(unpack(params), point, box))(points)
    slopes = (jax.vmap(jax.jacfwd(problem.law))(jets[:256]) ** 2).mean(0)
    size = jnp.sqrt((slopes * jnp.maximum((jets**2).mean(0), 0.5)).sum((1, 2)))
    return jax.vmap(problem.law)(jets) / size, size


@jax.jit
def residuals(params: Array, b: Batch) -> Array:
    layers = unpack(params)
    inside = jax.vmap(partial(law, layers, b.box))(b.inside, b.inside_scales)
    edge = jax.vmap(partial(miss, layers, b.box))(b.edge, b.edge_scales, b.targets)
    return jnp.r_[inside.ravel(), edge]


@jax.jit
def jacobian(params: Array, b: Batch) -> Array:
    def rows(f: Callable[..., Array], *batch: Array) -> Array:
        parts = jax.vmap(partial(jax.jacrev(f), unpack(params), b.box))(*batch)
        return jnp.hstack([p.reshape(-1, p.shape[-2] * p.shape[-1]) for p in parts])

    inside = rows(law, b.inside, b.inside_scales)
    return jnp.vstack([inside, rows(miss, b.edge, b.edge_scales, b.targets)])


def crowded(box: Array, count: int) -> Array:
    return box[0] + (box[1] - box[0]) * np.sin(np.pi / 2 * rng.random((count, 2))) ** 2


def draw(params: Array, box: Array, given: Callable[[Array], Array]) -> Batch:
    """Draws the equations' points toward large residuals, as many as pde takes."""
    weights = len(params) + 400
    count, on_each = int(1.2 * weights / problem.outputs), 8 + weights // 6
    pool = crowded(box, CANDIDATES * count)
    scaled, size = scaled_law(params, box, pool)
    misses = np.linalg.norm(scaled, axis=1)
    chance = 1 + misses / misses.mean()
    kept = rng.choice(len(pool), count, replace=False, p=chance / chance.sum())
    along = (pool[kept] - box[0]) / (box[1] - box[0])
    share = np.sqrt((along * (1 - along)).prod(1) / chance[kept])
    inside_scales = np.sqrt(share / share.sum())[:, None] / size

    edge = crowded(box, problem.outputs * on_each)
    output = np.arange(len(edge)) // on_each
    face = np.arange(len(edge)) % 4 if problem is FLOW else 0 * output
    face[output == 2] = 1  # the pressure is given on the right
    edge[np.arange(len(edge)), face // 2] = box[face % 2, face // 2]
    edge_scales = (
        np.eye(problem.outputs)[output] * (2 * CONDITION_WEIGHT / on_each) ** 0.5
    )
    batch = Batch(box, pool[kept], inside_scales, edge, edge_scales, given(edge))
    return jax.device_put(batch)


def iterate(params: Array, batch: Batch, damping: float) -> tuple[Array, float]:
    """One step of Levenberg-Marquardt with geodesic acceleration."""

    def at(p: Array) -> Array:
        return np.asarray(residuals(p, batch))

    r, j = at(params), np.asarray(jacobian(params, batch))
    normal = blas.dsyrk(1.0, j.T, lower=1)
    damping = damping or 0.1 * normal.diagonal().mean()
    for _ in range(30):
        damped = normal.copy(order="F")
        damped.flat[:: len(params) + 1] += damping
        factor, failed = lapack.dpotrf(damped, lower=1, overwrite_a=1, clean=0)
        if not failed:
            step = -lapack.dpotrs(factor, r @ j, lower=1)[0]
            curvature = 100 * (at(params + step / 10) + at(params - step / 10) - 2 * r)
            bend = -lapack.dpotrs(factor, curvature @ j, lower=1)[0]
            moved = {s: params + s * step + s * s * bend / 2 for s in TRIALS}
            loss, length = min((np.sum(at(p) ** 2), s) for s, p in moved.items())
            if loss < r @ r:
                return moved[length], damping * TRIALS[length]
        damping *= 5
    return params, 0


def initial(points: Array) -> Array:
    return np.cos(np.pi * points[:, 1:]) if problem is KDV else kovasznay(points)


def train(most_iterations: int) -> list[tuple[Array, Array]]:
    """Returns the weights and the box of each window."""
    windows: list[tuple[Array, Array]] = []
    params, damping = np.zeros(0), 0.0
    for one in task["rounds"]:
        box = np.array(one["box"])
        if len(params) != one["weights"]:
            params = widened(unpack(params) if len(params) else [], one["weights"])
        if windows and (windows[-1][1] != box).any():
            damping = 0
        if windows and (windows[-1][1][0] == box[0]).all():
            windows.pop()  # this round goes on with it, or replaces it
        given = partial(predict, *windows[-1]) if windows else initial
        for iteration in range(min(one["iterations"], most_iterations)):
            if iteration % REDRAW == 0:
                batch = draw(params, box, given)
            params, damping = iterate(params, batch, damping)
        windows.append((params, box))
    return windows


train(1)  # compiles every size
began = time.perf_counter()
trained = train(sys.maxsize)
seconds = time.perf_counter() - began

places, truths = np.array(task["points"]), np.array(task["truths"]).T
estimates = np.zeros_like(truths)
for last, window in trained:
    within = places[:, :1] >= window[0, 0]
    estimates = np.where(within, predict(last, window, places), estimates)
errors = np.linalg.norm(estimates - truths, axis=0) / np.linalg.norm(truths, axis=0)
print(seconds, errors.max())
