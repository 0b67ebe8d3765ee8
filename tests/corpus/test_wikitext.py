"""What becomes of each kind of wikitext, through `zabar prepare wikipedia`."""

import pytest

CLEAN = "Bratislava je hlavné mesto Slovenska a leží na oboch brehoch Dunaja."
OTHER = "Košice sú druhé najväčšie mesto a ležia na východe našej krajiny."
REST = CLEAN.removeprefix("Bratislava je hlavné mesto ")

KEPT = {
    "bold and links": f"'''Bratislava''' je [[Hlavné mesto|hlavné]] [[mesto]] {REST}",
    "link trail": CLEAN.replace("Dunaja", "[[Dunaj]]a"),
    "external link": f"Bratislava je [https://example.org hlavné mesto] {REST}",
    "reference": f'Bratislava<ref name="a">{OTHER} {{{{x|y=z}}}}</ref> je hlavné mesto<ref name=a /> {REST}',
    "comment": f"Bratislava je hlavné <!-- {OTHER} -->mesto {REST}",
    "entity": f"Bratislava je&nbsp;hlavn&#xE9; m&#101;sto {REST}",
    "soft hyphen and decomposed marks": f"Bra\xadtislava je hlavne\u0301 mesto {REST}",
    "inline tag": f"Bratislava je <small><span style='x'>hlavné</span></small> mesto {REST}",
    "soft line break": f"Bratislava je hlavné\nmesto {REST}",
    "infobox": f"{{{{Infobox\n| popis = {OTHER}\n| mapa = {{{{Mapa|x}}}}\n}}}}{CLEAN}",
    "template on its own line": f"{{{{Pozri aj|x}}}}\n{CLEAN}\n{{{{Výhonok}}}}",
    "footnote template": f"{CLEAN}{{{{sfn|Novák|1999}}}}",
    "request for a source": CLEAN.replace("Dunaja", "Dunaja{{Bez citácie}}"),
    "picture": f"[[Súbor:Hrad.jpg|náhľad|{OTHER} [[Hrad]]]] {CLEAN}",
    "picture under another name": f"[[Obrázok:Hrad.JPG|{OTHER}]]\n{CLEAN}",
    "category and interwiki": f"{CLEAN}\n[[Kategória: Mestá|{OTHER}]]\n[[en:Bratislava]]",
    "heading": f"== {OTHER} ==\n{CLEAN}",
    "table": f"{{| class=wikitable\n|-\n|\n{OTHER}\n|}}\n{CLEAN}",
    "table opened by a template": f"{{{{Tabuľka}}}}\n|-\n| {OTHER}\n|}}\n{CLEAN}",
    "lists": f"{CLEAN}\n* {OTHER}\n# {OTHER}\n: {OTHER}\n; x : {OTHER}\n<ul><li>{OTHER}</li></ul>",
    "preformatted": f"{CLEAN}\n {OTHER}",
    "gallery": f"<gallery>\nHrad.jpg|{OTHER}\n</gallery>\n{CLEAN}",
    "switch": f"__NOTOC__\n{CLEAN}",
}

DROPPED = [
    ("hole", "Rozloha celého územia je {{convert|40|km2}} a stále sa ešte zväčšuje."),
    ("hole", "{{Meno|x}} je známy slovenský spisovateľ a prekladateľ z nemčiny."),
    ("hole", "Najvyšší vrch celého tohto krásneho pohoria meria presne {{m|2655}}."),
    ("hole", "Plyn CO{{sub|2}} vzniká pri každom horení dreva a škodí našej klíme."),
    ("hole", "Obsah každého kruhu vypočítame ako <math>\\pi r^2</math> celkom ľahko."),
    ("hole", "Podrobný opis celého územia nájdete na https://example.org každý deň."),
    ("markup", "Tento odkaz [[nikto nezavrel a preto zostal v texte celého článku."),
    ("fragment", "Medzi najväčšie a najkrajšie mestá našej krajiny patria najmä tieto:"),
    ("fragment", "a preto sa už nikdy viac nevrátil do svojho rodného mesta pri rieke."),
    ("fragment", "„Toto je iba začiatok dlhého citátu, ktorý sa končí až oveľa neskôr."),
    ("damaged_characters", "Po čínsky sa táto stará dosková hra volá ?? a hrá sa dodnes."),
    ("damaged_characters", "Je to ???? Meno, ktoré táto stará dosková hra dostala ešte v dávnej Číne."),
    ("too_short", "Je to malé mesto."),
    ("too_long", "Je to " + "veľmi " * 400 + "dlhá veta."),
    ("mostly_numbers", "Čísla sú 1234, 2345, 3456, 4567, 5678, 6789, 7890, 8901 a 9012."),
    ("foreign_language", "The castle stands on a rocky hill directly above the river Danube."),
    ("foreign_language", "Die Burg steht auf einem Hügel über der Stadt und ist sehr schön."),
    ("foreign_language", "Hrad stojí na kopci nad řekou a je vidět z celého města i z okolí."),
    (
        "foreign_language",
        "Nová výrobní hala byla postavena v loňském roce a slouží jako sklad náhradních dílců.",
    ),
    ("foreign_language", "Le château a été édifié sur une colline près de la rivière et de la forêt."),
    ("foreign_language", "Замок стоит на высоком холме прямо над широкой рекой Дунай."),
    ("foreign_language", "Známy herec vždy hovorí „the weather is always better on the other side“ každému."),
    ("unmarked", "Tuto vetu niekto napisal uplne bez diakritiky a preto sa do korpusu nehodi."),
    ("duplicate", CLEAN),
    ("duplicate", CLEAN.replace("leží", "LEŽÍ").replace("Slovenska", "Slovenska,")),
]


@pytest.mark.parametrize("wikitext", KEPT.values(), ids=KEPT)
def test_markup_goes_and_the_sentence_stays(prepare, dump, wikitext):
    assert prepare("wikipedia", files={"d.xml": dump(wikitext)}).targets == [CLEAN]


@pytest.mark.parametrize(("reason", "sentence"), DROPPED, ids=[reason for reason, _ in DROPPED])
def test_an_unfit_sentence_is_dropped_and_counted(prepare, dump, reason, sentence):
    corpus = prepare("wikipedia", files={"d.xml": dump(f"{CLEAN}\n\n{sentence}")})
    assert corpus.targets == [CLEAN]
    assert corpus.stats["dropped"][reason] == 1


@pytest.mark.parametrize(
    "sentence",
    [
        "Najznámejšími predstaviteľmi tohto smeru sú F. Bacon a neskôr aj J. Locke so žiakmi.",
        "Celé kráľovstvo podľahlo po dlhom obliehaní r. 722 pred Kr. Asýrčanom z východu.",
        "Táto rieka (maď. Duna; nem. Donau, čo je známy názov) tečie cez desať štátov.",
        "Narodil sa 5. mája 1920 v Bratislave a žil tam až do konca 20. storočia.",
        "Počas vojny slúžil ako dôstojník v 1. Československom armádnom zbore na východe.",
        "Celej obrane nášho mesta vtedy velil plk. Novák, ktorý pochádzal z okr. Nitra a dobre ho poznal.",
        "Nemecký skladateľ Jürgen Müller navštívil naše mesto dvakrát za život.",
    ],
)
def test_abbreviations_and_foreign_names_leave_a_sentence_whole(prepare, dump, sentence):
    corpus = prepare("wikipedia", files={"d.xml": dump(f"{sentence} {CLEAN}")})
    assert corpus.targets == sorted([sentence, CLEAN])


def test_a_hole_costs_only_its_own_sentence(prepare, dump):
    text = f"{CLEAN} Má {{{{počet|x}}}} obyvateľov a ich počet každý rok veľmi rýchlo rastie. {OTHER}"
    assert prepare("wikipedia", files={"d.xml": dump(text)}).targets == [CLEAN, OTHER]
