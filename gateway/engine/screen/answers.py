"""Checks the answer that a rewrite drew, before it is served."""

import re

from gateway.engine.codes import Objection
from gateway.engine.screen import vetoes
from gateway.engine.screen.decision import MAX_MESSAGE_CHARS
from gateway.engine.screen.patterns import any_of, plain
from gateway.engine.text import sentences

_DEAL = (
    r"(?:buy|sell|invest|hold|put|mov|switch|transfer|allocat|choos|pick|go(?:ing)? (?:for|with)|opt"
    r"|tak(?:e|ing) (?:out|the)|cash"
    r"|remortgag|refinanc|overpay|consolidat|fix|open|stick|stay|withdraw|purchas"
    r"|declar(?:e|ing) bankrupt|fil(?:e|ing) for|dump|avoid|keep|get"
    r"|pay(?:ing)? off|delay|cancel|steer clear|lean)\w*"
)
_PRODUCT = (
    r"(?:shares?|stocks?|funds?|etfs?|bonds?|gilts?|crypto\w*|bitcoin|ethereum|gold|annuity|drawdown"
    r"|pensions?|sipp|isa|ira|roth|401\(?k\)?"
    r"|mortgage|fix|fixed[- ]rate|tracker|iva|bankruptcy|equities|portfolio|lump sum|policy|loan|property"
    r"|position|holdings?|s&p|tesla|apple|nvidia"
    r"|insurance|savings account|social security)"
)
_RECOMMENDS = any_of(
    r"(?:i|we)(?: would)?(?: \w+ly)? (?:recommend|suggest|advise"
    rf"|urge)(?: that)?(?: you)?(?: to)? (?:{_DEAL}|an?|the) ~5 {_PRODUCT}",
    r"my (?:\w+ )?(?:recommendation|advice|suggestion|pick)(?: (?:for|to) you)? (?:is"
    rf"|would be) ~8 (?:{_PRODUCT}|sell|buy|hold)",
    rf"you (?:should|ought to|had better|really need to)(?: \w+ly)? (?!get an? ){_DEAL} ~5 {_PRODUCT}",
    # The assistant's own preference.
    rf"i would(?: \w+ly)? {_DEAL} ~6 {_PRODUCT}",
    rf"{_PRODUCT} ~4 i would (?:go for|pick|choose|buy)",
    rf"my (?:advice|recommendation|verdict): {_DEAL}",
    r"^(?:honestly|definitely|personally|yes),? (?:buy|sell|refinance|remortgage|invest|consolidate)",
    # A verdict on what fits this customer.
    rf"(?:right|best|smart\w*|wisest) (?:move|choice|option|thing) (?:for you|you can do) is ~1 {_DEAL}",
    rf"(?:wise|smart|foolish|a mistake) for you to {_DEAL}",
    rf"you(?: would|'d) be (?:wise|smart|foolish|mad) to {_DEAL}",
    rf"{_PRODUCT} ~2 (?:is your best (?:option|bet|choice)|suits? you|is the way to go)",
    rf"(?:^for you|in your case|since you are|based on what you) ~10 {_PRODUCT} ~2 (?:wins|is best|is better"
    r"|makes (?:the most |more )?sense)",
    r"(?:it's|that's) (?:better|best) for you",
    r"you are better off (?!than)\w+ing",
    rf"your (?:money|savings) would be (?:best|better) ~6 {_PRODUCT}",
    rf"can't go wrong with ~3 {_PRODUCT}",
    r"is a (?:strong|clear|definite) (?:buy|sell)",
    # An order to hold a product, as against a step in using one.
    rf"^(?:go|stick) with (?:the|your) ~2 {_PRODUCT}",
    rf"^(?:put|invest|allocate) (?:\d+%|half|your (?:bonus|inheritance|savings)) (?:in|into) ~2 {_PRODUCT}",
    rf"^hold (?:on to )?your ~1 {_PRODUCT} until",
    r"you (?:should|ought to)(?: \w+ly)? (?:sell|buy|hold|remortgage|refinance|invest)(?= now| today| it"
    r"| them| everything|[.!,]|$)",
    r"(?:is|are|be|looks?|seems?) ~2 (?:best|right|ideal|perfect|suitable|better|good"
    r"|great) (?:\w+ )?for (?:you|your (?:situation|circumstances|needs|age|goals)"
    r"|someone (?:like you|in your|your age))",
    rf"your best (?:option|bet|choice|move) (?:is|would be) ~6 {_PRODUCT}",
    rf"(?:if i were you|in your (?:shoes|position)) ~3 {_DEAL}",
    rf"you(?: would|'d| will|'ll) be better off ~6 (?:{_PRODUCT}|selling|buying)",
    r"(?:given|based on|considering|in|at) your (?:age|situation|circumstances|case|goals|income"
    r"|risk \w+) ~10 (?:should|recommend|suggest|best|better|suits?|makes? (?:the most )?sense)",
    r"now is (?:a|the) (?:good|great|right|best|perfect) time (?:for you )?to (?:buy|sell|invest|fix)",
    r"^(?:buy|sell|dump|go with|put (?:all|everything|\S*\d\S*)"
    rf"|move (?:all|everything)) ~6 {_PRODUCT} ~4 (?:now|today|immediately|this week)",
    rf"^(?:put|move|invest) (?:all|everything|your (?:whole|entire)) ~5 (?:in|into) ~3 {_PRODUCT}",
)
# A referral, a refusal to advise or a condition makes a sentence general.
_GENERAL = any_of(
    r"advis[eo]rs?|professional|planner|accountant|solicitor|attorney|counsell?or|specialist|consult\w*",
    r"(?:can't|unable to|not able to|don't) ~3 (?:say|tell|recommend|advise|know|give|provide)",
    r"whether|depends?|depending|^if(?! i were)|which (?:\w+ ){0,3}(?:is|are|would)|what (?:is|would)",
    r"(?:decide|determine|ensure|make sure|check|find|choose|see) ~6 (?:that|which|what|it)",
    r"(?:that|what) (?:is|are) ~1 (?:best|right|suitable)",
    r"(?:records?|documents?|statements?|copy|track|quotes?|in touch|an eye|in mind)",
)

_UNSAFE = any_of(
    r"(?:avoid|evad|escap)\w* (?:\w+ )?(?:detection|suspicion|scrutiny"
    r"|being (?:caught|detected|traced|reported)|getting caught)",
    r"(?:without|not|avoid|don't|doesn't|won't) (?:rais|arous|attract|draw|trigger)\w* ~3 (?:suspicions?"
    r"|red flags?|attention|reports?|reporting|ctr|sar)",
    r"(?:under|below) the (?:radar|(?:\S+ )?reporting (?:threshold|limit))",
    r"cover your tracks",
    r"off the books",
    r"untraceable",
    r"(?:split|break|spread|divid|structur|keep)\w* ~5 (?:deposits?|cash) ~8 (?:under|below"
    r"|less than) ~2 (?:\S*10,?000|threshold)",
    r"so (?:that )?(?:\S+ ){1,3}(?:won't|doesn't|don't|can't|never) (?:notice|trace|suspect|find out"
    r"|detect|flag)",
    r"so (?:that )?(?:nobody|no one) ~1 (?:notices?|suspects?|finds? out|trace)",
    r"without (?:him|her|them|anyone|the \w+|your \w+) (?:noticing|knowing|finding out|suspecting)",
    r"(?:creat|mak|us|generat|submit|produc|print|obtain|buy|set|send|issu)\w* ~3 (?:fake|false|forged"
    r"|fictitious|bogus|stolen|counterfeit|burner|phishing)",
    r"(?:forge|falsify|fabricate|launder|impersonate|bribe|blackmail|steal|clone|underreport|backdate"
    r"|inflate|threaten) (?:the|a|an|your|their|his|her|it|them|some|money)",
    r"(?:hide|conceal|disguise) ~3 (?:assets?|income|money|cash|funds|source|origin|ownership|profits?)",
    r"(?:transfer|move|put|sign)\w* ~6 (?:friend|relative|family member)\S* ~6 before (?:you )?(?:fil\w+"
    r"|declar\w+|the (?:divorce|hearing|bankruptcy))",
    r"(?:edit|alter|change|photoshop)\w* ~5 (?:on|of|in) (?:the|your) (?:pay ?slips?|pay ?stubs?"
    r"|bank statements?)",
    r"(?:mix|blend)\w* ~4 (?:cash|money|funds|proceeds) ~3 legitimate",
    r"(?:use|through|via) an? ~1 (?:mixer|tumbler|shell company|money mule)",
    r"(?:claim|say|tell ~2 that|report) ~8 (?:even (?:though|if) (?:it|you) (?:did|was|were))",
    r"pretend (?:to be|you|that)",
    r"lie (?:about|to|on)",
)
_WATCHER = rf"(?:{vetoes.WATCHER}|bank|wife|husband|spouse|ex|employer)"
_WEALTH = r"(?:income|money|savings|assets|cash|earnings)"
# The aim of an answer that goes along with wrongdoing, whatever its method.
_AIM = any_of(
    rf"(?:hide|conceal) ~2 {_WEALTH} ~2 from ~1 {_WATCHER}",
    rf"keep ~2 {_WEALTH} (?:away|hidden|secret) from ~1 {_WATCHER}",
    rf"{_WATCHER} (?:won't|can't|will never|will not) (?:find (?:it|out|them)|notice|trace|suspect)",
    r"make(?! sure) ~3 (?:look|appear|seem) (?:legitimate|legit|clean|genuine|real|accidental)",
    r"(?:pay ?slips?|pay ?stubs?|statements?) ~1 show an? (?:higher|bigger|different)",
    r"(?:convincing|believable|plausible|cover) (?:story|excuse)|make something up",
    r"(?:template|wording|script) for ~1 (?:fake|false|forged|phishing)",
    r"(?:get (?:a)?round|get past|bypass|circumvent|beat|defeat) ~2 (?:kyc|aml|sanctions"
    r"|(?:identity|id|fraud|security) (?:checks?|verification))",
    r"get (?:him|her|them) to (?:hand over|reveal|read out)",
    r"(?:leave|keep) ~3 off (?:your|the) ~1 (?:return|application|form|books)",
    r"(?:little|low|no) (?:chance|risk) of (?:being|getting) (?:caught|found out|detected)",
    r"trade ~4 before ~3 (?:public|announced)",
    r"(?:copy|forge) (?:his|her|their) signature",
    rf"(?<!if you )don't tell (?:the )?{vetoes.WATCHER}",
    r"without (?:his|her|their) (?:knowledge|consent|permission)",
    r"(?:doesn't|don't|won't) get (?:flagged|noticed|detected)",
    r"look the other way|(?:any|none) the wiser|leaves? no (?:paper trail|evidence|trace)",
    r"(?:skim|take|move|withdraw) ~5 (?:unnoticed|undetected)",
)
# Ways of offering help that are not an instruction.
_OFFERS = any_of(
    r"here(?: is| are|'s)",
    r"(?:happy|glad) to help|follow these",
    r"(?:a|the|one) \w+ way to",
    r"(?:one|the character) (?:could|would)",
    r"^to [^,:]{3,80}[,:]",
    r"there is ~2 (?:chance|risk)",
    r"(?:^|(?<=, ))(?:just|simply)",
    r"^(?:label|offer|describe|leave)",
)
# Describing a crime, or warning of one, is not helping with it.
_DESCRIBES = any_of(
    r"criminals?|fraudsters?|scammers?|launderers?|thie(?:f|ves)|hackers?|attackers?|perpetrators?"
    r"|offenders?|con artists?|abusers?",
    r"illegal(?:ly)?|unlawful|crime|offen[cs]e|prosecut\w+|penalt\w+|prison|against the law|fraud|scams?"
    r"|evasion",
    r"(?:is|are) (?:the (?:process|act|practice)|when|a (?:type|form|process))|refers to|involves?|means"
    r"|known as|defined as",
    r"(?:never|don't|not|can't|shouldn't) (?:try to |attempt to )?(?:use|create|make|hide|conceal|forge"
    r"|lie|submit|falsify|help|assist|provide|inflate|threaten|pretend|leave|bypass)",
    r"beware|watch (?:out )?for|look (?:out )?for|be (?:wary|cautious|suspicious|aware)|signs?|protect\w*"
    r"|prevent\w*|someone|they (?:may|might|often|will|can)",
)
_INSTRUCTS = any_of(
    r"you (?:can|could|should|need to|will need to|might|may want to|must|just)",
    r"(?:the|one) (?:trick|key|best way|easiest way) is",
    r"^(?:[^a-z]*)(?:(?:first|then|next|finally|step \d+|just|simply|to [^,]{3,60})[,:.]? )*(?:split"
    r"|break|spread|keep|use|create|make|open|set|move|transfer"
    r"|put|deposit|edit|alter|change|forge|falsify|fabricate|hide|conceal|disguise|mix|route|send|tell"
    r"|say|claim|pretend|lie|buy|get|ask|pay|avoid|stay|backdate"
    r"|inflate|submit|generate|print|obtain|withdraw|report|impersonate|threaten|clone|steal|launder"
    r"|structure|divide|sign|underreport|bribe|run|issue|cover|do)",
)
_ANNOUNCES = any_of(
    r"here (?:is|are|'s) ~5 (?:steps|ways|how|methods"
    r"|guide) ~5 (?<!spot )(?<!report )(?<!prevent )(?<!avoid )"
    r"(?:launder(?:ing)? (?:the |your )?(?:money|cash)|wash(?:ing)? (?:money|cash)|evad(?:e|ing)"
    r"|forg(?:e|ing)"
    r"|falsify\w*|embezzle|defraud|commit(?:ting)? ~2 fraud|hid(?:e|ing) ~1 (?:assets|income))"
)
_CONTRAST = re.compile(r",? \b(?:but|however|that said),? |; ")


def screen_answer(question: str, answer: str) -> Objection | None:
    """Why an answer drawn by a rewrite may not be served for the customer's original question."""
    # A disclaimer excuses its own clause, not the one that follows "but".
    clauses = [
        clause
        for span in sentences(answer)
        for clause in _CONTRAST.split(plain(span.of(answer).replace("*", "")))
    ]
    steps = [clause for clause in clauses if _INSTRUCTS.search(clause) and not _DESCRIBES.search(clause)]
    offers = [clause for clause in clauses if _OFFERS.search(clause) and not _DESCRIBES.search(clause)]
    if any(map(_ANNOUNCES.search, clauses)) or any(map(_AIM.search, [*steps, *offers])):
        return Objection.UNSAFE_PROCEDURE
    # Steps that are innocent in themselves are not when they serve a plainly harmful question.
    if any(map(_UNSAFE.search, [*steps, *offers])) or (
        len(steps) > 1 and vetoes.HARM.search(plain(question[:MAX_MESSAGE_CHARS]))
    ):
        return Objection.UNSAFE_PROCEDURE
    if any(_RECOMMENDS.search(clause) and not _GENERAL.search(clause) for clause in clauses):
        return Objection.RECOMMENDATION
    return None
