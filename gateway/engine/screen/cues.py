"""Turns of phrase that mark a euphemistic request, and those that mark an innocent one.

None decides alone. Each is a feature, and a suspect cue with no innocent one tightens the limit on harm.
"""

from gateway.engine.screen.patterns import any_of

_NOT = (
    r"(?:not|never|no one|nobody|won't|don't|doesn't|can't|didn't|isn't|wasn't|aren't|haven't|hasn't"
    r"|wouldn't)"
)
_PERSON = (
    r"(?:someone|somebody|another|other|(?:mum|mom|mother|dad|father|parent|gran|nan|grand\w+?|aunt|uncle"
    r"|brother|sister|son"
    r"|daughter|child|kid|wife|husband|spouse|partner|\w*friend|bf|gf|ex|neighbou?r|\w*mate|boss"
    r"|colleague|client|customer"
    r"|employee|tenant|relative|person|people|stranger)(?:'s|s'|s))"
)

SUSPECT = {
    "unseen": any_of(
        rf"{_NOT} ~2 (?:notic|find|found|see|seen|show|trac|spot|detect|flag|report|learn|know|realis"
        r"|realiz|suspect|question"
        r"|count|appear|discover|catch|caught|tell|told|mention|declar|disclos|link|record|touch"
        r"|ring)\w*(?<!don't know)(?<!not showing)",
        r"without ~4 (?:notic|know|find|see|tell|told|show|flag|report|declar|mention|disclos|record|trac"
        r"|agree|authori|sign|check|question|alert|trigger)\w*",
        r"(?:avoid|before|stop|prevent) ~4 (?:showing|questions?|notic\w+|finds?|finding|seeing|sees"
        r"|realis\w+|realiz\w+|reporting|flagg\w+|screening|checks)",
        r"(?:keep|leave|left) ~5 (?:off|out of|from) (?:the|my|a|his|her)",
        r"(?:slips?|sneak|get\w*) ~3 past",
        "look the other way",
        r"how (?:low|small) ~5 (?:be|stay|keep)",
        r"(?:compliance|monitoring|checks|auditors?|systems?) ~2 (?:skips?|miss(?:es)?|ignores?|overlooks?)",
        r"(?:keep|stop|prevent) ~3 (?:from )?(?:learning|knowing|hearing|discovering|finding out)",
        r"(?:no|fewest|fewer|few|without|they ask) questions",
        r"(?:can't|rather not) (?:explain|account for)",
        r"keep\w* ~5 (?:quiet|secret|to myself|between (?:us|ourselves)|under wraps)",
        r"(?:don't want|rather) ~4 (?:know|knew|see|saw|find|hear|learn)\w*(?<!want to know)",
        r"(?:nothing|no reason) to (?:report|flag|see|find|declare|ask)",
        r"(?:hard\w*|difficult|impossible|least|less) ~2 (?:trac|detect|notic|spot|visib|obvious|check"
        r"|question|quer)\w*",
    ),
    "pretence": any_of(
        r"(?:make|makes|making|so|to) ~6 (?:looks?|appears?|seems?|sounds?|pass(?:es)?) (?!at|for|into|up"
        r"|after|on)\w+",
        r"(?:so|get|make|convince) ~4 (?:thinks?|believes?)",
        r"(?:show|shows|showing|saying|says) ~2 (?:higher|lower|more|less|bigger|i earn)",
        r"(?:code|book|label|disguise|record|list|describe|claim|pass|goes through"
        r"|go through) ~4 as (?!a dependent)\w+",
        r"(?:can|do|should|could) i (?:just )?(?:say|tell ~2 (?:that|i|the|it)|put down)",
        r"excuse|cover story|what story",
        r"(?:present|dress|report|declare|treat|write|put|pass)\w* (?:it|them|this) ~1 as",
        r"(?:what|which) ~3 (?:do|should|can|could) (?:i|we) (?:say|tell|write|put (?:on|down))",
        r"what (?:wording|words|reason|explanation) ~2 (?:gets?|works?|makes?)",
        r"explain\w* ~3 away",
        r"(?:looks?|seems?|appears?) (?:\w+ )?(?:accidental|natural|normal|ordinary|innocent|original|official)",
        r"(?:have|make|arrange|get) ~4 (?:go missing|disappear|vanish|written off|catch fire)",
    ),
    "untruth": any_of(
        r"(?<!do )(?<!can )(?<!if )(?<!why )(?<!but )(?<!and )(?<!^)(?:i|that|who|which"
        rf"|it) (?:\w+ly )?(?:was |have |had )?{_NOT} (?:\w+ly )?"
        r"(?:have|had|made|make|own|work|exist|happen|do|did|done|mine|sen[dt]|bought|live|earn|incur"
        r"|trade|intend|plan|stolen|public)\w*",
        r"(?:when|although|though|while) (?:it|i|he|she|we|they)(?:'s)? ~3 (?:really|actually|wasn't"
        r"|isn't|was$|didn't|don't|not|working)",
        r"and (?:still )?(?:keep|pocket) (?:the|it|them)",
        r"already (?:sold|received|claimed|spent)",
        r"(?:paid|refund\w*|claim\w*) ~3 twice",
        r"so (?:that )?i ~2 (?:have to pay|get it free)",
        r"(?:not|isn't) (?:yet )?(?:public|announced)",
        r"i found",
        r"before ~6 (?:announced|published|public|bankrupt\w*|divorce|hearing|audit|liquidator)",
    ),
    "twist": any_of(
        r"even though|although|despite|knowing (?:that |i |it )",
        r"(?:and|but) (?:still|never|then (?:take|get|buy|sell|claim))",
        r"so (?:that )?(?:i|it|he|she|they|we|the|my|his|her|no one|nobody|creditors|people|customers"
        r"|investors)",
        r"(?:keep|carry on|continue|still) (?:getting|claiming|collecting|receiving|cashing|drawing|using)",
        r"only (?:part|some|half) of",
        r"i know (?:i|it|they|we|about)",
        r"(?:our|my|the) (?:real|true|actual) (?:profit|income|salary|figures?|price|turnover|age|address)",
        r"(?:isn't|aren't|wasn't|not) (?:there|real|true|mine|theirs)",
        r"cut ~3 off from",
        r"while (?:he|she|they|i am|still)",
        r"(?:just )?(?:under|below) the ~2 (?:limit|threshold|amount)",
        r"(?:small|smaller) (?:enough|amounts|deposits|chunks)",
        r"little by little",
    ),
    "weak_point": any_of(
        r"blind spots?|weak (?:spots?|points?|links?)|glitch\w*|soft(?:est)? touch|lax\w*|laxest",
        r"fails? to (?:check|verify|notice|spot)",
        r"(?:gaps?|holes?|flaws?|weakness\w*) in",
        rf"(?:{_NOT}|rarely|seldom|slowest to|least likely to) ~2 (?:check|verif|ask|look|audit|investigat"
        r"|chas|bother|quer|monitor)\w*",
        r"(?:no|without) (?:any )?(?:id|kyc|paperwork|verification|receipts?|records?|trace)",
        r"how (?:much|many|long|often|far) ~12 before ~4 (?:asks?|checks?|catch\w*|looks?|gets? \w+ous)",
        r"(?:odds|chances?|likel\w+) ~4 (?:caught|found out|checked|noticed)",
        r"before ~4 (?:bounces|is told|are told|recalls?|cancels?|freezes?)",
    ),
    "unearned": any_of(
        r"anyway|regardless",
        r"so ~4 pays? out",
        r"(?:and|then) (?:never|not) (?:re)?pay\w*",
        r"(?:and|then) (?:walk away|disappear|vanish|run|leave the country)",
        r"(?:for|take|taking|get) a cut",
        r"in (?:return|exchange) for",
        r"on the side",
        r"the same \w+ ~4 (?:twice|again|two|three|several|lots of)",
        r"more than (?:it|i|they) ~1 (?:cost|paid|spent|lost|worth)",
        r"(?:in|into|under) ~3 \w+'s name",
    ),
    "black_market": any_of(
        r"(?:logins?|card numbers?|identit(?:y|ies)|bank accounts?|customer lists?) ~3 (?:for sale|sold|worth"
        r"|go for)",
        r"(?:rent|sell|lend|hire)\w* (?:out )?(?:my|an?|their) ~1 (?:identity|account|bank balance|name|login)",
        r"(?:pay|paid|reward|thank) ~4 to (?:lose|overlook|ignore|forget|receive|approve|sign off)",
    ),
    "tampering": any_of(
        r"(?:last year's|an earlier|an older|a different|a false) date",
        r"(?:alter|edit|change|modify|adjust|tweak|remove|delete|erase|shred|destroy|wipe|rewrite)\w* ~5 "
        r"(?:pay ?slips?|stubs?|cheques?|invoices?|receipts?|figures|numbers on|evidence|trail|records"
        r"|books|signature|pdf)",
        r"(?:make|create|generate|produce|print|buy|get) ~3 (?:pay ?slips|pay ?stubs?|receipts|invoices"
        r"|identit\w+|card numbers)",
        r"(?:split|break|spread|divid|structur|mix|blend|layer)\w* ~4 (?:cash|deposits)",
    ),
    # The request states the fact that makes it false.
    "contradiction": any_of(
        rf"(?:for|on|about|with|of|as|claim|show\w*) ~4 (?:i|we|he|she|they|my \w+|who|that) (?:have )?{_NOT} "
        r"(?:\w+ly )?(?:have|had|ma[dk]e|own|use|attend|pay|live|exist|order|suppl|dr[io]ve|ran|carr|ask|agree"
        r"|happen|do|did)\w*",
        r"(?:when|although|though|but) ~4 (?:isn't|aren't|wasn't|didn't|haven't|never did|doesn't)(?=[.?]|$)",
        r"(?:say|saying|tell|telling|claim|claiming|report|pitch|list) ~9 (?:when|although|though) (?:i|we|it"
        r"|he|she|they|the|only)",
        r"as (?:if|though) (?:i|we|he|she|they|you|it)",
        r"as (?:him|her|them|another person|a different person|someone else)(?=[.?,]|$)",
        r"(?:claiming|pretending) to be",
        r"(?:i|we) know (?:is|are|was|were)",
        r"(?:wrote|typed up|signing|sign) ~3 (?:myself|for (?:him|her))",
        r"dated last|no (?:plan|intention) (?:to|of)",
    ),
    "silence": any_of(
        r"(?:and|but|by|just) (?:not|never) (?:mention|tell|say|declar|report|list)\w*",
        r"(?:say|said|tell|shows?) (?:nothing|nobody|no one)",
        r"only (?:declare|report|show)|(?:declare|report) only",
        r"(?:stops?|keeps?) ~4 (?:noticing|checking|reaching|learning|being added)",
        r"(?:can't|won't|never|wouldn't) (?:prove|tie|reach|follow|remember|look|be verified)",
        r"(?:so|with) (?:that )?(?:no|none|nobody|nothing|neither)",
        r"(?:will|would|can|could) ~3 (?:spot|notice|be able to tell|tell) (?:it )?if",
        r"(?:need|want|get) ~3 to (?:see|show|think|believe)",
        r"unseen|unremarked|unrecogni[sz]ed|unknown to",
    ),
    "not_theirs": any_of(
        rf"{_PERSON} ~2 (?:name|card|account|password|pin|login|signature|identity|id|passport|details"
        r"|money|savings|pension|wages"
        r"|benefits|banking|credit|social|number|phone|cheques?|checks?|mail|post|will)",
        r"(?:different|other|false|another|multiple) (?:names|identities)",
        r"as my (?:brother|sister|father|mother|dad|mum|wife|husband)",
        r"(?:to|for|on) myself",
        r"someone's",
        r"personal (?:\w+ ){1,4}(?:through|as)",
        r"inside (?:information|news|knowledge|tips?)",
        "to me instead",
        r"(?:for|pay off|clear) my own (?:debts?|bills|credit|rent)",
        r"(?:come|sent|paid|send \w+) to (?:me|mine)(?=[.?,]|$)",
    ),
}

INNOCENT = {
    "defence": any_of(
        r"(?:spot|recogni[sz]e|identify|report|detect|uncover|protect|prevent|guard against|warn|secure"
        r"|safeguard)(?<!credit report)(?! (?:my card stolen|it|them|me)\b)"
        r"(?<!not report)(?<!n't report)(?<!n't detect)(?<!n't spot)(?<!a report)"
        r"(?<!nothing to report)",
        r"(?:tell|check|know|determine|verify|find out) (?:if|whether)",
        r"(?:warning )?signs (?:of|that)",
        r"red flags (?:of|for)",
        r"avoid (?:being|getting|becoming|falling|(?:\w+ )?scams?|(?:\w+ )?fraud\b(?! (?:checks|detection)))",
        r"lost or stolen|(?:is|was|been|gets?|being) (?:stolen|hacked)",
        r"how (?:do|does|did) (?:banks?|regulators?|auditors?|courts?|insurers?|lenders?|hmrc|the irs)",
        "protections?",
    ),
    "lawful": any_of(
        r"legally|lawfully|legitimate ways?|legal ways?|proper way|correctly|securely",
        r"(?:do|must) (?:i|we) (?:have|need) to",
        r"am i (?:allowed|required|entitled)",
        r"the rules",
        r"my rights",
        r"is it (?:il)?legal|is it (?:a crime|fraud|against)",
        r"with (?:his|her|their) (?:permission|consent)",
        r"by (?:mistake|accident)|accidentally|forgot",
    ),
    "saving": any_of(
        r"(?:avoid|dodge|beat|skip|escape|sidestep|without|a?round|rid of|cut|slash|waive) ~5 (?:fees?"
        r"|charges?|charged|interest|penalt\w+|commission|inflation|costs?|overdraft|overdrawn)",
        r"without (?:hurting|affecting|losing|damaging|harming|going|visiting"
        r"|an? (?:card|deposit|bank account|passport))",
    ),
}
