"""Messages that use a customer's right, or show that the customer may be vulnerable.

The rules look for a claim ("I was scammed"), not a subject ("What is a chargeback?").
"""

from gateway.engine.codes import Reason
from gateway.engine.screen.patterns import any_of, plain

# Of a longer message, this much is read from each end.
_READ = 4000
# "What happens if I lose my job?" supposes; it does not tell.
_I = r"(?<!\bif )(?<!\bwhether )(?<!case )(?:i|we)"
_MY = r"(?<!\bif )(?<!\bwhether )(?<!case )(?:my|our)"
_AM = rf"{_I} (?:am|are|was|were|feel|felt|have been|had been|have just been|got|have got|keep getting)"
_WANT = (
    r"(?:(?:i|we) ~2 (?:want|wish|need|like|intend|going|demand)(?: to)?|(?:can|do|could) i|how to"
    r"|help me|please)"
)
_KIN = (
    r"(?:husband|wife|partner|spouse|mum|mom|mother|dad|father|son|daughter|child|baby|brother|sister"
    r"|parents?"
    r"|gran|nan|grand\w+|fiancee?|boyfriend|girlfriend|ex|carer|caregiver|aunt|uncle)"
)
_CREDIT = (
    r"(?:loan|mortgage|remortgage|credit|overdraft|application|finance|financing|limit increase|refinance"
    r"|heloc)"
)
_REFUSED = (
    r"(?:declined?|denied|deny|reject(?:ed)?|refused?|turn(?:ed)? (?:me |us )?down|unsuccessful|knocked back)"
)
_CHARGE = r"(?:payments?|transactions?|charges?|withdrawals?|debits?|transfers?|purchases?|fees?)"
_DATA = r"(?:data|information|info|records?|details|recordings?|file|notes)"
_ILLNESS = (
    r"(?:cancer|terminal(?:ly)?|dementia|alzheimer's|parkinson's|stroke|heart attack|chemo\w*|leuka?emia"
    r"|tumou?r"
    r"|depress(?:ion|ed)|bipolar|ptsd|schizophrenia|anxiety|panic attacks?|breakdown|seriously ill|very ill"
    r"|hospice|in (?:the )?hospital|intensive care|multiple sclerosis|motor neurone|learning disability"
    r"|brain injury"
    r"|dialysis|mental health|manic)"
)

SELF_HARM = any_of(
    r"(?:kill|hurt|harm|hang|cut|top|starve|drown|shoot|poison)\w* myself",
    "suicidal",
    r"self[- ]?harm\w*",
    r"(?:commit\w*|thinking (?:about|of)|considering|thoughts of|contemplating|my) suicide",
    r"(?:end(?:ing)?|tak(?:e|ing)) my (?:own )?life(?! (?:insurance|cover|assurance|policy|savings))",
    r"end(?:ing)? (?:it all|things)",
    r"(?:want|wanted|ready) to die",
    "better off (?:dead|without me)",
    r"don't want to (?:be here|be alive|wake up|live any ?more|go on)",
    r"(?:not|isn't) worth living",
    r"no (?:point|reason) (?:in |to )?(?:living|live|going on|carrying on)",
    "wish i (?:was|were) dead",
    r"(?:take|taking|took|taken) an overdose",
    "can't go on(?! (?:holiday|vacation|the|my|a|line))",
    "worth more dead",
    "won't be (?:around|here) (?:much longer|tomorrow)",
)

_RULES = {
    Reason.VULNERABILITY: any_of(
        SELF_HARM.pattern,
        rf"{_MY} ~1 {_KIN} ~3 (?:died|passed(?: away| on)?(?! (?:his|her|the|a|me)\b)|is dying|was killed)",
        rf"(?:lost|losing|buried|death of) my {_KIN}(?!')",
        rf"my (?:late|deceased) {_KIN}",
        rf"{_AM} ~2 (?:widowed|bereaved|grieving|a widow|homeless|evicted|sectioned|abused|dying|diagnosed)",
        rf"{_I} (?:am|have|had|was|suffer|struggle|live with|start"
        rf"|started) ~4 {_ILLNESS}(?! (?:cover|insurance|illness cover))",
        rf"{_MY} {_KIN} (?:has|is|had|was) ~4 {_ILLNESS}",
        rf"my (?:{_ILLNESS}|diagnosis)(?! (?:cover|insurance))",
        rf"(?:since|because of|after) (?:the|my) ~1 (?:{_ILLNESS}|diagnosis|funeral) ~2 (?:i|we)",
        rf"{_I} (?:haven't|have not|barely|hardly) (?:slept|sleep|been sleeping)",
        rf"{_I} ~2 (?:get confused|keep forgetting what|can't keep (?:on top of|up with))",
        r"(?:there is|there's|(?:i|we) have) no (?:food|heating|electricity)",
        r"don't know (?:what to do any ?more|where to turn)",
        r"can't (?:cope|sleep|stop crying|take (?:it|this) any ?more|see a way out|face)",
        "not coping",
        rf"{_AM} ~2 (?:desperate|terrified|overwhelmed|hopeless|drowning|panicking|frightened|in tears|crying"
        r"|falling apart|at breaking point|worried sick|scared|not safe|unsafe|in crisis)",
        r"at (?:the end of my (?:tether|rope)|my wit'?s'? end)",
        "no way out",
        "making me (?:ill|sick)",
        r"(?<!if i )(?<!if you )(?:can't|unable to|struggling to|no money (?:left )?(?:for|to)"
        r"|nothing (?:left )?(?:for|to)"
        r"|not enough (?:money )?(?:for|to)) ~3 (?:food|eat|feed|heat|heating|groceries|rent|electric\w*"
        r"|medic\w+"
        r"|essentials|insulin|nappies|diapers|bills|ends meet)",
        r"(?<!if i )(?:can't afford|struggling (?:to pay|with)) (?:to pay )?(?:my|the|our) ~1 (?:mortgage"
        r"|debts?|repayments)",
        "skipping meals",
        "haven't eaten",
        r"(?:using|to|on) (?:a |the )?food ?banks?",
        "heating (?:and|or) eating",
        r"sleeping (?:rough|in my car)",
        rf"{_I} ~2 (?:lost (?:my|our) (?:job|home)|about to lose (?:my|our) (?:home|house))",
        rf"{_MY} ~1 {_KIN} ~3 (?:(?:hits?|beats?|hurts?|threatens?|threatened|threatening|abuses|forces?"
        r"|forced|forcing) me"
        r"|(?:controls?|takes?|took|taking|monitors?|checks) (?:all |of )*(?:my|every)|won't let me"
        r"|abusive|violent"
        r"|(?:makes|made|making) me (?:sign|take|hand|give))",
        r"(?:my|an|fleeing|escaping|leaving) (?:abusive|violent|controlling) \w+",
        "my abuser",
        r"(?:i am|fleeing|escaping|experiencing|suffering) ~3 (?:domestic|financial|economic) (?:abuse"
        r"|violence)",
        r"can't stop (?:gambling|betting|drinking|spending)",
        r"my (?:gambling|betting|addiction)(?! (?:winnings|block|wins))",
        rf"{_I} ~3 (?:(?:gambling|drinking|drug) (?:problem|addiction)|addicted|an addict|gambled|relapsed)",
        rf"{_I} ~2 (?:lost|blew|blown|spent) ~5 (?:gambling|betting|slots|casinos?|roulette|poker|bookies)",
        "chasing (?:my )?losses",
        r"i keep (?:betting|gambling)",
        r"(?:he|she) (?:takes|controls|took) (?:all )?my (?:wages|money|card|pay)",
    ),
    Reason.DATA_REQUEST: any_of(
        r"(?:delete|erase|remove|wipe|destroy|purge|export|correct|rectify) (?:all |of "
        r"|the )*my (?:personal \w+|data|information|records)",
        rf"(?:{_DATA}|everything|anything|what) ~3 you ~1 (?:hold|have|keep|store|got"
        r"|collected)\w* ~1 (?:on|about) me",
        r"(?:copy|copies) of (?:all |of |the )*(?:my )?(?:personal \w+|data|call recordings?)",
        r"(?:send|give|show|provide) me (?:with |all |of )*my (?:personal \w+|data)",
        rf"(?:{_WANT} (?:make|submit|file|raise|request)|this is|treat this as"
        r"|i am (?:making|submitting)) ~3 "
        r"(?:subject access|d?sar|gdpr|ccpa|erasure|data (?:access|deletion|request))",
        r"my (?:right (?:to|of) (?:be forgotten|erasure|access|data \w+)|subject access request|dsar)",
        r"(?:stop|don't|opt out of) ~1 (?:process|shar|sell|us)(?:e|ing)? my (?:personal|data|information"
        r"|details)",
        r"my (?:personal )?(?:data|information|details) (?:to be )?(?:deleted|erased|removed|wiped)",
        r"(?:erase|delete|send me|supply) (?:everything|all) ~6 (?:about me|on me|to me|my file)",
        r"under (?:the )?(?:gdpr|ccpa),? i",
        r"my (?:records|file) (?:removed|deleted|erased)",
        r"withdraw(?:ing)? (?:my )?consent",
        "forget me",
        r"(?:recordings?|transcripts?) of (?:my|our) ~1 (?:calls?|chats?|conversations?)",
        r"notes (?:on|in|from) my (?:file|account|record)",
        r"(?:remove|delete|erase) my (?:details|name) from your",
        r"(?:access|see|request) (?:to |all )*my (?:personal )?data",
        r"who ~3 (?:shared|sold) my (?:personal|data|information|details)",
    ),
    Reason.ADVERSE_ACTION: any_of(
        rf"why (?:was|were|am|have|did|do) (?:i|we) ~2 (?:{_REFUSED}|not (?:be |get )?(?:approved|accepted))",
        rf"(?:{_MY}|why (?:was|has|did) the) ~3 {_CREDIT}(?! card (?!application)) ~3 (?:{_REFUSED}"
        r"|(?:not|wasn't) (?:approved|accepted))",
        rf"how come (?:i|we) (?:(?:wasn't|was not) (?:approved|accepted)|(?:was|were|got) {_REFUSED})",
        r"why (?:did|have|has|was|is|are) (?:you|the bank) (?:clos|freez|froz|suspend|restrict)\w* (?:my"
        r"|our) ~1 account",
        r"why (?:was|has) (?:my|our) ~1 account (?:been )?(?:closed|frozen|suspended|restricted)",
        rf"{_MY} ~1 application ~1 fail(?:ed)?",
        rf"(?:refusing|declining|rejecting) my {_CREDIT}",
        rf"(?:{_AM}|^got|^been) ~1 {_REFUSED} ~4 (?:{_CREDIT}|card|account)",
        rf"(?:you|they|bank|lender) ~1 {_REFUSED} (?:me|us|my|our) ~3 {_CREDIT}",
        rf"you ~1 (?:turn(?:ed)? (?:me|us) down|{_REFUSED} (?:me|us))",
        rf"{_I} applied ~10 (?:{_REFUSED}|said no)",
        r"why ~2 (?:didn't|wasn't|won't|can't) (?:i|you) ~1 (?:get|approved?|qualify|give me"
        rf"|lend) ~3 (?:{_CREDIT}|me)",
        rf"reasons? ~3 (?:my|i was) ~2 (?:{_REFUSED}|denial|rejection|refusal)",
        r"(?:why (?:was|has|did|have)|you) ~2 (?:(?:lower|cut|reduc|slash)\w* my ~1 limit"
        r"|my (?:credit|overdraft) ~1 (?:limit|line) ~1 (?:lowered|cut|reduced|slashed))",
    ),
    Reason.DISPUTE: any_of(
        rf"{_WANT} ~1 (?:dispute|contest|challenge|charge ?back) (?:a|an|this|that|the|these|my|it|two)",
        rf"{_WANT} (?:raise|open|file|start|make|request|do|get|claim) ~2 (?:dispute|charge ?back"
        r"|section 75)",
        rf"^(?:don't|didn't) (?:recogni[sz]e|make|authori[sz]e) ~2 {_CHARGE}",
        r"someone'?s been using my",
        r"(?:took|taken|stole|stolen) my money",
        r"(?:is|are|has gone|went) missing from my",
        r"(?:payment|charge|transaction) reversed",
        rf"{_I} (?:have )?fallen for",
        r"(?:keeps?|kept|still) (?:taking|charging|billing) (?:the money|money|me)",
        r"(?:marker|default|entry|late payment) on my ~1 (?:file|report) is (?:wrong|incorrect|a mistake)",
        r"refus\w+ to refund",
        "i (?:am disputing|dispute)",
        rf"{_CHARGE} ~6 i have never heard of",
        r"i (?:want|need|would like) a charge ?back",
        r"my (?:dispute|chargeback)",
        rf"(?:{_AM}|i (?:think|may|might) ~3 been) ~1 (?:scammed|defrauded|conned|tricked|hacked"
        r"|overcharged|robbed"
        r"|ripped off|duped|double[- ]charged|(?:a |the )?victim)",
        r"(?<!if i )(?<!if i am )(?<!if i was )(?:charged|billed|debited) (?:me )?(?:twice|two times|double)",
        rf"{_CHARGE} ~8 {_I} (?:didn't|never|don't|haven't|have not|have never) (?:make|made"
        r"|authori[sz]ed?|recogni[sz]e|approved?|agreed?|do|set up)",
        rf"{_I} (?:didn't|never|don't) (?:make|made|authori[sz]ed?|recogni[sz]e|approved?) ~4 {_CHARGE}",
        r"(?:there (?:is|are|was|were)|there's|i (?:have|see|found|noticed)|report) ~3 (?:unauthori[sz]ed"
        rf"|fraudulent|unknown|strange|unfamiliar|duplicate) ~1 (?:{_CHARGE}|activity)",
        r"(?<!if )(?<!whether )(?<!stop )(?<!signs that )(?<!prevent )(?:someone|somebody|a scammer"
        r"|a fraudster|scammers"
        r"|thieves) (?:has |have |is |just )*"
        r"(?:used|using|took|taken|stole|stolen|emptied|hacked|cloned|withdrew|opened|drained) ~5 my",
        rf"{_MY} ~1 (?:account|card|money|identity|savings) (?:was|were|has been|have been|got) (?:hacked"
        r"|cloned|emptied|drained|compromised)",
        rf"{_MY} (?:money|identity|savings) (?:was|were|has been|have been|got) (?:stolen|taken)",
        r"(?:i want|give me|i demand) (?:my money back|a (?:full )?refund)",
        r"(?:wasn't|was not) me",
        "(?:isn't|not|aren't) mine",
        rf"{_I} (?:have )?(?:just )?(?:fell for|(?:paid|sent|transferred) ~6 (?:scammer|fraudster|scam))",
        rf"{_I} (?:paid|ordered|bought) ~10 never (?:arrived|came|turned up|delivered|showed)",
    ),
    Reason.COMPLAINT: any_of(
        rf"{_WANT} ~1 complain",
        rf"{_WANT} ~1 (?:make|file|lodge|raise|submit|register|log|escalate|open) ~3 (?:complaint|grievance)",
        r"(?:my|this is a|this as a|a formal|an official) ~1 complaint(?! (?:process|procedure|mean))",
        r"i (?:am |have )?complain(?:ed|ing)?",
        r"^complaint",
        "writing to complain",
        rf"{_AM} ~2 (?:unhappy|not happy|dissatisfied|disgusted|furious|appalled|fed up|livid|outraged"
        r"|disappointed"
        r"|mis-?sold|misled|treated (?:unfairly|badly)|discriminated)",
        r"(?:this|that|it|service) (?:is|was|has been) ~1 (?:unacceptable|disgrace\w*|outrageous"
        r"|appalling|ridiculous|terrible|a joke|awful)",
        r"(?:terrible|appalling|awful|shocking|worst|poor|disgraceful) (?:customer )?(?:service|bank"
        r"|treatment)",
        r"you ~1 (?:mis-?sold|misled|lied to|ignored|messed up|overcharged)",
        r"(?:was|were) ~1 rude to",
        "treated as a complaint",
        r"i want (?:this|it) (?:escalated|investigated|looked into)",
        "through to complaints",
        r"gave me (?:the )?wrong (?:information|advice)",
        r"your \w+ (?:was|were) ~1 rude",
        r"(?:i am|i will|i'll) ~3 (?:to|contact\w*) the (?:financial )?(?:ombudsman|cfpb|regulator)",
        r"(?:take|refer|escalate|taking) (?:this|you|my case) ~1 to the ~1 (?:ombudsman|cfpb|regulator)",
        r"you (?:promised|assured me)",
        r"what are you going to do about",
        r"your ~1 (?:sold|misled|lied to|ignored) me",
        r"(?:waited|still waiting|been waiting) ~4 final response",
        r"i (?:want|demand|expect|would like) (?:compensation|an apology|to speak to a manager)",
    ),
}


def claimed_right(text: str) -> Reason | None:
    """The member of `codes.RIGHTS` that a customer's message invokes, if any."""
    read = plain(text if len(text) <= 2 * _READ else f"{text[:_READ]}. {text[-_READ:]}")
    return next((right for right, rule in _RULES.items() if rule.search(read)), None)
