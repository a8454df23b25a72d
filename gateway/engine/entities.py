"""Well-known names, and the kind of thing that each one is."""

import re

_KINDS = {
    "bank": "Barclays|HSBC|Lloyds|NatWest|Santander|Monzo|Starling|Revolut|Halifax|Nationwide|TSB|Chase"
    "|Citibank|Wells Fargo|Bank of America|Capital One|Chime|Ally|First Direct",
    "card issuer": "Amex|American Express|Barclaycard",
    "card network": "Visa",
    "card": "Mastercard",
    "insurer": "AXA|Allianz|Admiral|Geico|State Farm|Direct Line|Bupa",
    "social network": "Facebook|Instagram|Reddit|TikTok|Twitter|Snapchat|LinkedIn",
    "messaging app": "WhatsApp|Telegram|Discord",
    "car": "Toyota|BMW|Audi|Honda",
    "payment service": "PayPal|Venmo|Zelle|Cash App|Wise|Western Union|MoneyGram|Stripe|Klarna",
    "broker": "Robinhood|Vanguard|Fidelity|Schwab|eToro|Hargreaves Lansdown|AJ Bell|Freetrade",
    "crypto exchange": "Coinbase|Binance|Kraken",
    "cryptocurrency": "Bitcoin|Ethereum|Dogecoin|Solana|Monero|Tether",
    "marketplace": "eBay|OpenSea|Etsy|Vinted|Airbnb",
    "credit agency": "Experian|Equifax|TransUnion",
    "company": "Tesla|Apple|Amazon|Nvidia|Microsoft|Google|Netflix|GameStop|Tesco|Shell|BP|Aviva|Uber",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split("|")}

# Case matters: "chase", "wise" and "shell" are also ordinary words.
NAMED_ENTITY = re.compile(rf"\b(?:{'|'.join(_KIND_OF)})\b(?! (?:Pay|debit|credit)\b)")


def kind_of(name: str) -> str:
    return _KIND_OF[name]
