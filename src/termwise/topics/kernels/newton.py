"""The E-step's kernel: each document's posterior mode and curvature, by Newton's method.

Roberts, Stewart and Airoldi (2016). With counts c, N = Σc, θ = softmax(η, 0), topics B and prior
N(μ, Σ), a document's η maximises

    f = Σ_w c_w log(θ·B_w) - ½ (η-μ)ᵀ Σ⁻¹ (η-μ).

With G = Σ_w c_w B_w B_wᵀ / (θ·B_w)² and the residual r = θ ∘ (Gθ - N), the
gradient is r - Σ⁻¹(η-μ), and minus the Hessian is H = θθᵀ ∘ (G - N) - diag(r) + Σ⁻¹.

Eight documents are solved at once. Sums over words take one document and eight topics a vector;
all else takes one document a lane, which is the last axis of the workspace's arrays. No lane
affects another.
"""

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.compiled import helper, kernel
from termwise.topics.kernels.simd import (
    WIDTH,
    Vector,
    across,
    exp,
    larger,
    load,
    log,
    repeat,
    sqrt,
    store,
    total,
)

MAX_STEPS = 200
LONGEST_STEP = 4.0  # in η: farther than this, the quadratic model says little
SURE_STEP = 0.2  # nearer than this, the promised gain needs no checking
SHORTEST_STEP = 1e-9
ROUNDING = 1e-11  # in f, for each word
SMALLEST_PIVOT = 1e-10
WORDS_IN_CACHE = 96


@helper
def _four_dots(
    rows: Floats, first: int, other: Floats, row: int, start: int, stop: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """Four successive rows times one. Matrices have three spare rows for this."""
    a = b = c = d = repeat(0.0)
    for k in range(start, stop):
        value = load(other, (row, k))
        a += value * load(rows, (first, k))
        b += value * load(rows, (first + 1, k))
        c += value * load(rows, (first + 2, k))
        d += value * load(rows, (first + 3, k))
    return a, b, c, d


@helper
def _set_prior(eta: Floats, mean: Floats, precision: Floats, theta: Floats, pull: Floats) -> Vector:
    """Set θ and the prior's pull Σ⁻¹(η-μ); return the prior's part of f."""
    free = len(precision)
    highest = normaliser = value = repeat(0.0)
    for group in range((free + 3) // 4):
        a = b = c = d = repeat(0.0)
        first = np.uint32(4 * group)
        for j in range(free):
            away = load(eta, j) - load(mean, j)
            a += away * precision[j, first]
            b += away * precision[j, first + 1]
            c += away * precision[j, first + 2]
            d += away * precision[j, first + 3]
        for line in range(4):
            store(pull, first + line, (a, b, c, d)[line])
    for i in range(free):
        highest = larger(load(eta, i), highest)
        value -= load(pull, i) * (load(eta, i) - load(mean, i)) * 0.5
    for i in range(free + 1):
        store(theta, i, exp(load(eta, i) - highest))
        normaliser += load(theta, i)
    normaliser = 1.0 / normaliser
    for i in range(free + 1):
        store(theta, i, load(theta, i) * normaliser)
    return value


@helper
def _set_chances(
    words: Ints, start: int, size: int, topics: Floats, shares: Floats, document: int,
    chances: Floats, lane: int,
) -> None:  # fmt: skip
    """θ·B_w for each word of one document."""
    for cell in range(size):
        word, summed = words[np.uint64(start + cell)], repeat(0.0)
        for part in range(topics.shape[1] // WIDTH):
            summed += load(shares, (document, part * WIDTH)) * load(topics, (word, part * WIDTH))
        chances[lane, cell] = total(summed)
    store(chances, (lane, size), repeat(1.0))  # so that cells past the end add log 1


@helper
def _log_likelihood(counts: Floats, start: int, size: int, chances: Floats, lane: int) -> float:
    value = repeat(0.0)
    for part in range((size + WIDTH - 1) // WIDTH):
        value += load(counts, start + part * WIDTH) * log(load(chances, (lane, part * WIDTH)))
    return float(total(value))


@helper
def _word_products(
    words: Ints, counts: Floats, start: int, size: int, topics: Floats, k: int, chances: Floats,
    lane: int, weights: Floats, sums: Floats,
) -> None:  # fmt: skip
    """One document's G, in the lower triangle of `sums[lane]`."""
    for batch in range(max(size - 1, 0) // WORDS_IN_CACHE + 1):
        done = batch * WORDS_IN_CACHE
        cells = min(WORDS_IN_CACHE, size - done)
        for part in range((cells + WIDTH - 1) // WIDTH):
            chance, count = (
                load(chances, (lane, done + part * WIDTH)),
                load(counts, start + done + part * WIDTH),
            )
            store(weights, part * WIDTH, count / (chance * chance))
        for row in range(topics.shape[1] // WIDTH):
            i = np.uint32(row * WIDTH)
            tall = k - row * WIDTH > 4
            for column in range(row + 1):
                # An 8 × 8 tile stays in registers while the words go by.
                j = column * WIDTH
                a = b = c = d = e = f = g = h = repeat(0.0)
                for cell in range(cells):
                    word = np.uint32(words[np.uint64(start + done + cell)])
                    scaled = load(topics, (word, j)) * weights[cell]
                    a += scaled * topics[word, i]
                    b += scaled * topics[word, i + 1]
                    c += scaled * topics[word, i + 2]
                    d += scaled * topics[word, i + 3]
                    if tall:
                        e += scaled * topics[word, i + 4]
                        f += scaled * topics[word, i + 5]
                        g += scaled * topics[word, i + 6]
                        h += scaled * topics[word, i + 7]
                tile = (a, b, c, d, e, f, g, h)
                for line in range(WIDTH):
                    place = (lane, i + line, j)
                    store(sums, place, tile[line] + load(sums, place) if batch else tile[line])


@helper
def _set_curvature(
    sums: Floats, theta: Floats, length: Vector, k: int, curvature: Floats, residual: Floats
) -> None:
    """Set θθᵀ ∘ (G - N), and r, which is its row sums."""
    for i in range(k):
        share, summed = load(theta, i), repeat(0.0)
        for j in range(i + 1):
            entry = (across(sums, i, j) - length) * (share * load(theta, j))
            store(curvature, (i, j), entry)
            store(residual, j, load(residual, j) + entry)
            summed += entry
        store(residual, i, summed)


@helper
def _repair(curvature: Floats, theta: Floats, residual: Floats, k: int, wanted: Vector) -> None:
    """Make H positive definite, in the lanes where `wanted` is 1.

    H is a positive definite matrix minus Σ r_k (e_k - θ)(e_k - θ)ᵀ, so it is enough to add back
    the terms with r_k > 0.
    """
    whole = repeat(0.0)
    for i in range(k):
        whole += larger(load(residual, i), 0.0) * wanted
    for i in range(k):
        share, excess = load(theta, i), larger(load(residual, i), 0.0) * wanted
        for j in range(i + 1):
            added = (share * whole - excess) * load(theta, j)
            added -= share * wanted * larger(load(residual, j), 0.0)
            store(curvature, (i, j), load(curvature, (i, j)) + added)
        store(curvature, (i, i), load(curvature, (i, i)) + excess)


@helper
def _factorise(factor: Floats, residual: Floats, precision: Floats) -> Vector:
    """Turn θθᵀ ∘ (G - N) into L, where H = LLᵀ, with the diagonal as reciprocals.

    Returns minus the least pivot.
    """
    free = len(precision)
    worst = repeat(-1.0)
    for j in range(free):
        for group in range((free - j + 3) // 4):
            i = j + 4 * group
            dots = _four_dots(factor, i, factor, j, 0, j)
            for k in range(4):
                entry = load(factor, (i + k, j)) + precision[j, np.uint64(i + k)]
                store(factor, (i + k, j), entry - dots[k])
        pivot = load(factor, (j, j)) - load(residual, j)
        worst = larger(0.0 - pivot, worst)
        scale = 1.0 / sqrt(larger(pivot, SMALLEST_PIVOT))
        store(factor, (j, j), scale)
        for i in range(j + 1, free):
            store(factor, (i, j), load(factor, (i, j)) * scale)
    return worst


@helper
def _solve(
    factor: Floats, residual: Floats, pull: Floats, free: int, step: Floats, gains: Floats,
    sizes: Floats,
) -> None:  # fmt: skip
    """Set Newton's step H⁻¹g, the gain in f that it promises, and its largest entry."""
    gain = longest = repeat(0.0)
    for i in range(free):
        rest = load(residual, i) - load(pull, i)
        for j in range(i):
            rest -= load(factor, (i, j)) * load(step, j)
        rest *= load(factor, (i, i))
        store(step, i, rest)
        gain += rest * rest * 0.5
    for i in range(free - 1, -1, -1):
        entry = load(step, i) * load(factor, (i, i))
        store(step, i, entry)
        longest = larger(larger(entry, 0.0 - entry), longest)
        for j in range(i):
            store(step, j, load(step, j) - load(factor, (i, j)) * entry)
    store(gains, 0, gain)
    store(sizes, 0, longest)


@helper
def _add_second_moments(
    factor: Floats, eta: Floats, free: int, used: Vector, root: Floats, moments: Floats
) -> Vector:
    """Add ν + ηηᵀ to `moments`, where ν = H⁻¹ = RRᵀ and R = L⁻ᵀ. Returns ½ log|ν|."""
    half_log = repeat(0.0)
    for i in range(free):
        scale = load(factor, (i, i))
        for group in range((i + 3) // 4):
            dots = _four_dots(root, 4 * group, factor, i, 4 * group, i)
            for k in range(4):
                store(root, (4 * group + k, i), 0.0 - dots[k] * scale)
        store(root, (i, i), scale)
        half_log += log(scale)
    for i in range(free):
        for group in range(i // 4 + 1):
            dots = _four_dots(root, 4 * group, root, i, i, free)
            for k in range(4):
                j = 4 * group + k
                moment = dots[k] + load(eta, i) * load(eta, j)
                store(moments, (i, j), load(moments, (i, j)) + moment * used)
    return half_log


@kernel
def find_modes(
    bounds: Ints, words: Ints, counts: Floats, lengths: Floats,
    topics: Floats, precision: Floats, means: Floats, tolerance: float,
    modes: Floats, shares: Floats, repaired: Bools, roots: Floats,
    moments: Floats, factor: Floats, root: Floats, sums: Floats,
    chances: Floats, weights: Floats, vectors: Floats, numbers: Floats, places: Ints,
) -> float:  # fmt: skip
    """Move `modes` (η) to the maxima, set `shares` (θ), and return Σ f + ½ log|ν|.

    A document stops after a step that promised to gain less than `tolerance`; its ν is from just
    before that step. `precision` is Σ⁻¹ with three spare columns. `roots`, unless empty, receives
    each document's R. `moments` gains ν + ηηᵀ; the arguments after it are room to work in.
    """
    free, k = len(precision), len(precision) + 1
    eta, mean, theta, pull = vectors[0], vectors[1], vectors[2], vectors[3]
    residual, step, origin, theta_of_sums = vectors[4], vectors[5], vectors[6], vectors[7]
    used, moving, searching, length = numbers[0], numbers[1], numbers[2], numbers[3]
    value, found, gain, longest = numbers[4], numbers[5], numbers[6], numbers[7]
    reach, repair, worst = numbers[8], numbers[9], numbers[10]
    document, start, cells = places[0], places[1], places[2]
    bound = 0.0
    for first in range(0, len(modes), WIDTH):
        size = min(WIDTH, len(modes) - first)
        for lane in range(WIDTH):
            row = np.uint64(first + min(lane, size - 1))  # spare lanes repeat the last document
            document[lane], start[lane], length[lane] = row, bounds[row], lengths[row]
            cells[lane] = bounds[document[lane] + 1] - start[lane]
            used[lane], moving[lane], reach[lane] = lane < size, 1.0, 1.0
            value[lane], gain[lane] = -np.inf, np.inf
            for i in range(free):
                origin[i, lane], mean[i, lane], step[i, lane] = modes[row, i], means[row, i], 0.0

        for steps in range(MAX_STEPS + 1):
            # 1. Take the step, halving it until f rises. The first is a step of nothing.
            store(searching, 0, load(moving, 0))
            while total(load(searching, 0)):
                for i in range(free):
                    store(eta, i, load(origin, i) + load(step, i) * load(reach, 0))
                store(found, 0, _set_prior(eta, mean, precision, theta, pull))
                for lane in range(WIDTH):
                    if searching[lane]:
                        for i in range(k):
                            shares[np.uint64(document[lane]), i] = theta[i, lane]
                        if gain[lane] < tolerance and longest[lane] < SURE_STEP:
                            value[lane] += gain[lane]
                            searching[lane] = moving[lane] = 0.0
                        else:
                            _set_chances(
                                words, start[lane], cells[lane], topics, shares, document[lane],
                                chances, lane,
                            )  # fmt: skip
                for lane in range(WIDTH):
                    if searching[lane]:
                        found[lane] += _log_likelihood(
                            counts, start[lane], cells[lane], chances, lane
                        )
                        stuck = reach[lane] < SHORTEST_STEP
                        if found[lane] < value[lane] - ROUNDING * length[lane] and not stuck:
                            reach[lane] *= 0.5
                        else:
                            value[lane], searching[lane] = found[lane], 0.0
                            moving[lane] = gain[lane] >= tolerance and not stuck
            if steps == MAX_STEPS or not total(load(moving, 0)):
                break
            for i in range(free):
                store(origin, i, load(eta, i))

            # 2. Differentiate. Documents that have stopped keep what their H is made of.
            for lane in range(WIDTH):
                if moving[lane]:
                    _word_products(
                        words, counts, start[lane], cells[lane], topics, k, chances, lane, weights,
                        sums,
                    )  # fmt: skip
                    repair[lane] = 0.0
                    for i in range(k):
                        theta_of_sums[i, lane] = theta[i, lane]

            # 3. Factorise, a second time if some H was not positive definite, and solve.
            for _ in range(2):
                _set_curvature(sums, theta_of_sums, load(length, 0), k, factor, residual)
                if total(load(repair, 0)):
                    _repair(factor, theta_of_sums, residual, k, load(repair, 0))
                store(worst, 0, _factorise(factor, residual, precision))
                sound = True
                for lane in range(WIDTH):
                    if worst[lane] > -SMALLEST_PIVOT and not repair[lane]:
                        repair[lane], repaired[document[lane]], sound = 1.0, True, False
                if sound:
                    break
            _solve(factor, residual, pull, free, step, gain, longest)
            allowed = LONGEST_STEP / larger(load(longest, 0), LONGEST_STEP)
            store(reach, 0, load(moving, 0) * allowed)

        half_log = _add_second_moments(factor, eta, free, load(used, 0), root, moments)
        store(value, 0, load(value, 0) + half_log)
        for lane in range(size):
            bound += value[lane]
            for i in range(free):
                modes[np.uint64(first + lane), i] = eta[i, lane]
                if len(roots):
                    for j in range(free):
                        roots[first + lane, i, j] = root[i, j, lane]
    return bound
