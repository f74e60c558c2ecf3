"""The language of a text, where its commonest words or its script leave no doubt."""

import re
from collections import Counter
from unicodedata import normalize

from ocrd_eval.engines.scripts import script_of_text

LEAST_SHARE = 0.12  # of all words are a language's commonest; in a related language that is not listed, fewer are
LEAST_KINDS = 5  # of those words
LEAD = 2  # times as many as any other language has of words that the two do not share
LEAST_LETTERS = 50  # where the script alone tells

# By PAGE's names, with the spellings of early print.
_COMMONEST = {
    "German": "der die das und vnd vnnd in zu den von nicht mit ist sich des dem ein eine auch auf auff als daß dass "
    "so er es sie ich wir aber oder wie nach bey bei werden wird hat aus sein seyn für",
    "Dutch": "de het een en ende van in is dat die te niet op met zijn voor den ook aan als door hij ik maar wordt tot",
    "English": "the of and to in a is that it was for with as his he be by on not this which from had are at have were",
    "French": "de la le les et des du en un une que qui est dans pour pas au il ne se ce sur par plus vous je nous "
    "son mais aux elle ou avec auec à sont",
    "Latin": "et in est non ad ut vt cum quod qui quae quæ sed de ex per ab si a esse sunt etiam enim quam vel aut "
    "hoc autem nec atque ac se pro quo vero ita",
    "Italian": "di e che il la in a per un non del della è le si con i da una al più come dei nel gli delle sono ma",
    "Spanish": "de la que el en y a los se del las un por con no una su para es al lo como más pero sus le",
    "Portuguese": "de a o que e do da em um para é com não uma os no se na por mais as dos como ao das seu",
    "Catalan": "de la i el que a en les els del un per una amb no és al es dels més com però aquest",
    "Romanian": "de și şi în la a cu pe din că nu să un o care este se mai pentru sau fost lui",
    "Swedish": "och i att det som en på är af av för med till den har de inte icke om ett han men var jag sig från",
    "Danish": "og i at det en den til er som på paa de med han af for ikke der var mig sig men et har efter blev hvad",
    "Norwegian": "og i å det en den til er som på de med han av for ikke der var meg seg men et har etter ble hva",
    "Finnish": "ja on ei että se oli hän mutta kun niin kuin myös ovat joka tai sen ole jos mitä",
    "Hungarian": "a az és hogy nem is egy meg volt de csak van már ez mint még el ha vagy",
    "Polish": "i w na z się nie do to że a o jest jak po od ale za co tak przez go już dla był",
    "Czech": "a se v na je že s z o to do i k ve ale jako by jsem pro byl tak po který jsou nebo",
    "Slovak": "a sa v na je že s z o to do aj k vo ale ako by som pre bol tak po ktorý sú alebo",
    "Slovene": "in je se v na da za so z s ki pa ne bi tudi po kot ali od sem iz bil",
    "Croatian": "i je se u na da za su s koji a ne bi što po kao ili od sam iz bio",
    "Turkish": "ve bir bu da de için ile çok daha olarak gibi en o ne kadar sonra olan",
    "Russian": "и в въ не на что с съ он онъ как какъ по это к къ но из изъ его от отъ я а был было за то все",
    "Ukrainian": "і в у не на що з він як по це до але та його від я а був було за й",
    "Bulgarian": "и в не на да се е с от за че са по като това той ще си но",
    "Serbian": "и у не на да се је с од за су по као то што који али из",
    "Arabic": "في من على إلى الى أن ان عن التي الذي ما لا هذا هذه مع كان أو",
    "Persian": "و در به از که این را با است برای آن یک خود تا",
    "Urdu": "کے کی میں ہے اور سے کا کو نے پر ہیں یہ",
    "Hebrew": "של את על לא כי אשר הוא כל אל עם זה גם אם או היא",
    "Yiddish": "און די דער פון אין איז צו ניט מיט ער זיך דעם אויף",
    "Hindi": "के है में की और से का को पर हैं कि ने नहीं यह",
}
COMMONEST = {language: frozenset(words.split()) for language, words in _COMMONEST.items()}
BY_SCRIPT = {
    "Grek": "Greek", "Armn": "Armenian", "Geor": "Georgian", "Jpan": "Japanese", "Kore": "Korean", "Hani": "Chinese",
    "Thai": "Thai", "Laoo": "Lao", "Khmr": "Khmer", "Taml": "Tamil", "Telu": "Telugu", "Knda": "Kannada",
    "Mlym": "Malayalam", "Sinh": "Sinhala", "Gujr": "Gujarati", "Guru": "Punjabi", "Orya": "Oriya",
}  # fmt: skip
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963])+")


def language_of_text(text: str) -> str:
    """PAGE's name, or nothing for a text that is short, mixed, or in a language that is not listed."""
    script = script_of_text(text)
    if script and script.code in BY_SCRIPT:
        return BY_SCRIPT[script.code] if len(text) >= LEAST_LETTERS else ""
    words = Counter(_WORD.findall(normalize("NFKC", text.replace("\u0364", "\u0308").replace("ꝛ", "r")).lower()))

    def count(some: frozenset[str]) -> int:
        return sum(words[word] for word in some)

    language = max(COMMONEST, key=lambda name: count(COMMONEST[name]))
    own = COMMONEST[language]
    leads = all(count(own - other) > LEAD * count(other - own) for other in COMMONEST.values() if other is not own)
    is_usual = count(own) >= LEAST_SHARE * words.total() and len(own & words.keys()) >= LEAST_KINDS
    return language if leads and is_usual else ""
