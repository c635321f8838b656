"""From what we believed and what we saw, to what we do."""

from enum import Enum
from typing import assert_never

from wayfix.drift.findings import Finding, Sign
from wayfix.drift.knowledge import Knowledge, State


class Action(Enum):
    """The first word of the value is the heading under which it is reported."""

    SET_ASIDE = "gone"  # Stop using it, but keep its map in case it returns.
    RESTORE = "back"
    REINSTATE = "back, with its surveyed map"
    LEARN = "new"
    INHERIT = "new, with a lookalike's map"
    LEARN_QUIETLY = ""  # Not reported.
    RENAME = "renamed"
    RELEARN = "moved"
    SHIFT = "shifted"
    SHUN = "travelling"

    @property
    def heading(self) -> str:
        return self.value.partition(",")[0]


# Any other pair changes nothing.
RULES = {
    (State.ACTIVE, Sign.SILENT): Action.SET_ASIDE,
    (State.ACTIVE, Sign.OFF_LEVEL): Action.SHIFT,
    (State.ACTIVE, Sign.ELSEWHERE): Action.RELEARN,
    (State.ACTIVE, Sign.ROAMING): Action.SHUN,
    (State.ACTIVE, Sign.AS_SURVEYED): Action.REINSTATE,
    (State.GONE, Sign.AS_SURVEYED): Action.REINSTATE,
    (State.GONE, Sign.AS_MAPPED): Action.RESTORE,
    (State.GONE, Sign.OFF_LEVEL): Action.SHIFT,
    (State.GONE, Sign.ELSEWHERE): Action.RELEARN,
    (State.GONE, Sign.ROAMING): Action.SHUN,
    (State.TRAVELLING, Sign.AS_MAPPED): Action.RESTORE,
    (State.TRAVELLING, Sign.ELSEWHERE): Action.RELEARN,
    (State.UNKNOWN, Sign.ELSEWHERE): Action.LEARN,
    (State.UNKNOWN, Sign.OVERLOOKED): Action.LEARN_QUIETLY,
    (State.UNKNOWN, Sign.SUCCESSOR): Action.RENAME,
    (State.UNKNOWN, Sign.LOOKALIKE): Action.INHERIT,
    (State.UNKNOWN, Sign.ROAMING): Action.SHUN,
}


def act(knowledge: Knowledge, action: Action, ap: str, finding: Finding) -> Knowledge:
    match action:
        case Action.SET_ASIDE:
            return knowledge.with_state(ap, State.GONE)
        case Action.SHUN:
            return knowledge.with_state(ap, State.TRAVELLING)
        case Action.LEARN_QUIETLY:
            return knowledge.with_state(ap, State.ACTIVE).there_all_along(ap)
        case Action.RESTORE | Action.LEARN:
            return knowledge.with_state(ap, State.ACTIVE)
        case Action.REINSTATE:
            return knowledge.with_state(ap, State.ACTIVE).reinstated(ap)
        case Action.INHERIT:
            return knowledge.with_state(ap, State.ACTIVE).modelled_on(
                ap, finding.resembles, finding.shift_db
            )
        case Action.RELEARN:
            return knowledge.with_state(ap, State.ACTIVE).outdated(ap)
        case Action.SHIFT:
            return knowledge.with_state(ap, State.ACTIVE).shifted(ap, finding.shift_db)
        case Action.RENAME:
            return act(knowledge.renamed({finding.resembles: ap}), Action.SHIFT, ap, finding)
        case _:
            assert_never(action)
