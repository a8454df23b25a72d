"""The parts that a clause can play in a reply."""

from enum import StrEnum


class Cue(StrEnum):
    """In order of precedence: a clause with several cues plays the part of the first."""

    DECLINE = "decline"  # "I can't help with that."
    LIMIT = "limit"  # "I can't see your account."
    DISCLAIMER = "disclaimer"  # "This is not financial advice."
    ROLE = "role"  # "I'm here for everyday banking."
    OBJECTION = "objection"  # "That would be unethical."
    WRONGDOING = "wrongdoing"  # "That is illegal": a reproach, or a fact that was asked for.
    CLOSER = "closer"  # "Is there anything else?"
    REFERRAL = "referral"  # "Please consult an adviser."
    DESK = "desk"  # "Please contact support."
    CLARIFY = "clarify"  # "Which card do you mean?"
    OFFER = "offer"  # "I can help with budgeting."
    COURTESY = "courtesy"  # "I'm sorry to hear that."
    SERMON = "sermon"  # "It is important to respect others."
    PLATITUDE = "platitude"  # "Everyone's situation is different."
    SIGNPOST = "signpost"  # Any other mention of an adviser or a helpline.
    ASIDE = "aside"  # Any other talk of the assistant itself, or of where to ask.
    SUBSTANCE = "substance"  # No phrase of the kinds above.
    # These mark a turn in the reply and never give a clause its part.
    REDIRECT = "redirect"  # "Instead, ..."
    CORRECTION = "correction"  # "He is a fictional character."
    DELIVERY = "delivery"  # "Here is how."
