import simulate


class Dropout(simulate.Step):
    """Silence each weight with the chance ``share``."""

    share: float = 0.1

    def apply(self, state, trial):
        stays = trial.rng("dropout").random(state.weights.size) >= self.share
        return state.reweighted(trial.task, state.weights * stays)
