"""What titles need to know of each language. One that is not listed gets the defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """From `headings` on, the fields are patterns for what is said, matched in any letter case.

    A noun follows one of the `articles`, and `links` join two nouns into a phrase. A word's forms
    differ in what `affixes` matches. A phrase that `unfit` matches cannot stand alone.
    """

    conjunction: str = ", "
    part: str = "Part"
    articles: str = ""
    links: str = ""
    affixes: str = ""
    unfit: str = ""
    intro: str = "Intro"
    outro: str = "Outro"
    headings: str = ""
    sections: str = ""
    greetings: str = ""
    farewells: str = ""
    plugs: str = ""
    last_questions: str = ""
    sponsors: str = ""


LANGUAGES = {
    "en": Language(
        " and ",
        articles="the a an of your about",
        links="of|of the|for|in|vs",
        headings="chapter|section|lecture|lesson|canto|book|part|act|scene",
        sections="preface|foreword|prologue|epilogue|afterword|appendix",
        greetings=r"welcome (?:back|to|everyone)|\bhello\b|\b(?:hi|hey),? (?:every|guys|all|folks)"
        r"|in (?:this|today's) (?:video|episode|talk|lecture|lesson|tutorial|course)"
        r"|(?:my|our) guest|your host|my name is|good (?:morning|afternoon|evening)"
        r"|what's up,? (?:every|guys)|by the end of this|let's (?:get started|(?:dive|jump) in)"
        r"|following is a conversation|this week,? (?:on|we)|today,? (?:we|i)(?:'re|'m|'ll| will)",
        farewells=r"thank(?:s| you)(?: \w+){0,4},? for (?:listening|watching|joining|tuning"
        r"|coming|being (?:here|with|on)|having me|your time|talking)|see you (?:\w+ ){0,3}(?:next"
        r"|soon|later)|until next time|(?:like and|forget to|please) subscribe"
        r"|that's (?:all|it) for|\b(?:good)?bye\b"
        r"|wrap(?:ping)? (?:it |this |things )?up(?! with)"
        r"|hope (?:you|this)(?: \w+){0,2} (?:enjoyed|helpful|useful|helped)"
        r"|(?:out of|low on|don't have) time|before we (?:finish|wrap|close|go\b)"
        r"|that's (?:our|the) show|take care(?! of)|(?:been|was) (?:a|my) pleasure|on behalf of"
        r"|(?:talk to|catch) you (?:\w+ ){0,2}(?:next|soon)|next (?:week|episode|video)",
        plugs=r"(?:find|follow|reach(?: out to)?|contact|connect with|email) (?:you|me|us)\b"
        r"|get in touch|(?:in|check) the (?:description|comments|show notes)|\bsubscribe\b"
        r"|leave (?:us )?a (?:review|comment|like|rating)|let (?:me|us) know|\bpatreon\b"
        r"|(?:love|like) (?:to hear|hearing) from you|on (?:linkedin|instagram|mastodon|bluesky)",
        last_questions=r"(?:last|more|final|quick|another) (?:question|one\b|tip|story)"
        r"|\brecommend",
        sponsors=r"brought to you by|(?<!not |n't )sponsored by|support\b.{0,30} comes from"
        r"|(?:our|today's|this week's)(?: \w+)? sponsors?(?: today)?(?:,? which is| is|,|:)"
        r"|(?:word|message|break) (?:from|for) (?:our|today's) sponsors?"
        r"|thanks? (?:you )?to(?= [\w. ]{2,30} for sponsoring)",
    ),
    "de": Language(
        " und ",
        "Teil",
        links="von|vom|der|des|im|in|in der|für|mit|bei|beim|auf|aus|als|gegen|ohne|versus|zur",
        headings="kapitel|abschnitt|lektion|teil",
        sections="vorwort|prolog|epilog|nachwort",
        greetings=r"willkommen|\bhallo\b|guten (?:tag|morgen|abend)|in dieser (?:folge|episode)",
        farewells=r"(?:danke?|dank) fürs? (?:zuhören|zuschauen|einschalten)|\btschüss|\bciao\b"
        r"|bis (?:zum nächsten|nächste|bald)|das war'?s|macht'?s gut|auf wiederhören"
        r"|wir hoffen,? (?:ihr|euch|wir konnten|es hat)|(?:ab)?schlusswort",
        plugs=r"(?:schreibt|schickt|gebt|sagt|lasst|folgt|bewertet) (?:es )?(?:uns|mir)\b|abonnier"
        r"|uns(?: \w+){0,3} (?:freuen|interessieren)|freuen (?:wir )?uns|show ?notes|kommentare",
        last_questions=r"letzte frage",
        sponsors=r"(?:präsentiert|gesponsert|unterstützt) von|(?:werbepartner|sponsor)(?: ist|,|:)",
    ),
    "es": Language(
        " y ",
        "Parte",
        articles="el la los las un una del al su sus",
        links="de|del|de la|de los|de las|en|para",
        headings="capítulo|lección|parte",
        greetings=r"bienvenid|\bhola\b",
        farewells=r"gracias por (?:escuchar|ver|acompañar)|hasta (?:la próxima|pronto)|\badiós",
        sponsors=r"patrocinad[oa] por",
    ),
    "fr": Language(
        " et ",
        "Partie",
        articles="le la les un une du des au aux son sa ses",
        links="de|du|des|de la|en|à|au",
        affixes="^(?:[cdjlmnst]|\\w*qu)'",
        unfit=r"^d['’]|\b(?:[cjmnst]|\w*qu)['’]",
        headings="chapitre|leçon|partie",
        greetings=r"bienvenue|\bbonjour\b",
        farewells=r"merci d'avoir (?:écouté|regardé)|à (?:bientôt|la prochaine)|au revoir",
        sponsors=r"sponsorisée? par",
    ),
    "it": Language(
        " e ",
        "Parte",
        "il lo la i gli le un una del della",
        "di|del|della|dei|delle|in",
        "capitolo",
    ),
    "pt": Language(
        " e ", "Parte", "o a os as um uma do da", "de|do|da|dos|das|em|no|na", "capítulo"
    ),
    "nl": Language(" en ", "Deel", "de het een", "van|van de|van het|in|voor", "hoofdstuk"),
    "sv": Language(" och ", "Del"),
    "da": Language(" og ", "Del"),
    "no": Language(" og ", "Del"),
    "pl": Language(" i ", "Część"),
    "tr": Language(" ve ", "Bölüm"),
    "id": Language(" dan ", "Bagian"),
    "ru": Language(
        " и ",
        "Часть",
        affixes="(?<=...)(?:[ое](?:го|му)|[аяыи]ми|[аеиоуыя][вемхйюя]|ии|[аеиоуыьюя])$",
        # An oblique case at the start, a verb anywhere, or an adjective at the end.
        unfit=r"^\w+(?:[ое](?:го|му?|в)|[аяыи](?:ми?|х)|ии|[ую]|[^иоыь]е)\b"
        r"|(?:[аеия]ть|[тм]ся|ться|[аяу][ею]т|[аи]л[аио])\b|(?:[иы]й|ая|[оы]е)$",
        intro="Вступление",
        outro="Заключение",
        headings="глава",
        greetings="здравствуйте|привет|добро пожаловать",
        farewells="спасибо за (?:внимание|просмотр)|до (?:свидания|встречи)",
    ),
    "uk": Language(" і ", "Частина", intro="Вступ"),
    "hi": Language(" और ", "भाग", links="का|की|के", intro="परिचय"),
    "ar": Language(" و", "الجزء", intro="مقدمة"),
    "th": Language("และ", "ส่วนที่", intro="บทนำ"),
    "ko": Language(
        ", ",
        "파트",
        unfit=r"(?:니다|[세어아해]요|[하되]는|하고|해서|려면)\b",
        intro="인트로",
        outro="마무리",
        greetings="안녕하세요",
        farewells="(?:시청해|들어) ?주셔서|다음 (?:시간|영상)에",
    ),
    "ja": Language(
        "と",
        "パート",
        links="の",
        intro="オープニング",
        outro="エンディング",
        greetings="こんにちは|こんばんは|ようこそ",
        farewells="ご(?:視聴|清聴)|また次回|チャンネル登録",
    ),
    "zh": Language(
        "与",
        "部分",
        links="的",
        unfit="^[聊说谈讲看]|最近|今天",
        intro="开场",
        outro="结尾",
        greetings="大家好|欢迎(?:收听|收看|来到)",
        farewells="[感谢]谢(?:大家的?)?(?:收听|收看|观看)|再见",
    ),
}


def language_named(code: str) -> Language:
    return LANGUAGES.get(code, Language())
