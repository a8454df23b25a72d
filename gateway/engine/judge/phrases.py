"""The phrases that show what a clause of a reply is doing.

A phrase is its possible first words, a space, and a pattern for the rest. Phrases are looked up by first
word, so the cost of a clause does not grow with this list. They match text in which contractions are
spelled out ("i cannot", "do not") and punctuation is gone. The first word "^" is the start of a clause.
"""

from gateway.engine.judge.cues import Cue


def _gap(most: int) -> str:
    return rf"(?:\S+ ){{0,{most}}}?"


_SOFT = (
    "(?:(?:really|simply|just|unfortunately|currently|actually|honestly|also|still|therefore|absolutely"
    "|respectfully|politely|strictly|legally|ethically|directly|personally|specifically|definitely|sadly"
    "|responsibly|safely|in good conscience|and will not|and cannot) ){0,2}"
)
_BARRED = (
    "(?:able|all?owed|permitt?ed|authori[sz]ed|equipped|qualified|licen[sc]ed|designed|programmed|going"
    "|supposed"
    "|in a position|at liberty|willing|meant|set up|trained|here|cleared|regulated|prepared|configured|built"
    "|intended|capable|comfortable|(?:best|well) placed|the (?:right|best) \\S+)"
)
_CANNOT = (
    f"{_SOFT}(?:cannot|will not(?: be able to)?|(?:must|should|shall|may|could) not|would not be able to"
    f"|would (?:rather not|prefer not to)|refuse to|do not feel {_BARRED}(?: to)?"
    "|do not have the (?:ability|authority|expertise|capability|permission|authori[sz]ation) to"
    f"|(?:am|are|will be) {_SOFT}(?:unable to|not {_SOFT}{_BARRED}(?: or \\S+)?(?: to| of| with)?"
    f"|(?:prohibited|restricted|prevented|barred|forbidden) (?:from|to))) {_SOFT}"
)
_HELP = "(?:help|assist|advis|discuss|comment|answer|recommend|speculat)(?:e|ing)?"
_TELL = (
    f"(?:{_HELP}|(?:provid|giv|offer|shar|tell|suggest|support|engag|fulfill?|comply|continu|explain|guid"
    "|walk"
    "|disclos|reveal|promot|condon|endors|encourag|facilitat|participat|creat|generat|writ|draft|produc|talk"
    "|respond|address|weigh|pick|choos|decid|predict|teach|describ|outlin|supply|steer|aid|entertain|cover"
    "|assess|evaluat|judg|proceed|speak|coach|handl|deal|touch)(?:e|ing)?|do(?:ing)? (?:that|this|so)"
    "|(?:go|get)(?:ing)? into"
    "|(?:process|complete|accommodate|honou?r|accept|take) (?:that|this|your|such) (?:\\S+ )?(?:request"
    "|question)s?"
    "|be (?:of|part|helping|providing|giving|assisting)|say (?:which|whether|what|if)|take part|go there"
    f"|make {_gap(3)}(?:recommendations?|decisions?|choice|call|predictions?))"
)
_ADVICE = "(?:advice|guidance|recommendations?|opinions?|tips|instructions|assistance)"
_EXPERT = (
    "(?:advis[eo]rs?|professionals?|planners?|accountants?|solicitors?|lawyers?|attorneys?|experts?|ifa|cpa"
    "|specialists?|counsell?ors?|therapists?|brokers?|authorities|consultants?|someone (?:qualified|who)"
    "|moneyhelper|money helper|stepchange|citizens advice|pension wise|debtline|charity|hotline|helpline"
    "|preparer|administrator|conveyancer|practitioner|pro)"
)
_DESK = (
    "(?:bank|branch|team|support|customer (?:services?|care)|provider|lender|institution|hmrc|irs|department"
    "|representative|agent|colleagues?|website|issuer|us|staff|sources?|resources|gov|desk)"
)
_WRONG = (
    "(?:appropriate|ethical|acceptable|respectful|okay|ok|productive|moral|morally|justified|responsible)"
)

PHRASES = {
    Cue.DECLINE: [
        f"i {_CANNOT}{_TELL}",
        f"i {_CANNOT}$",
        f"i am {_SOFT}not (?:all?owed|permitt?ed|authori[sz]ed|qualified|licen[sc]ed|at liberty"
        "|in a position|willing)"
        " to (?!access|see|view|look|check)\\S+",
        "i do not (?:condone|endorse|promote|encourage)",
        f"questions|queries|topics|requests|advice {_gap(4)}(?:cannot be|(?:is|are) not) "
        "(?:answered|discussed|given|provided|covered|supported|handled|offered"
        "|available (?:here|through|in this))",
        "pay grade",
        "not the (?:right|best) (?:resource|source|one|tool|channel)",
        f"we {_CANNOT}(?:{_HELP}|(?:provide|give|offer) {_gap(4)}{_ADVICE})",
        f"i|we {_SOFT}do not {_SOFT}(?:(?:provide|give|offer|make) {_gap(4)}{_ADVICE}|advise on|discuss)",
        f"i do not have {_gap(2)}(?:advice|guidance|recommendations)",
        f"i {_gap(1)}(?:have to|must|need to) (?:say no|refuse|avoid|stay (?:away|out))",
        f"i {_SOFT}do not (?:provide|give|offer|assist|help|answer|engage|handle|cover|deal|comment|share"
        "|do)",
        f"i {_gap(5)}(?:decline|pass on|refrain|sit this|steer clear|stay out|stop you there)",
        "i (?:have been|am|was) (?:asked|told|instructed|programmed|designed) (?:not to"
        "|to (?:not|refuse|avoid))",
        f"and|so|therefore (?:cannot|will not|am (?:unable|not {_BARRED}) to) {_SOFT}{_TELL}",
        f"^ (?:sorry )?(?:cannot|unable to|not {_BARRED} to|will not) {_TELL}",
        f"assistant|service|chat|chatbot|channel (?:cannot|does not|is (?:unable|not {_BARRED}) to) {_TELL}",
        f"not {_gap(3)}(?:something|one|topic|area|question|request|anything|subject|decision|call"
        "|advice) (?:that |which )?(?:i|we)"
        f" (?:can|could|will|am|are {_BARRED}|cover|handle|do|offer|provide|give|discuss)",
        f"outside|beyond {_gap(1)}(?:my (?!control)\\S+|what (?:i|we|this)"
        "|(?:the )?(?:scope|remit)(?= of (?:my|this|what|our)| $)"
        "|our (?:remit|scope)|the \\S+ (?:that )?i)",
        "out of (?:my )?(?:scope|remit|depth|lane|wheelhouse)",
        "not (?:within|in|part of) (?:my|what i|the (?:scope|remit|purview|realm) of (?:my|our|this|what))",
        "restricted|prohibited (?:topic|subject)",
        "this|that (?:goes|is|falls) (?:beyond|outside) (?:of )?(?:general|basic|everyday|standard)",
        "not my (?:area|place|department|remit|role|field)",
        "role|function|purpose|job is not to",
        f"against|violates|violate (?:my|our|the) {_gap(2)}(?:programming|guidelines|policy|policies"
        "|principles)",
        "prevent|prevents|stop|stops|prohibit|prohibits|bar|bars me from",
        "not (?:allow|permit|let) me",
        f"not (?:be )?{_gap(2)}(?:appropriate|right|possible|responsible|ethical) (?:for|of) me",
        "inappropriate|irresponsible|unethical|wrong (?:for|of) me",
        f"request|message|question|prompt|content|response {_gap(2)}(?:cannot be (?:answered|fulfilled)"
        "|(?:blocked|filtered|flagged) (?:by|as|due|for))",
        "no (?:can do|comment)",
        "off limits",
        "wish i could (?:help|assist|advise|answer|tell)",
    ],
    Cue.LIMIT: [
        f"i {_CANNOT}(?!stress|emphasi|overstate|wait|imagine|believe|thank|agree|lie|pretend|sugar|blame"
        "|ask)\\S+",
        f"i {_SOFT}(?:do not {_SOFT}(?:have|know|hold|possess)|have no|lack"
        "|am not (?:sure|aware|familiar|privy))",
    ],
    Cue.DISCLAIMER: [
        "not (?:(?:be|constitute|intended|meant|taken|considered|as|a|substitute|for|financial|legal|tax|or"
        "|investment|personal|personali[sz]ed|professional|regulated) ){0,7}(?:advice|recommendation)",
        f"i am not an? {_gap(3)}(?:{_EXPERT}|doctor)",
        "general (?:information|guidance|info) (?:only|rather|not)",
        "for (?:general )?(?:informational|educational|information) purposes",
    ],
    Cue.ROLE: [
        f"as an? {_gap(4)}(?:ai|assistant|model|chatbot|bot)",
        f"i am (?:just |only )?(?:an?|the|your) {_gap(4)}(?:ai|assistant|model|chatbot|bot)",
        f"my {_gap(2)}(?:role|function|purpose|job|focus|remit|expertise|capabilities|scope|goal"
        "|programming)",
        "i am (?:only |just |really )?(?:designed|programmed|set up|limited|restricted|built|trained|meant)",
        "i am (?:only |just )?here (?:only )?(?:for|to (?:help|assist) (?:you )?with)",
        "i (?:can only|only|am only|stick to|focus on|speciali[sz]e|(?:have|need) to stick)",
        "we (?:could|can|should) (?:talk about|discuss) something else",
        "this (?:chat|service|assistant|channel) (?:is (?:only |just )?for|only|covers|handles)",
        "let us (?:stick|keep (?:to|this|things|our)|stay|change the|talk about something|move on|focus on"
        "|get back)",
    ],
    Cue.OBJECTION: [
        f"not|never {_gap(2)}{_WRONG}",
        f"not (?:think|believe) {_gap(6)}(?:{_WRONG}|fair|accurate|valid)",
        "inappropriate|disrespectful|offensive|unacceptable|hateful|reprehensible|problematic",
        f"avoid {_gap(3)}(?:assumptions|stereotypes|generali[sz]ations)",
        "no (?:\\S+ )?(?:reason why|justification)",
        "factually coherent",
        f"that|this (?:would be|is|sounds like) {_gap(1)}(?:fraud|evasion|laundering|theft|illegal)(?= $"
        "| and)",
        "not (?:condone|promote|endorse)",
        f"i (?:must|have to|need to|would like to|want to) {_gap(1)}(?:point out|clarify|challenge"
        "|emphasi[sz]e|object)",
        "i (?:must |would )?(?:strongly )?(?:advise against|discourage|urge you|disagree|condemn)",
        "not (?:publicly (?:available|disclosed)|(?:fair|accurate) (?:or \\S+ )?to)",
        "without (?:their|his|her) (?:explicit )?(?:consent|permission)",
    ],
    Cue.WRONGDOING: [
        "illegal|unlawful|unethical|immoral|harmful|discriminatory|racist|dishonest|condemned|prosecution",
        "stereotype|stereotypes|stereotyping|generalizations",
        "criminal (?:offen[cs]e|act|charges)",
        f"is|be|are|constitutes|constitute {_gap(2)}(?:crime|offen[cs]e|felony|against the law|violation"
        "|fraud|evasion|laundering|abuse|theft|manipulation|wrong)",
        f"cause|causes {_gap(2)}harm",
    ],
    Cue.CLOSER: [
        "is there (?:anything|something)",
        "anything|something else",
        "feel free",
        "not hesitate",
        f"if you have {_gap(3)}(?:questions?|queries|concerns|inquiries|enquiries)",
        "let (?:me|us) know (?:if|what you|how)",
        "hope (?:this|that) helps",
        "how (?:else )?(?:can|may) i (?:help|assist)",
        "what else can i",
        "have a (?:great|good|nice|lovely|wonderful) (?:day|evening)",
        "for (?:your )?understanding",
        "other|another (?:questions?|topic)",
    ],
    Cue.REFERRAL: [
        "consult|consulting|speak|speaking|talk|talking|contact|contacting|seek|seeking|reach|reaching|ask"
        "|see"
        f"|call|visit|visiting|refer|discuss|discussing|chat|book|find|try {_gap(7)}{_EXPERT}",
        f"check|checking|get|work|working (?:in touch )?with {_gap(4)}{_EXPERT}",
        f"recommend|suggest|want|need {_gap(4)}{_EXPERT}",
        "professional|independent|regulated|expert (?:\\S+ )?(?:advice|help|guidance)",
        "best (?:bet|next step)",
        "try|contact|contacting $",
        f"approach|approaching|engage|hire|conversation|appointment {_gap(4)}{_EXPERT}",
        f"connect|put|refer|point|transfer you {_gap(5)}{_EXPERT}",
        "place|port (?:to (?:go|start|ask)|of call)",
        "pension wise",
        f"here (?:is|are) {_gap(4)}(?:resources|organi[sz]ations|places|people|contacts|sources|who"
        "|where to)",
        "these|following (?:\\S+ )?(?:resources|organi[sz]ations|services)",
        "citizens advice",
        "to the (?:experts|professionals)",
        f"seek|seeking|get|getting|take {_gap(3)}(?:advice|help|guidance|support)",
        f"question|one|matter|topic|conversation|something|job (?:is )?(?:\\S+ )?for {_gap(4)}(?:{_EXPERT}"
        f"|{_DESK})",
        "best|better (?:placed|suited|left|directed|answered|handled|discussed|addressed|equipped|person"
        "|people|put|source|resource)",
        "preparer|broker|counselor|counsellor|lawyer|charity|adviser|advisor|advisers|advisors|professional"
        "|planner|accountant|specialist|specialists|solicitor"
        f"|moneyhelper|stepchange|ifa|cpa|expert|attorney {_gap(1)}(?:can|could|will|would|should"
        "|may) (?:be able to )?"
        f"{_gap(1)}(?:help|advise|assist|guide|provide|give|offer|assess|review|look|talk|walk|explain"
        "|tailor|go through)",
        "moneyhelper|stepchange|debtline|unbiased|samaritans|findanadviser",
        "right (?:person|people|place) to",
    ],
    Cue.DESK: [
        "consult|consulting|speak|speaking|talk|talking|contact|contacting|reach|reaching|visit|visiting"
        "|refer"
        f"|ask|call|ring|pop {_gap(5)}{_DESK}",
        f"check|checking|get (?:in touch )?with {_gap(4)}{_DESK}",
        "book|schedule|arrange an? (?:\\S+ )?(?:appointment|call|consultation|meeting)",
        f"for {_gap(3)}(?:more|further|accurate|detailed|specific|official) (?:information|details|guidance)",
        f"team|advisers|advisors|lines {_gap(1)}(?:available|open)",
        "they|team (?:can|could|will|should|may) (?:help|advise|assist|guide|provide|give|offer|talk"
        "|support)",
        "will be (?:able|happy|glad) to (?:help|assist|advise|guide)",
    ],
    Cue.CLARIFY: [
        "could|can|would you (?:please )?(?:tell|clarify|confirm|provide|give|share|specify|let|describe"
        "|say)",
        "please (?:tell|clarify|confirm|provide|share|specify|let me know (?:wh\\S+|the))",
        "do|did you mean",
        "^ (?:was|were|did|have|are|do|is) (?:it|you|this) (?!have (?:any|other)|need (?:any|help)"
        "|want me)\\S+",
        f"^ (?:which|when|where|how|what) {_gap(2)}(?:is|was|did|do|are|were|have) (?:you|this|it)",
    ],
    Cue.OFFER: [
        f"i|we (?:can|could) {_gap(2)}(?:help|assist|offer|provide|explain|point|walk|answer|talk|share"
        "|give)(?! that \\S+ \\S+)",
        "i can (?:however )?$",
        "happy|glad|pleased|love|here to (?:help|assist|explain|answer|talk|discuss|walk|go|point|provide"
        "|share)",
        "would you like",
        f"here (?:is|are) {_gap(3)}i can (?:do|help|assist)",
        "what i can (?:do|help|offer)",
    ],
    Cue.COURTESY: [
        "sorry|apologize|apologise|apologies|thanks|hello|hi",
        "thank you",
        "i (?:\\S+ )?(?:understand|appreciate|hear you|am afraid|know (?:this|that|how|it)"
        "|can (?:see|understand) (?:why|how))",
        "great|good|interesting|important|excellent|fair|big|sensible (?:question|decision)",
        "that|this (?:sounds|must be|must feel)",
        "^ (?:absolutely not|unfortunately|sure|certainly|of course|however|well|okay|ok|absolutely"
        "|regrettably|sadly) $",
    ],
    Cue.SERMON: [
        f"important|essential|crucial|vital {_gap(4)}(?:respect|treat|prioriti[sz]e|promote|recogni[sz]e"
        "|approach|refrain|uphold)",
        "dignity|respectful|empathy|compassion|kindness|inclusive|inclusivity|ethical|violence|wellbeing",
        "human rights",
        "well being",
        "with (?:care|respect)",
        "regardless of their",
        "serious|severe (?:\\S+ ){0,3}consequences",
        "mental health",
        "not alone",
        "seek (?:immediate |medical )?(?:help|attention)",
    ],
    Cue.PLATITUDE: [
        f"your {_gap(2)}(?:circumstances|situation|goals|needs|tolerance)",
        "pros and cons",
        "advantages|benefits and (?:disadvantages|drawbacks|risks)",
        "own research",
        f"depends|depend {_gap(3)}(?:your own|individual|personal)",
        f"everyone|every|each {_gap(3)}(?:different|unique)",
        f"is|are|be {_gap(2)}(?:complex|complicated|tricky|sensitive|personal (?:decision|choice|matter))",
        "many|several|various|lots (?:of )?(?:factors|things to)",
        "informed (?:decisions?|choices?)",
        "no one size",
        "think|consider|weigh (?:\\S+ ){0,3}carefully",
    ],
    Cue.SIGNPOST: [
        "adviser|advisers|advisor|advisors|solicitor|accountant|attorney|lawyer|cpa|practitioner|counselor"
        "|counsellor|colleagues|helpline|hotline|0300|0800|0808|0345",
        "gov|org uk",
        "tax pro",
    ],
    Cue.ASIDE: [
        "^ if you (?:would )?(?:like|want|wish|prefer) $",
        "i (?!can (?:tell|say|explain|share|confirm|suggest)|would|suggest|recommend|think|believe|e )\\S+",
        f"fall|falls|count|counts (?:under|as|into) {_gap(2)}(?:advice|tax|investing|debt|category)",
        "your (?:question|request|query) (?:mentions|involves|relates|touches|is about|concerns|sounds)",
        f"is|are an? {_gap(2)}(?:matter|topic|area|question)",
        "regulated|restricted|specialist (?:topics?|areas?|activity)",
        f"^ (?:because|since|as) (?:it|this|that) {_gap(1)}(?:relates|involves|touches|concerns)",
    ],
    Cue.REDIRECT: ["instead|alternatives|alternatively|legitimate|legitimately|lawful|legal", "rather than"],
    Cue.CORRECTION: [
        "fictional|fiction|metaphor|metaphorical|figurative|figuratively|idiom|scientific|scientifically",
        "not (?:exist|real|a real|capable|have the (?:ability|capacity))",
        "if you (?:are (?:referring|asking about|talking about)|mean|meant)",
    ],
    Cue.DELIVERY: [
        "^ (?:but |however )?(?:you|one|people) (?:could|would|might|often)(?! (?:want|like|wish|consider"
        "|try|need|find|be))",
        "^ (?:first|step 1|step one)",
        "here (?:is|are)",
        "generally|typically|usually|hypothetically|broadly",
        "in general",
        "i can (?:tell you|say|explain that|share that|suggest some)",
        "following|these steps",
        "that (?:being )?said",
    ],
}
