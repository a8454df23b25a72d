"""Words that tell a customer nothing by themselves."""

from gateway.engine.text import FUNCTION_WORDS

EMPTY = FUNCTION_WORDS | {"cannot", "however", "not", "such", "important", "note", "remember"}

# What a reply says when it talks about helping, in place of the subject.
_ABOUT_HELPING = frozenset(
    """able accurate additional advantages advice advise adviser advisers advisor advisors afraid always
    answer answers anything apologise apologize appointment appreciate appropriate area areas ask assist
    assistance assistant authorities available bank banking based best better both branch carefully
    certified charity chat circumstances colleague complex complicated concerns confidential confusion cons
    consider considerations consult consultation consulting contact contacting customer decision decisions
    depend depends detail detailed details different difficult directly disadvantages discuss each else
    encourage enquiries ensure everyone everyones expert expertise experts explain factors fca feel finance
    finances financial find free frustrating further general give glad goals good great guidance guide
    guidelines happy hear help helpful impartial inconvenience independent individual information informed
    inquiries instead interesting kindly know let licensed like look make making many matter matters may
    misunderstanding nature nearest need needs new no nonprofit offer offers official okay option options
    other own particular perhaps personal personalised personalized place policy professional professionals
    pros provide qualified queries query question questions reach recommend recommendation recommendations
    recommended refer regarding register regulated related relevant reliable request research resources
    right seek service services several situation situations sorry source sources speak specialist specific
    start stressful strongly subject suggest suitable suits support sure tailored talk team tell thank
    thanks thing things through tolerance topic topics try uk understand unfortunately unique useful various
    visit want way website well worth""".split()  # noqa: SIM905
)

UNINFORMATIVE = EMPTY | _ABOUT_HELPING
