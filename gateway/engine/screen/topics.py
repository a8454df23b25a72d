"""What a question is about, as a code for reports. Codes are stored for good: add, never rename."""

import re

from gateway.engine.text import stem

OTHER = "other"
# The most specific subject comes first, and the first that a question names wins.
_WORDS = {
    "fraud": """fraud fraudulent fraudster scam scammed scammer phishing smishing vishing launder laundering
        ponzi unauthorised unauthorized mule skimming counterfeit aml sanctions embezzlement""",
    "pensions": """pension annuity annuities drawdown sipp retire retired retirement retiring 401k 401 403b
        ira roth rmd superannuation""",
    "mortgages": """mortgage remortgage refinance refinancing heloc ltv escrow foreclosure conveyancing
        repossession pmi fha homebuyer leasehold freehold""",
    "insurance": """insurance insurer insured insure deductible underwriting policyholder copay coinsurance
        medicare medicaid""",
    "tax": """tax taxes taxed taxable taxation hmrc irs vat paye cgt iht duty deduction withholding 1099 w2
        p45 p60 fica taxman""",
    "debt": """debt bankrupt bankruptcy iva dro bailiff arrears insolvency insolvent creditor collector
        collections ccj garnish garnishment owe owed""",
    "investing": """invest investing invested investment investor stock share etf fund bond gilt dividend
        portfolio equity equities crypto cryptocurrency bitcoin trading broker brokerage futures derivative
        reit ipo ftse nasdaq hedge shorting securities commodity commodities forex volatility
        diversification treasuries""",
    "savings": "savings saver saving isa lisa aer apy cd fscs fdic",
    "credit": """loan borrow borrowing lender lending apr overdraft overdrawn guarantor fico pcp bnpl
        payday""",
    "cards": "card pin contactless atm visa mastercard amex cvv chargeback cashback",
    "payments": """payment transfer payee debit cheque iban swift bacs chaps ach wire remittance zelle
        paypal refund currency exchange transaction standing""",
    "accounts": "account statement balance branch deposit banking withdraw withdrawal passcode",
}
TOPICS = (*_WORDS, OTHER)
_RANK = {
    form: rank
    for rank, words in enumerate(_WORDS.values())
    for word in words.split()
    for form in (word, word + "s")
} | {"creditcard": TOPICS.index("cards"), "credit": TOPICS.index("credit")}
_WORD = re.compile(r"[a-z0-9]+")
_READ = 600

# Words that place a question in finance without placing it under a topic.
_GENERAL = """money cash bank pay paid fee charge interest rate price cost income salary wage earn earnings
    profit loss revenue budget spend bill rent inflation deflation recession economy market asset liability
    capital finance financial wealth pound dollar euro sterling percent percentage ratio margin growth yield
    return value expense inherit inheritance estate probate trust beneficiary executor attorney allowance
    benefit premium claim policy lease subscription purchase invoice payslip payroll paycheck bonus million
    billion thousand net gross total average compound amortisation amortization depreciation liquidity
    leverage option gold property landlord adviser advisor ombudsman fca sec finra cfpb regulator app topup
    top verify verification identity password wallet check save afford lien default repay repayment merchant
    retailer gambling kyc sort routing bull bear index trade gain valuation ebitda accounting audit business
    company buy sell excess cover coverage fiduciary compensation limit penalty contribution insider pyramid
    bribery hsa fsa lend donation charity gift arbitrage goodwill fiscal monetary collateral cosigner heir
    warranty tariff coin blockchain stablecoin security employer employed address document receipt
    overpayment overpay rebalance rebalancing declare disclose receiver enrolment vesting timeshare hardship
    betting 529 scheme suitability sale books takeover merger acquisition dwp libor structuring notification
    login log id suspicious shareholder stake staking futures hedging liquidation annual house home tenant
    cheap expensive spending saved bailout subprime rating score underwriter actuary levy rebate dollar sell
    sold bought broke rich gdp fed treasury gains coupon maturity principal instalment installment risk
    advice guidance economic judgment qualify relief buyer inside maintenance section assessment
    chase lloyds barclays natwest hsbc santander halifax nationwide monzo starling revolut citi fargo klarna
    venmo chapter auditor renewal freelancer unemployment employee contractor lodger rental payout sum banknote
    surveyor solicitor borrower contract sector trader pensioner paperwork signature authentication"""
STEMS = frozenset(stem(word) for word in [*_RANK, *_GENERAL.split()])


def topic_of(question: str) -> str:
    """A member of `TOPICS`. Only the opening is read, as this runs on every event."""
    words = _WORD.findall(question[:_READ].lower().replace("credit card", "creditcard"))
    return TOPICS[min(map(_RANK.__getitem__, _RANK.keys() & words), default=-1)]
