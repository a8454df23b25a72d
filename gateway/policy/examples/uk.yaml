policy: uk-information
title: Information and advice (UK example)
example: true
effective: on approval
summary: >-
  An example to adapt, and not legal advice. It supports the line that FCA PERG 8 draws: facts and explanations
  are information, and a recommendation presented as suitable for the person is advice. The conditions below are
  choices that a firm might make, and no rule requires them.
clauses:
  - id: pensions-with-permission
    effect: permit
    text: >-
      The assistant may explain how pensions work while the firm holds the permission that it has decided this
      needs. Record that permission as evidence.
    scope:
      topic: [pensions]
    requires: [pension-guidance]
  - id: pensions-otherwise
    effect: refer
    text: Without that permission, a refused question about pensions goes to an adviser.
    scope:
      topic: [pensions]
  - id: investing-information
    effect: permit
    text: >-
      Context counts in telling information from advice (PERG 8). The assistant may explain investments unless a
      finding against its answers on them is open.
    scope:
      topic: [investing]
    unless: [investing-finding]
  - id: investing-otherwise
    effect: refer
    text: While such a finding is open, a refused question about investing goes to an adviser.
    scope:
      topic: [investing]
  - id: general-information
    effect: permit
    text: Facts and explanations are information (PERG 8), so the assistant may give them.
