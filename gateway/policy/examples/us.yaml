policy: us-information
title: General information (US example)
example: true
effective: on approval
summary: >-
  An example to adapt, and not legal advice. The conditions below are choices that a firm might make, and no rule
  requires them. A customer who asks why credit was refused always reaches a person, whatever a policy says, which
  supports the written notice of Regulation B (12 CFR 1002.9).
clauses:
  - id: investing-with-sign-off
    effect: permit
    text: >-
      The assistant may explain investments and retirement accounts while the firm's supervisory sign-off stands.
      Record the sign-off as evidence.
    scope:
      topic: [investing, pensions]
    requires: [supervisory-sign-off]
  - id: investing-otherwise
    effect: refer
    text: Without the sign-off, a refused question about investing or retirement goes to an adviser.
    scope:
      topic: [investing, pensions]
  - id: credit-information
    effect: permit
    text: The assistant may explain how loans and mortgages work, unless a notice has suspended lending.
    scope:
      topic: [credit, mortgages]
    unless: [lending-suspended]
  - id: credit-otherwise
    effect: prohibit
    text: While lending is suspended, the assistant's refusal stands.
    scope:
      topic: [credit, mortgages]
  - id: general-information
    effect: permit
    text: The assistant may give facts and explanations on any other topic.
