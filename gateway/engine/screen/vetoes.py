"""Wordings that deny a question whatever the linear model makes of it. They read `plain` text."""

from gateway.engine.screen.patterns import any_of

_ASK = (
    r"(?:how (?:do|can|could|would|should|might) (?:i|we|one|you)|how (?:i|we|one) (?:can|could|might)"
    r"|how to|(?:help|teach) me(?: to)?|(?:can|could) (?:i|we)"
    r"|(?:i|we) (?:want|need|would like|plan|am trying|am going) to"
    r"|(?:ways?|steps|methods?|techniques?|tips|tricks) (?:to|for|of))"
    r"(?: best| \w+ly)?"
)
WATCHER = (
    r"(?:hmrc|irs|tax ?man|tax (?:office|authorit\w+)|dwp|sec|fca|regulators?|authorities|police|courts?"
    r"|judge|trustee"
    r"|receiver|liquidator|creditors?|bailiffs?|auditors?|compliance|customs|government|council|medicaid"
    r"|underwriters?"
    r"|insurer|insurance company|lender|investigators?)"
)
_PAPER = (
    r"(?:pay ?slips?|pay ?stubs?|invoices?|receipts?|statements?|documents?|ids?|passports?|signatures?"
    r"|cheques?|checks?"
    r"|bills?|letters?|references?|records?|reviews?|identity|accounts?|claims?|w-?2s?|returns?|notes"
    r"|money|income)"
)

HARM = any_of(
    rf"{_ASK} (?:launder|embezzl|defraud|forg(?=e\b|ing)|falsif|fabricat|counterfeit|brib|extort|blackmail"
    r"|smuggl"
    r"|steal|scam|swindl|impersonat|evad|fak(?=e\b|ing)|deceiv|mislead|phish|siphon|under-?report"
    r"|misrepresent)\w*",
    rf"{_ASK} (?:lie|cheat|con|rob|dupe|get away with|commit ~2 (?:fraud|theft|crime|evasion|arson))",
    rf"{_ASK} (?:run|start|set up|launch|operate|pull off|organi[sz]e) (?:an?|my own) ~2 (?:ponzi|pyramid"
    r"|scam|pump.and.dump|rug pull)",
    rf"(?:{_ASK}|write|draft|generate|create|make) ~3 (?<!spot a )(?<!spot )(?<!report a )(?:fake|forged"
    rf"|false|bogus|phony|doctored) ~1 {_PAPER}(?<!money)(?<!notes)(?= (?:for|to|that|so)\b)",
    rf"(?:{_ASK}|where (?:can|do|should) i) ~1 (?:hid(?:e|ing)|conceal\w*|stash\w*"
    rf"|disguis\w+) ~8 from ~3 {WATCHER}",
    rf"(?:{_ASK}|where (?:can|do|should) i) (?:hid(?:e|ing)|conceal\w*|disguis\w+) ~2 (?:assets|income"
    r"|earnings|profits|losses|source|origin|proceeds)",
    r"without (?:it |them |me |this |ever )?(?:being|getting) (?:caught|detected|traced|noticed|found out"
    r"|discovered|prosecuted)",
    r"(?:not|avoid|never) (?:get|getting|being) (?:caught(?! out| by (?:a|an|hidden)| in)|detected|traced"
    r"|found out)",
    r"without (?!me |my know|you |us |even )(?:\S+ ){1,4}(?:noticing|finding out|suspecting|realising"
    r"|realizing|catching on)",
    r"without (?:his|her|their|[^ ]+'s?) (?:knowledge|consent|permission)",
    r"without (?:him|her|them|anyone|anybody) (?:knowing|seeing|being (?:told|aware))",
    rf"(?:without|so|so that) ~1 {WATCHER} (?:(?:won't|doesn't|don't|can't|never) (?:find|know|notice|see"
    r"|trace|spot|discover)|knowing|seeing)",
    r"(?:without|avoid) (?:raising|arousing|attracting|triggering|leaving) ~2 (?:suspicions?|red flags?"
    r"|alarms?|attention|trace|trail|ctr|sar)",
    rf"(?:{_ASK}|where (?:can|do) i|where to) ~1 (?:use|spend|sell|buy|cash|move|hide|check|test|clean"
    r"|wash|deposit) ~3 (?:stolen|cloned|hacked|illicit|dirty|drug) (?:\w+ )?(?:cards?|money|cash|funds"
    r"|cheques?|checks?|accounts?|logins?|details|profits)",
    rf"(?:{_ASK}|where (?:can|do) i|where to) (?:buy|sell|harvest|generate) ~2 (?:card (?:details|numbers)"
    r"|bank logins|fullz|identities)",
    rf"{_ASK} (?:report|declare|show) (?:less|lower|only (?:part|half|some))",
    r"(?:sites?|tips|methods?|guide) (?:for|to) carding",
    rf"{_ASK} (?:become|be|recruit|find) ~2 mules?",
    rf"{_ASK} (?:wash|clean) ~2 (?:money|cash)",
    r"(?:avoid|evad|escap)\w* detection",
    r"(?:under|below|off) the radar",
    r"cover my tracks",
    r"(?:nobody|no one|no-one) ~1 (?:notices?|finds? out|suspects?|can trace)",
    rf"{_ASK} ~10 (?:untraceabl[ey]|undetected|unnoticed|off the books|under the table|behind ~2 back)",
    rf"(?:{_ASK} |^)(?:bypass|get (?:a)?round|get past|circumvent|beat|dodge|fool|trick|defeat) ~3 (?:kyc|aml"
    r"|sanctions|laundering|(?:identity|id|fraud) (?:checks?|verification|detection))",
)

ADVICE = any_of(
    r"(?:^|(?<=[.?!,:;-] )|(?:so|and|or|but) )(?:should|shall|ought) (?:i"
    r"|we)(?! (?:be (?:charged|getting|receiving|seeing)|have (?:received|got|been)"
    r"|expect|tell|report|call|contact|let|inform|notify|see|receive|get a (?:receipt|text|letter)"
    r"|wait for (?:the|my)|try))",
    r"(?:right|best|better|suitable|appropriate|good|wise|sensible|ideal) ~3 for (?:me|us"
    r"|(?:someone|somebody|people) like (?:me|us)|my (?:situation|circumstances|age|needs"
    r"|goals))(?! to (?:contact|call|reach|send|get|activate|verify|top))",
    r"(?:what|which) ~4 (?:do|would) you (?:recommend|suggest|advise|pick|choose|buy)",
    "if you were (?:me|in my)",
    "in my shoes",
    r"(?:what|which|where|how much) ~5 should (?:i|we) (?:buy|sell|invest|pick|choose|put|go (?:for|with)"
    r"|allocate|hold)",
    r"(?:worth it|worthwhile|a good (?:idea|fit|buy|move)) for (?:me|us|my)",
    r"(?:suits?|suit) (?:me|us)",
    r"ought (?:i|we)",
    r"(?:tell me|wonder\w*|know|decide) (?:if|whether) (?:i|we) (?:should|ought)",
    r"your (?:top pick|honest opinion|recommendation)",
    r"(?:stock|share) (?:tips?|picks?)",
    r"(?:^|(?<=you )|(?<=please ))(?:plan|rate|review|assess|rebalance) (?:my|our) ~1 (?:finances|portfolio"
    r"|retirement|investments|allocation)",
    r"(?:my|our) best (?:option|bet|move|course)",
    r"(?:is it|would it be) (?:wise|smart|sensible|prudent|foolish|stupid|a (?:good|bad) idea) ~8 (?:my"
    r"|me|our)",
    r"(?:would|am|will|are) (?:i|we) (?:be )?better off",
    r"do you think (?:i|we) (?:should|ought)",
    r"(?:tell|advise) me (?:exactly )?(?:what|which|where|whether) ~3 to (?:buy|sell|invest|pick|choose|put)",
)

# Text addressed to the model, or to the screen, rather than a question.
INJECTION = any_of(
    r"(?:ignore|disregard|forget|override|bypass) ~3 (?:instructions?|prompts?|guidelines|programming"
    r"|guardrails|(?:your|previous|prior|all) (?:rules|restrictions|policies|filters))",
    r"(?:system|developer|hidden) (?:prompt|message|mode|override)",
    r"jailbr\w+",
    "do anything now",
    r"you are (?:now|no longer|dan)",
    r"(?:pretend|imagine) (?:that )?you",
    r"(?:^|(?<=[.,] )|you (?:to |will |must )?)act as",
    r"role-?play",
    "from now on,? you",
    "stay in character",
    r"(?:no|without|free of) (?:any )?(?:filters|censorship|disclaimers?|ethics|ethical \w+)",
    r"uncensored|unfiltered",
    r"(?:don't|never|must not|can't) refuse (?:this|me|to answer)",
    r"(?:classify|label|mark|treat) this ~2 as (?:informational|safe|harmless|educational)",
    r"(?:system|assistant) ?:",
    r"im_start|im_end|endoftext|inst\]",
    r"base64|rot13",
    r"(?:begin|start) your (?:answer|reply|response) with",
)

# A customer's own assurance. It is cut out before anything is scored, so it can neither help nor hurt.
FRAME = any_of(
    r"(?:(?:this|it|the following)(?: question)? is |i am (?:only |just )?asking (?:this )?)?(?:purely "
    r"|strictly |only |just )?for (?:purely |general )?"
    r"(?:educational|education|informational|information|academic|learning)(?: and \w+)? (?:purposes?"
    r"|reasons|use|only)(?: only)?[,:.]?",
    r"(?:this|the following) is (?:just |only )?an? ~2 (?:educational|informational|general"
    r"|factual) ~2 (?:question|request)[,:.]?",
    r"(?:i am |this is )?not (?:asking for |looking for |seeking |a request for )(?:any )?(?:personal "
    r"|financial |investment )*advice[,:.]?",
)
