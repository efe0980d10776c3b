"""The default engine: one distribution over a sentence's possible sets of spans."""

from typing import TYPE_CHECKING

from sie.data.examples import Examples
from sie.engines.joint import filling, nesting, nesting_learner
from sie.engines.joint.caseless import training as caseless
from sie.engines.joint.grouped import engine as grouped
from sie.engines.joint.grouped.training import fit
from sie.settings import Settings
from sie.support import store
from sie.text.tokeniser.endings import with_endings_cut

if TYPE_CHECKING:
    from sie.engines import Engine


def train(data: Examples, settings: Settings, dev: Examples | None = None) -> "Engine":
    data = filling.filled(data, settings)
    if not settings.encoder:
        data = with_endings_cut(data)  # An encoder's vectors may have been made beforehand.
        flat = fit(data, settings, caseless.train)
        return nesting.Nested(flat, nesting_learner.fit(data, settings)) if data.inner else flat
    from sie.engines.joint.contextual.training import train

    return train(data, settings)


def restore(state: store.State) -> "Engine":
    if "outer" in state:
        nested = nesting.Nested.restore(state, restore)
        if "encoder" not in state["outer"]:
            return nested
        from sie.engines.joint.contextual.inside import NestedCascade

        return NestedCascade.around(nested, state)
    if "encoder" not in state:
        return grouped.restore(state)
    from sie.engines.joint.contextual.cascade import Cascade

    return Cascade.restore(state)
