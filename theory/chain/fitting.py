"""One convex fit on the populations: set up its equations, find their solution, and extend the history."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from theory.chain.descent import fields_of
from theory.chain.draws import Overlaps, fresh
from theory.chain.inputs import Frame
from theory.chain.population import Populations, Solved, Trained, Weights
from theory.chain.relaxation import relax
from theory.chain.responses import VANISHING_RIDGE, Members, response
from theory.chain.saddle import FitEquations, FitPoint
from theory.chain.steps import MAX_MARGIN, RECONSTRUCT, WHITENED, Train
from theory.dense import largest_margin
from theory.errors import ConvergenceError
from theory.gaussian import Array

EDGE = 1e-4  # with |κ| below this, a population cannot tell if the patterns separate
BARELY_INSEPARABLE = 0.1  # with −κ below this, a loss without a penalty lies near the max-margin fit
UNMOVED = 1e-8  # a support that changes a fit by less than this squared distance leaves it as it is


def train(state: Populations, step: Train) -> Populations:
    """The state after a fit. If it must separate and cannot, it is the whitened fit, with κ ≤ 0."""
    if step == RECONSTRUCT:
        return _reconstruct(state)
    if step == MAX_MARGIN and state.task.isotropic:
        step = WHITENED
    if fit := _standing(state, step):
        return state.with_fit(fit)
    if step.tends_to_max_margin:
        return _unpenalised(state, step)
    problem = FitSetup(state)
    if step == WHITENED or step.makes_errors:
        return problem.after(problem.solve(step), step)
    if problem.solved and problem.solved.step == step:
        point = problem.saddle.solve(problem.guess(step), step)
        if point and point.x[problem.saddle.kappa] > 0:
            return problem.after(point, step)
    if _standing(state, WHITENED):
        return problem.after(problem.solve(step), step)
    start = problem.solve(WHITENED)
    if start.x[problem.saddle.kappa] <= 0:
        return problem.after(start, WHITENED)
    return problem.after(problem.solve(step, start.x), step)


def _unpenalised(state: Populations, step: Train) -> Populations:
    """The max-margin fit if there is one. Just beyond that, the weights are long and point the same way."""
    widest = train(state, MAX_MARGIN)
    if (shortfall := -widest.fits[-1].room) < -EDGE:
        return widest
    if shortfall < EDGE:
        undecided = replace(widest.fits[-1], fields=None, margin=math.nan, room=math.inf, solved=None)
        return replace(widest, fits=(*state.fits, undecided))
    problem, start = FitSetup(state), None
    if shortfall < BARELY_INSEPARABLE:
        start = problem.solve(WHITENED).x.copy()
        start[problem.saddle.kappa] = kappa = 1.3 * shortfall**0.6  # roughly where solutions lie
        start[-1] = 2 / kappa
    return problem.after(problem.solve(step, start), step)


def _reconstruct(state: Populations) -> Populations:
    """Least squares on the fields before the cut. If it matches them, their least one carries over."""
    uncut = state.uncut
    assert uncut is not None
    was_fitted = state.fits and replace(state, current=uncut).holds(state.fits[-1].weights)
    source = state.fits[-1] if was_fitted else None
    margin = source.margin if source else math.nan
    state, target = fields_of(state, uncut)
    if state.holds(uncut) and (state.load > state.share or _is_shortest(source)):  # only zeros were cut
        return state.with_fit(Trained(uncut, target, margin))
    least_field = margin * float(np.linalg.norm(uncut.values))
    problem = FitSetup(state, target)
    return problem.after(problem.solve(RECONSTRUCT), RECONSTRUCT, least_field)


def _is_shortest(fit: Trained | None) -> bool:
    """Whether no shorter weights have the same fields, as after any fit under a ridge alone."""
    return fit is not None and fit.solved is not None and fit.solved.step.euclidean


def _standing(state: Populations, step: Train) -> Trained | None:
    """An earlier fit that is still the solution on this support. The equations are singular there."""
    same = (fit for fit in reversed(state.fits) if fit.solved and fit.solved.step == step)
    return next((fit for fit in same if _distance(fit, state) < UNMOVED), None)


def _distance(fit: Trained, state: Populations) -> float:
    """The squared change of v, relative to its norm, that the present support makes to a fit."""
    values = fit.solved.unmasked if fit.solved else fit.weights.values
    before = state.inputs.whiten(fit.weights.values)
    change = state.inputs.whiten(values * state.support) - before
    return float(change @ change / (before @ before))


class FitSetup:
    """A fit's equations with their fresh normals, and the ways to reach the solution.

    A `target` replaces the field 1 that a loss aims at.
    """

    def __init__(self, state: Populations, target: Array | None = None) -> None:
        self.state, self.solved = state, state.fits[-1].solved if state.fits else None
        patterns, directions, key = state.patterns, len(state.weights.basis), None
        if state.fits and state.fits[-1].fields is not None:
            fields = state.fits[-1].fields / self._length(state.fits[-1].weights)
            key = (fields - self.solved.reaction if self.solved else fields) / patterns.root
        g, self.patterns = patterns.normal(key)
        constants = [patterns.root if target is None else target]
        if state.task.threshold:
            constants.append(-patterns.root * patterns.signs)
        columns = np.array([*patterns.partners, 0 * g, *patterns.basis, *constants])
        columns[: -len(constants)] *= -1
        active = self.solved.reaction > 0 if self.solved else np.zeros(len(g), dtype=bool)
        self.g, of_patterns = fresh(g, patterns.root, columns, [active, ~active])
        columns[directions] = -self.g

        self.history = np.array([*state.weights.basis, *state.weights.partners, state.weights.root])
        self.frame = Frame(state.inputs, state.support) if state.task.correlated else None
        kept, members, of_weights = self._rotated(self.frame) if self.frame else self._on_support()
        self.saddle = FitEquations(state.load, columns, patterns.root, kept, members, directions)
        for group, gram in of_patterns:
            if np.array_equal(group, active):
                self.saddle.patterns.start_from(active, gram, directions)
        for group, gram in of_weights:
            self.saddle.weights.start_from(group, gram, -1)

    def _on_support(self) -> tuple[Array, Members, Overlaps]:
        """Put h last in the history. Returns the support's columns and members, and any overlaps to reuse."""
        state, solved, root, support = self.state, self.solved, self.state.weights.root, self.state.support
        key = solved.unmasked / root / np.linalg.norm(solved.unmasked) + 1e3 * support if solved else None
        h, self.weights = state.weights.normal(key)
        free = support & solved.free if solved else support
        self.history[-1], overlaps = fresh(h, root, self.history, [free, support & ~free, ~support])
        scales = state.inputs.scales[support] if np.ndim(state.inputs.scales) else state.inputs.scales
        reusable = [(free[support], gram) for group, gram in overlaps if np.array_equal(group, free)]
        members = Members(root[support], scales, state.task.positive)
        return self.history.compress(support, axis=1), members, reusable

    def _rotated(self, frame: Frame) -> tuple[Array, Members, Overlaps]:
        """As `_on_support`, in the frame's coordinates. h is drawn inside the frame and outside it apart."""
        inputs, root = self.state.inputs, self.state.weights.root
        h, self.weights = self.state.weights.normal()
        self.history[-1] = h * root
        inside = frame.coordinates(self.history)
        outside = self.history - inputs.whiten(frame.weights(inside))
        own_root = np.full(len(frame.scales), root[0])
        h, self.weights = self.weights.normal(
            np.pad(frame.scales, (0, len(root) - len(own_root)), constant_values=np.inf)
        )
        inside[-1] = fresh(h[: len(own_root)], own_root, inside[:-1], [own_root > 0])[0]
        self.history[-1] = inputs.whiten(frame.weights(inside[-1]))
        if (rest := 1 - len(own_root) / len(root)) > 0:
            self.history[-1] += math.sqrt(rest) * fresh(outside[-1] / root, root, outside[:-1], [root > 0])[0]
        return inside, Members(own_root, frame.scales, False), []

    def _length(self, weights: Weights) -> float:
        return float(np.linalg.norm(self.state.inputs.whiten(weights.values)))

    def solve(self, step: Train, start: Array | None = None) -> FitPoint:
        """Newton's method from the guess, and failing that relaxation from ever bolder starts."""
        if step == WHITENED and (point := self.saddle.solve(self.guess(step), step)):
            return point
        for boldness in (1.0, 5.0, 0.2):
            x = start if start is not None and boldness == 1 else self.guess(step, boldness)
            with suppress(ConvergenceError):
                if point := relax(self.saddle, x, step):
                    return point
        hint = ": its lasso may leave too few weights to resolve" if step.lasso else ""
        raise ConvergenceError(f"the equations of the {step.learner} fit were not solved{hint}")

    def guess(self, step: Train, boldness: float = 1.0) -> Array:
        """A start near the last fit, the further from it the more the new support changes it."""
        state, saddle, solved = self.state, self.saddle, self.solved
        x = np.zeros(len(saddle.patterns.columns) + 1)
        x[-1] = room = float(saddle.members.root @ saddle.members.root) / (1 + state.task.positive)
        if solved is None or (solved.step.makes_errors and not step.makes_errors):
            overlap = 0.0
            if state.task.teacher_density is not None:
                x[0] = overlap = math.sqrt(state.load / (state.load + boldness))
            x[saddle.sigma] = math.sqrt(1 - overlap**2)
            widest = largest_margin(state.load / room) * x[saddle.sigma] + overlap / 2
            x[saddle.kappa] = boldness if step.makes_errors else widest
            return x
        last, root = state.fits[-1], state.patterns.root
        length = self._length(last.weights)
        moved = min(_distance(last, state), 1) + (0.05 if solved.step != step else 0)
        crowding = (
            min(state.load * float(root**2 @ (solved.reaction > 0)) / room, 1) if step == WHITENED else 1
        )
        variance = boldness * moved / max(1 - crowding, 0.7 * moved ** (1 / 3))
        x[saddle.sigma] = math.sqrt(variance / (1 + variance))
        overlap = math.sqrt(1 / (1 + variance))
        overlaps = self.history[:-1] @ state.inputs.whiten(last.weights.values) / length
        x[saddle.c] = overlap * overlaps[saddle.c]
        known = -(saddle.patterns.columns[saddle.a] @ solved.reaction)
        x[saddle.a] = overlap * (overlaps[saddle.sigma :] / math.sqrt(state.load) - known)
        x[saddle.kappa] = 1 / length if step.makes_errors else overlap * solved.kappa
        x[saddle.theta : -1] = last.weights.threshold / length
        if solved.step == step != WHITENED:
            x[-1] = solved.level
        return x

    def after(self, point: FitPoint, step: Train, least_target: float = 1.0) -> Populations:
        """The state with this solution as its last fit."""
        state, saddle, x, inputs = self.state, self.saddle, point.x, self.state.inputs
        kappa, level, force = float(x[saddle.kappa]), float(x[-1]), point.coefficients @ self.history
        if self.frame:
            values, free = self.frame.weights(point.response.values), state.support
        else:
            everyone = Members(state.weights.root, inputs.scales, state.task.positive)
            found = response(step, force, everyone, kappa, level, point.stiffness)
            unmasked, free = found.values / inputs.scales, found.free
            values = unmasked * state.support
        whitened, norm = inputs.whiten(values), float(np.linalg.norm(values))
        gradient = inputs.gradient(force - point.stiffness * whitened)
        if self.frame:  # for an absent weight, the value that it would take alone
            unmasked = np.where(state.support, values, gradient / (point.stiffness * inputs.scales**2))
        reaction, margin = point.reaction.values, kappa / norm
        fields = kappa * saddle.patterns.columns[saddle.kappa] - x[:-1] @ saddle.patterns.columns + reaction
        gain, room = 1 / norm, kappa
        if step.makes_errors:
            is_square = step.learner in ("square", "reconstruct") and not step.penalised
            interpolates = is_square and level**2 * VANISHING_RIDGE > 1
            gain, room, margin = 1 / kappa, math.inf, least_target * margin if interpolates else math.nan
        weights = Weights(gain * values, gain * float(x[saddle.theta : -1].sum()))
        solved = Solved(step, kappa, level, reaction, gain * unmasked, gradient, free)
        return replace(
            state,
            weights=self.weights.extended(whitened).partnered(self.history[-1].copy()),
            patterns=self.patterns.extended(reaction).partnered(self.g),
        ).with_fit(Trained(weights, gain * fields, margin, room, solved))
