"""The parts of a report, each counted by one class. A new part is a new `Section`, named here."""

from .base import Section
from .certificates import Certificates
from .completeness import Completeness
from .controls import Controls
from .follow_up import FollowUp
from .funnel import Funnels
from .outcomes import Outcomes
from .oversight import Oversight
from .turns import Turns

SECTIONS: tuple[type[Section], ...] = (
    Funnels,
    Turns,
    Completeness,
    Oversight,
    Outcomes,
    Controls,
    Certificates,
    FollowUp,
)
