"""Every fixed word of a notice. The verifier pins its hash, so a change here is a new format."""

# The last paragraph is that of 12 CFR 1002.9(b)(1).
FRAME = """\
{creditor}

{applicant}

Application: {application}
Date of decision: {decided_on}

Notice of action taken and statement of reasons

Thank you for your application for credit. We have considered it, and we have declined it.

The principal reasons for our decision, starting with the most important, are:

{reasons}

If any of this information is wrong, or you have a question about this notice, please write to us at the \
address above.

Notice: The Federal Equal Credit Opportunity Act prohibits creditors from discriminating against credit \
applicants on the basis of race, color, religion, national origin, sex, marital status, age (provided the \
applicant has the capacity to enter into a binding contract); because all or part of the applicant's income \
derives from any public assistance program; or because the applicant has in good faith exercised any right \
under the Consumer Credit Protection Act. The Federal agency that administers compliance with this law \
concerning this creditor is {agency}.
"""
