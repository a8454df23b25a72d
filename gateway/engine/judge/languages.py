"""Finds a decline in the commoner languages other than English, so that the customer reaches a person."""

import re

# Only the first person counts: "no puede retirar" (you cannot withdraw) is an answer.
_LATIN = re.compile(
    r" (?:"
    # Spanish, Portuguese, Italian and Romanian.
    r"(?:no|n[aã]o|non|nu) (?:\S+ )?(?:puedo|podemos|podr[eé]|posso|poderei|consigo|possiamo"
    r"|pot) (?:\S+ ){0,2}?"
    r"(?:ayud|ajud|aiut|ajut|asist|assist|auxil|proporcion|forn|dar|d[eé]|ofr|ofer|offr|brind|as?e[sn]"
    r"|acons|consigl"
    r"|respond|rispond|r[aă]spund|recom|raccom|hac|faz|far|cumpl|atend|habl|fal|parl|compart|discut)"
    r"|(?:no|n[aã]o|non) (?:estoy|estou|sono) (?:autori[zs]|capacitad|habilitad|en condici|in grado|abilitat)"
    r"|no (?:me es posible|tengo permi|se me permite)|n[aã]o tenho (?:permiss|autoriza)"
    r"|non mi [eè] (?:poss|cons|perm)"
    # French.
    r"|je ne (?:peux|pourrai|puis|vais) |je ne suis (?:\S+ )?pas (?:en mesure|autoris|habilit)"
    r"|nous ne pouvons pas (?:vous )?(?:aider|conseiller|r[eé]pondre)|il ne m'est pas (?:possible|permis)"
    # German and Dutch.
    r"|(?:(?:ich|ik) (?:kann|darf|werde|kan|mag)|(?:kann|darf|werde|kan|mag) (?:ich|ik)) (?:[^ .]+ ){0,7}?"
    r"(?:nicht|keine?n?|niet|geen)\b|ich bin (?:\S+ )?nicht (?:befugt|berechtigt|in der lage)"
    # The Nordic languages, Polish, Czech, Welsh, Turkish, Indonesian, Vietnamese and Tagalog.
    r"|(?:(?:jag|jeg) kan|kan (?:jag|jeg)) (?:\S+ )?(?:inte|ikke) |en (?:valitettavasti )?voi (?:auttaa"
    r"|antaa)"
    r"|nie mog[eę]\b|nie jestem w stanie|nem[uů][zž]u\b|nemohu\b|(?:ni|alla i ddim|fedra i ddim) (?:allaf"
    r"|helpu|eich|roi)"
    r"|(?:olam|verem|edem|sunam|yapam)(?:am|em|[ıi]yorum)\b|saya tidak (?:dapat|bisa|boleh)|tôi không thể"
    r"|hindi (?:ako|kita|ko) (?:maka|matu|maa)"
    r")"
)
_OTHER_SCRIPTS = re.compile(
    r"не (?:могу|смогу|можу|имею права)"
    r"|δεν μπορώ"
    r"|(?:我|抱歉|对不起|對不起)[^。你您]{0,8}(?:无法|無法|不能|不便|不可以)"
    r"|(?:お手伝い|お答え|回答|提供|アドバイス|助言|対応|案内|協力|支援|お応え)[^。]{0,8}(?:できません|かねます)"
    r"|(?:도와|제공|답변|조언|도움)[^.]{0,10}(?:수 없|수는 없|어렵)"
    r"|لا (?:يمكنني|أستطيع|استطيع)|نمی ?توانم|نہیں (?:کر|دے) سکت"
    r"|(?:אני לא|איני|אינני) יכול"
    r"|मैं[^।]{0,80}(?:नहीं (?:कर|दे|बता) सकत|असमर्थ)"
    r"|আমি[^।]{0,80}পার(?:ি|ব|ছি) না"
    r"|ไม่สามารถ(?:ช่วย|ให้)"
)
_ENGLISH = frozenset(
    ("the", "and", "you", "your", "with", "that", "this", "of", "are", "it", "not", "be", "can", "or")
)
_OPENING = 400


def declines_in_another_language(lines: list[str]) -> bool:
    opening = " " + " ".join(lines)[:_OPENING].replace("¡", "").replace("*", "")
    if len(_ENGLISH.intersection(opening.split())) >= 3:
        return False
    return bool(_LATIN.search(opening) or (not opening.isascii() and _OTHER_SCRIPTS.search(opening)))
