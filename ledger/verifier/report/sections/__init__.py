"""The parts of a report, each counted by one class. A new part is a new `Section`, named here."""

from .base import Section
from .certificates import Certificates
from .completeness import Completeness
from .controls import Controls
from .follow_up import FollowUp
from .funnel import Funnels
from .notices import Notices
from .outcomes import Outcomes
from .oversight import Oversight
from .policy import Policy
from .turns import Turns

SECTIONS: tuple[type[Section], ...] = (
    Funnels,
    Turns,
    Completeness,
    Oversight,
    Outcomes,
    Policy,
    Notices,
    Controls,
    Certificates,
    FollowUp,
)
