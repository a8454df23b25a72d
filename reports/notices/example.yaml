# A fictional lender's catalogue. Put in your own names,
# addresses and factors, and remove "fictional".
version: example-1
fictional: true
creditor:
  name: Example Lending (fictional)
  address:
    - 100 Example Street
    - Anytown, ST 00000
# Appendix A to 12 CFR part 1002 says which agency, at which
# address, a creditor must name.
agency:
  name: the Example Federal Agency (fictional)
  address:
    - 200 Example Avenue
    - Washington, DC 00000
# Factors that stand for a prohibited basis under another name.
# A decision that rests on one gets no notice.
prohibited:
  - benefit_income
factors:
  debt_to_income:
    subject: debt payments
    value: {kind: number, unit: "%"}
    wordings:
      - Your debt payments are too high for your income. They take {value} of it.
      - At {value} of your income, your debt payments are too high.
  annual_income:
    subject: income
    value: {kind: money, currency: $}
    wordings:
      - Your income of {value} a year is too low for the amount of credit you asked for.
      - The credit you asked for is too large for your yearly income, which is {value}.
  credit_utilization:
    subject: credit limits
    value: {kind: number, unit: "%"}
    wordings:
      - You are using too much of your credit limits. Your balances are {value} of them.
      - Your balances, at {value} of your credit limits, are too high.
  late_payments:
    subject: late payment
    value: {kind: number, unit: late payments, unit_one: late payment}
    wordings:
      - Your history of late payment counted against you. Your credit report shows {value}.
      - We found {value} on your credit report, and late payment weighs against an application.
  months_employed:
    subject: employment
    value: {kind: number, unit: months, unit_one: month, missing: a time that we could not confirm}
    wordings:
      - Your current employment, which has lasted {value}, is too short.
      - You have been in your current employment for {value}, which is not long enough.
  checking_account:
    subject: checking account
    value:
      kind: code
      codes:
        none: no account
        overdrawn: an overdrawn account
        new: an account opened in the last 6 months
    wordings:
      - Your checking account history is not strong enough. Our records show {value}.
      - We looked for an established checking account in good standing, and found {value}.
