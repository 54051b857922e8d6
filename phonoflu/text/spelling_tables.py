"""Which of eSpeak's voices read a language, and what they get wrong in running speech."""

_VOICES = """
    af Afrikaans; am Amharic; ar Arabic; as Assamese; az Azerbaijani; bg Bulgarian; bn Bengali; bs Bosnian; ca Catalan;
    cs Czech; cy Welsh; da Danish; de German; el Greek; en English (America), English (Great Britain);
    es Spanish (Spain), Spanish (Latin America); et Estonian; eu Basque; fa Persian; fi Finnish; fr French (France);
    gl Spanish (Spain); gu Gujarati; hi Hindi; hr Croatian; hu Hungarian; hy Armenian (East Armenia); id Indonesian;
    is Icelandic; it Italian; jw Indonesian; ka Georgian; kn Kannada; ko Korean; la Latin; lb German; lt Lithuanian;
    lv Latvian; mk Macedonian; ms Malay; mt Maltese; ne Nepali; nl Dutch;
    nn Norwegian Bokmål; no Norwegian Bokmål; oc Catalan; pa Punjabi; pl Polish;
    pt Portuguese (Brazil), Portuguese (Portugal); ro Romanian; ru Russian; sa Hindi; sd Sindhi; si Sinhala; sk Slovak;
    sl Slovenian; sq Albanian; sr Serbian; su Indonesian; sv Swedish; sw Swahili; te Telugu; tr Turkish;
    tt Tatar; ur Urdu; vi Vietnamese (Northern), Vietnamese (Southern); yue Chinese (Mandarin); zh Chinese (Mandarin)
"""
VOICES = {code: names.split(", ") for code, _, names in (entry.strip().partition(" ") for entry in _VOICES.split(";"))}
"""By Whisper's codes. The other languages are read from their letters alone: eSpeak lacks them, or fails on them."""

_WITHOUT_VOWELS = "ar fa he ps sd ur yi as bn bo gu hi km kn lo ml mr my ne pa sa si ta te th"
WITHOUT_VOWELS = frozenset(_WITHOUT_VOWELS.split())
"""Languages whose script leaves vowels out, or loses some on the way to Latin letters."""

_ENGLISH = """
    a ə; an ən; the ði; and ən ænd; of ə əv; to tə tu; for fɚ fə; or ɚ; are ɚ; our ɑɹ; your jɚ; you jə; was wəz;
    can kən; that ðət; than ðən; them ðəm əm; at ət; as əz; from fɹəm; have əv; has əz; had əd;
    he i; him ɪm; his ɪz; her ɚ;
    just dʒəs; don't doʊn; didn't dɪdn; because kəz; going ɡoʊɪn; want wɑn; i ɑ; i'm əm; i'll ɑl; probably pɹɑbli;
    read ɹɛd; live lɪv laɪv; lives lɪvz laɪvz; use jus juz; close kloʊs kloʊz; either iðɚ aɪðɚ; us juɛs; am eɪɛm;
    it aɪti; mhm mhm; mm-hm mhm; mm-hmm mhm; 0 oʊ
"""
OTHER_FORMS = {
    "en": {word: forms for word, *forms in map(str.split, _ENGLISH.split(";"))},
    "ja": {"は": ["wa"], "へ": ["e"], "を": ["o"], "す": ["s"], "し": ["ʃ"]},
}
"""Weak forms, and words with a second reading, in IPA."""

CURRENCIES = {"£": "pound", "$": "dollar", "€": "euro", "¥": "yen"}
