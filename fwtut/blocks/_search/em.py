"""Variational EM for the three block models, on plain arrays.

The two sides take turns. Each step updates `this` side, given the `other`, and raises a lower
bound on the log-likelihood. Loops are written out, since array expressions are slow to compile.
"""

from math import exp, log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fwtut._checks import Floats
from fwtut._compile import compiled, kernel, leaf_kernel
from fwtut._fast_math import vector_exp, vector_log

_FLOOR = 1e-10  # keeps probabilities away from 0 and 1
_NEGLIGIBLE = -16.0  # memberships below exp of this are set to zero, and then cost no time


class Law(NamedTuple):
    """The two ways in which the models differ. The LBM has neither."""

    pi_is_a_rate: bool  # DCSBM
    hidden_links: bool  # CoOP-LBM


class Side(NamedTuple):
    """The sparse rows of the web or of its transpose, and then what EM improves in place."""

    starts: NDArray[np.int64]
    partners: NDArray[np.uint32]
    values: Floats  # counts for DCSBM, otherwise ones
    totals: Floats  # sightings of each species
    unseen: NDArray[np.bool_]  # [other species, this species]
    memberships: Floats
    effort: Floats
    pi: Floats  # [this side's block, the other's]


@compiled
def variational_em(
    law: Law, sides: tuple[Side, Side], bounds: Floats, tolerance: float, frozen: bool
) -> int:
    """Fill in the bound after each sweep, without its constant, and return the sweeps made.

    With `frozen`, memberships stay as they are. To return arrays would run Python code, in which
    Ctrl-C turns into a SystemError.
    """
    label_term, sweep = 0.0, 0
    # A sweep is two steps, one for each side. The step before them only finds a first pi. It
    # shares their loop, as a second call of each kernel would double the time to compile.
    for step in range(-1, 2 * len(bounds)):
        starting, sweep, turn = step < 0, max(step, 0) // 2, max(step, 0) % 2
        this, other = sides[turn], sides[1 - turn]
        # CoOP-LBM's updates of effort and of pi are each safe alone, so they alternate.
        effort_turn = law.hidden_links and sweep % 2 == turn and not starting
        linked = _sum_by_block(this, other.memberships)
        (n_blocks, n_theirs), n = this.pi.shape, len(this.effort)
        evidence, chances = np.zeros((n_blocks, n)), np.zeros((n_blocks, n_theirs, n))
        if law.hidden_links:
            _add_zeros(this, other, evidence, chances, effort_turn, starting)
        else:
            _add_pairs(law, this, other, evidence, chances)
        if not starting:
            _add_links(law, this.pi, linked, evidence)
            data_term, own_labels = _e_step(evidence, this.memberships, frozen)
            bounds[sweep], label_term = data_term + own_labels + label_term, own_labels
            if law.hidden_links:
                bounds[sweep] += _counts_term(this, other)
        if effort_turn:
            _m_step_effort(this, other, chances)
        else:
            _m_step_pi(law, this, other, linked, chances)
        if turn == 1 and sweep >= 2 and bounds[sweep] - bounds[sweep - 2] < tolerance:
            break
    return sweep + 1


@kernel
def _sum_by_block(this: Side, theirs: Floats) -> Floats:
    """Sum each species' links, or counts, over each block of the other side."""
    starts, partners, values = this.starts, this.partners, this.values
    n, n_theirs = len(starts) - 1, theirs.shape[1]
    linked, row = np.zeros((n_theirs, n)), np.zeros(n_theirs)
    for i in range(n):
        for at in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            j, value = partners[at], values[at]
            for r in range(n_theirs):
                row[r] += value * theirs[j, r]
        for r in range(n_theirs):
            linked[r, i], row[r] = row[r], 0.0
    return linked


@leaf_kernel
def _add_pairs(law: Law, this: Side, other: Side, evidence: Floats, chances: Floats) -> None:
    """Treat every pair as a zero. A species' chances with a block are their efforts' product."""
    for r in range(this.pi.shape[1]):
        size = 0.0  # for the LBM every effort is 1, so this counts species
        for j in range(len(other.effort)):
            size += other.effort[j] * other.memberships[j, r]
        for q in range(len(this.pi)):
            per_pair = -this.pi[q, r] if law.pi_is_a_rate else log1p(-this.pi[q, r])
            for i in range(len(this.effort)):
                chances[q, r, i] = this.effort[i] * size
                evidence[q, i] += this.effort[i] * size * per_pair


@kernel
def _add_zeros(
    this: Side, other: Side, evidence: Floats, chances: Floats, effort_turn: bool, starting: bool
) -> None:
    """Go through CoOP-LBM's zeros, each of which has probability 1 - pi * P(a link is seen).

    On effort's turn, `chances` adds up the partners' effort over hidden links. Otherwise it counts
    the zeros that are absences for sure: pairs that would have been seen if linked.
    """
    effort, unseen, n = this.effort, this.unseen, len(this.effort)
    visible, share = np.zeros(n), np.zeros(n)
    for j in range(len(other.effort)):
        partner = other.effort[j]
        for i in range(n):
            missed = vector_exp(-effort[i] * partner)
            visible[i] = (1 - missed) * unseen[j, i]
            share[i] = missed * partner * unseen[j, i] if effort_turn else visible[i]
        for r in range(this.pi.shape[1]):
            weight = other.memberships[j, r]
            if weight == 0:
                continue
            for q in range(len(this.pi)):
                p = this.pi[q, r]
                factor = weight * (p if effort_turn else 1 - p)
                if starting:  # there is no pi yet, so every zero counts in full
                    for i in range(n):
                        chances[q, r, i] += weight * share[i]
                    continue
                for i in range(n):
                    blank = 1 - p * visible[i]
                    evidence[q, i] += weight * vector_log(blank)
                    chances[q, r, i] += factor * share[i] / blank


@leaf_kernel
def _add_links(law: Law, pi: Floats, linked: Floats, evidence: Floats) -> None:
    """Add what the links say. The LBM takes back the zeros that `_add_pairs` made of them."""
    for q in range(pi.shape[0]):
        for r in range(pi.shape[1]):
            per_link = log(pi[q, r] / (1 if law.pi_is_a_rate or law.hidden_links else 1 - pi[q, r]))
            for i in range(linked.shape[1]):
                evidence[q, i] += linked[r, i] * per_link


@kernel
def _e_step(evidence: Floats, mine: Floats, frozen: bool) -> tuple[float, float]:
    """Apply Bayes' rule to each species. Return the bound's terms for the data and the labels."""
    n, n_blocks = mine.shape
    log_share, data_term, label_term = np.zeros(n_blocks), 0.0, 0.0
    for q in range(n_blocks):
        size = 1e-300
        for i in range(n):
            size += mine[i, q]
        log_share[q] = log(size / n)
    for i in range(n):
        if not frozen:
            best, total = -np.inf, 0.0
            for q in range(n_blocks):
                best = max(best, evidence[q, i] + log_share[q])
            for q in range(n_blocks):
                gap = evidence[q, i] + log_share[q] - best
                mine[i, q] = exp(gap) if gap > _NEGLIGIBLE else 0.0
                total += mine[i, q]
            label_term += best + log(total)
            for q in range(n_blocks):
                mine[i, q] /= total
        for q in range(n_blocks):
            data_term += mine[i, q] * evidence[q, i]
            label_term += mine[i, q] * (log_share[q] if frozen else -evidence[q, i])
    return data_term, label_term


@leaf_kernel
def _m_step_pi(law: Law, this: Side, other: Side, linked: Floats, chances: Floats) -> None:
    """Divide the links between two blocks by the chances that they had to show."""
    least, most = (1e-100, np.inf) if law.pi_is_a_rate else (_FLOOR, 1 - _FLOOR)
    for q in range(this.pi.shape[0]):
        for r in range(this.pi.shape[1]):
            links, tries = 0.0, 1e-300
            for i in range(linked.shape[1]):
                links += this.memberships[i, q] * linked[r, i]
                tries += this.memberships[i, q] * chances[q, r, i]
            pi = links / (tries + links * law.hidden_links)
            this.pi[q, r] = other.pi[r, q] = min(max(pi, least), most)


@leaf_kernel
def _m_step_effort(this: Side, other: Side, hidden: Floats) -> None:
    """Divide a species' sightings by the effort of the partners that it is expected to have."""
    for i in range(len(this.effort)):
        expected = _seen_effort(this, other, i)
        for q in range(hidden.shape[0]):
            for r in range(hidden.shape[1]):
                expected += this.memberships[i, q] * hidden[q, r, i]
        this.effort[i] = this.totals[i] / expected


@leaf_kernel
def _counts_term(this: Side, other: Side) -> float:
    """Return the Poisson log-likelihood of the counts on the seen links."""
    total = 0.0
    for i in range(len(this.effort)):
        expected = this.effort[i] * _seen_effort(this, other, i)
        total += this.totals[i] * log(this.effort[i]) - expected
    for j in range(len(other.effort)):
        total += other.totals[j] * log(other.effort[j])
    return total


@leaf_kernel
def _seen_effort(this: Side, other: Side, i: int) -> float:
    total = 0.0
    for at in range(this.starts[i], this.starts[i + 1]):
        total += other.effort[this.partners[at]]
    return total
