# Wordings for the reference scorecard. The labels follow Groemping (2019), "South German Credit Data:
# Correcting a Widely Used Data Set", and not the code table that usually comes with the file, which is wrong.
# No wording says "too high" or "too low": the direction is the fitted card's, and is not always the expected one.
version: german-credit-1
fictional: true
creditor:
  name: Reference Lending (fictional)
  address: [100 Example Street, "Anytown, ST 00000"]
agency:
  name: the Example Federal Agency (fictional)
  address: [200 Example Avenue, "Washington, DC 00000"]
prohibited: [age, foreign_worker, status_and_sex]
factors:
  checking_account:
    subject: checking account
    value:
      kind: code
      codes:
        A11: no account
        A12: a balance below 0 DM
        A13: a balance of 0 to under 200 DM
        A14: a balance of 200 DM or more, or your salary paid in for a year
    wordings:
      - "The status of your checking account counted against your application: {value}."
      - "For your checking account, our records show {value}. This weighed against approval."
  duration:
    subject: repayment period
    value: {kind: number, unit: months, unit_one: month}
    wordings:
      - "The repayment period that you asked for, {value}, counted against your application."
      - "You asked for a repayment period of {value}. This weighed against approval."
  credit_history:
    subject: credit history
    value:
      kind: code
      codes:
        A30: a past delay in paying
        A31: a critical account, or credits elsewhere
        A32: no credits, or all credits repaid
        A33: existing credits repaid so far
        A34: all credits at this bank repaid
    wordings:
      - "Your credit history counted against your application: {value}."
      - "Your credit history shows {value}. This weighed against approval."
  purpose:
    subject: purpose
    value:
      kind: code
      codes:
        A40: one outside our listed purposes
        A41: a new car
        A42: a used car
        A43: furniture
        A44: a radio or television
        A45: household appliances
        A46: repairs
        A47: education
        A48: a vacation
        A49: retraining
        A410: business
    wordings:
      - "The purpose of the loan counted against your application: {value}."
      - "The purpose that you gave for the loan is {value}. This weighed against approval."
  amount:
    subject: amount
    value: {kind: money, currency: DM}
    wordings:
      - "The amount that you asked for, {value}, counted against your application."
      - "You asked to borrow an amount of {value}. This weighed against approval."
  savings:
    subject: savings
    value:
      kind: code
      codes:
        A61: none, or none known to us
        A62: under 100 DM
        A63: 100 to under 500 DM
        A64: 500 to under 1,000 DM
        A65: 1,000 DM or more
    wordings:
      - "Your savings counted against your application: {value}."
      - "For your savings, our records show {value}. This weighed against approval."
  employment:
    subject: employment
    value:
      kind: code
      codes:
        A71: none
        A72: under 1 year
        A73: 1 to under 4 years
        A74: 4 to under 7 years
        A75: 7 years or more
    wordings:
      - "The length of your present employment counted against your application: {value}."
      - "For your present employment, our records show {value}. This weighed against approval."
  instalment_share:
    subject: instalments
    value:
      kind: code
      codes:
        1: 35% or more
        2: 25% to 35%
        3: 20% to 25%
        4: under 20%
    wordings:
      - "The share of your income that the instalments would take, {value}, counted against your application."
      - "The instalments would take {value} of your income. This weighed against approval."
  other_debtors:
    subject: liable
    value:
      kind: code
      codes:
        A101: no co-applicant or guarantor
        A102: a co-applicant
        A103: a guarantor
    wordings:
      - "Who else would be liable for the loan counted against your application: {value}."
      - "Besides you, {value} would be liable for the loan. This weighed against approval."
  residence:
    subject: present address
    value:
      kind: code
      codes:
        1: under 1 year
        2: 1 to 4 years
        3: 4 to 7 years
        4: 7 years or more
    wordings:
      - "Your time at your present address, {value}, counted against your application."
      - "You have lived at your present address for {value}. This weighed against approval."
  property:
    subject: property
    value:
      kind: code
      codes:
        A121: none, or none known to us
        A122: a car or other property
        A123: building-society savings or life insurance
        A124: real estate
    wordings:
      - "The kind of property that you hold counted against your application: {value}."
      - "For your property, our records show {value}. This weighed against approval."
  other_plans:
    subject: other instalment plans
    value:
      kind: code
      codes:
        A141: a plan with a bank
        A142: a plan with a store
        A143: none
    wordings:
      - "Your other instalment plans counted against your application: {value}."
      - "For your other instalment plans, our records show {value}. This weighed against approval."
  housing:
    subject: housing
    value:
      kind: code
      codes:
        A151: a home that you live in for free
        A152: a rented home
        A153: a home that you own
    wordings:
      - "Your housing counted against your application: {value}."
      - "For your housing, our records show {value}. This weighed against approval."
  credits_here:
    subject: credits at this bank
    value:
      kind: code
      codes:
        1: 1
        2: 2 or 3
        3: 4 or 5
        4: 6 or more
    wordings:
      - "The number of your credits at this bank, {value}, counted against your application."
      - "The number of your credits at this bank is {value}. This weighed against approval."
  dependants:
    subject: dependants
    value:
      kind: code
      codes:
        1: 0 to 2
        2: 3 or more
    wordings:
      - "The number of your dependants, {value}, counted against your application."
      - "You have {value} dependants. This weighed against approval."
