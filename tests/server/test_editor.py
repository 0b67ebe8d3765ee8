"""The real page, in headless Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import zabar

KASHMIRI = "سہ چھ کاشر"
# Alone on its line, each is two everyday words, and no model can be sure which.
AMBIGUOUS = "sud\nkupa\nzastavka\nstale\nsat\nhlavne\nbyt\nvola"


def word(page, index):
    return page.locator("#result .word").nth(index)


def spellings(page):
    return page.get_by_role("option").locator(".spelling")


def spell(page, index, spelling, always=False):
    word(page, index).click()
    page.get_by_label("Always spell it so").set_checked(always)
    page.get_by_label("Your own spelling", exact=True).fill(spelling)
    page.keyboard.press("Enter")


def test_slovak_is_restored_as_it_is_typed(page, copied):
    page.get_by_label("Language").select_option("sk")
    page.locator("#source").press_sequentially("Dakujem, uz som doma.\n\n  Dobry den\n")
    expect(page.locator("#result .line").first).to_have_text("Ďakujem, už som doma.")
    expect(word(page, 0)).to_have_class("word changed")
    assert copied() == "Ďakujem, už som doma.\n\n  Dobrý deň\n"


def test_doubtful_words_by_keyboard_alone(page, write, copied):
    write("sk", AMBIGUOUS)
    page.locator("#threshold").select_option("0.97")
    words = zabar.load("sk").analyze(AMBIGUOUS).words
    first, second, *others = doubtful = [w for w in words if w.confidence < 0.97]
    expect(page.locator("#result mark")).to_have_text([w.text for w in doubtful])
    page.keyboard.press("Control+Enter")
    expect(page.locator("#alternatives").get_by_role("option").first).to_contain_text(
        re.compile(rf"{first.text}\d+%")
    )
    page.keyboard.press("2")
    expect(page.locator("#picker-typed")).to_have_text(second.typed)
    page.keyboard.press("e")
    page.keyboard.press("End")
    page.keyboard.type("!\n")
    expect(page.locator("#result .chosen")).to_have_text([first.alternatives[1].text, f"{second.text}!"])
    expect(page.locator("#doubtful-count")).to_have_text(str(len(others)))
    page.keyboard.press("Escape")
    expect(page.locator("#source")).to_be_focused()
    page.locator("#result").press("Control+z")
    page.get_by_role("button", name="Undo").press("Enter")
    assert copied() == zabar.restore(AMBIGUOUS, "sk")


def test_a_choice_follows_its_word_through_typing_emoji_and_a_reload(page, write, copied):
    write("sk", "👩‍👩‍👧 uz 😀 uz")
    spell(page, 1, "úz")
    source = page.locator("#source")
    source.press("Control+Home")
    page.keyboard.insert_text("🙂 dakujem\n")
    source.press("Control+End")
    page.keyboard.type("x")
    page.keyboard.press("Backspace")
    page.keyboard.type(" uz")
    for _ in range(5):
        page.keyboard.press("ArrowLeft")
    page.keyboard.insert_text("uz ")
    expected = "🙂 ďakujem\n👩‍👩‍👧 už 😀 už úz už"
    assert copied() == expected
    page.reload()
    expect(page.get_by_label("Language")).to_have_value("sk")
    assert copied() == expected
    page.get_by_role("button", name="Undo").click()
    assert copied() == expected.replace("úz", "už")


def test_always_spell_it_so_and_its_undo(page, write, copied, dictionaries):
    write("sk", "uz\nuz")
    spell(page, 0, "iné", always=True)
    expect(page.get_by_role("alert")).to_contain_text("changes the letters")
    page.keyboard.press("Escape")
    spell(page, 0, "úz", always=True)
    expect(word(page, 1)).to_have_text("úz")
    assert zabar.restore("uz", "sk", dictionary=dictionaries["sk"]) == "úz"
    page.get_by_role("button", name="Undo").click()
    expect(word(page, 1)).to_have_text("už")
    assert copied() == "už\nuž"
    assert not dictionaries["sk"].read_text(encoding="utf-8").strip()


def test_marks_can_be_typed_without_their_keys(page, write, copied):
    write("sk", "Pat")
    word(page, 0).click()
    page.get_by_label("Your own spelling", exact=True).fill("PAT")
    page.get_by_role("button", name="ť", exact=True).click()
    page.keyboard.press("Enter")
    assert copied() == "PAŤ"


def fonts_used(page, selector):
    """The fonts whose glyphs are really on the screen."""
    page.evaluate("document.fonts.ready")
    tools = page.context.new_cdp_session(page)
    tools.send("DOM.enable")
    tools.send("CSS.enable")
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    node = tools.send("DOM.querySelector", {"nodeId": root, "selector": selector})
    return {
        (f["familyName"], f["isCustomFont"]) for f in tools.send("CSS.getPlatformFontsForNode", node)["fonts"]
    }


def test_kashmiri_runs_right_to_left_and_takes_a_choice(page, write, copied):
    write("ks", KASHMIRI)
    assert copied() == zabar.restore(KASHMIRI, "ks") != KASHMIRI
    assert word(page, 0).bounding_box()["x"] > word(page, 1).bounding_box()["x"]
    expect(page.locator("#source")).to_have_attribute("dir", "rtl")
    word(page, 1).click()
    second = spellings(page).nth(1).inner_text()
    spellings(page).nth(1).click()
    assert copied().split()[1] == second
    page.get_by_role("button", name="Undo").click()
    page.get_by_label("Only fatha, damma, kasra").check()
    assert copied() == zabar.restore(KASHMIRI, "ks", only="fatha,damma,kasra")


@pytest.mark.parametrize(
    ("language", "text", "font"),
    [
        ("ks", "ب\u0620ب\u065fب\u065aب\u065bب\u0656ب\u0657\u06c4\u0672\u0673", "Noto Nastaliq Urdu"),
        ("ks", "\u06c5\u066e\u06ea", "Noto Naskh Arabic"),
        ("hi", "hai", "Noto Sans Devanagari"),
    ],
)
def test_the_bundled_fonts_show_every_letter(page, write, language, text, font):
    write(language, text)
    assert fonts_used(page, "#result .word") == {(font, True)}


def test_urdu_candidates_appear_under_the_word_being_typed(page, copied):
    page.get_by_label("Language").select_option("ur")
    page.locator("#source").press_sequentially("😀 aap kahan ja rahe hain")
    expect(spellings(page).last).to_have_text("hain")
    expect(spellings(page).first).to_have_text("ہیں")
    popup, source = page.locator("#candidates").bounding_box(), page.locator("#source").bounding_box()
    assert 50 < popup["x"] - source["x"] < 400
    assert 30 < popup["y"] - source["y"] < 70
    second = spellings(page).nth(1).inner_text()
    page.keyboard.press("2")
    expect(page.locator("#source")).to_have_value("😀 aap kahan ja rahe hain ")
    page.keyboard.type("ok")
    expect(spellings(page).last).to_have_text("ok")
    page.keyboard.press("ArrowUp")
    page.keyboard.type(", covid")
    expect(spellings(page).last).to_have_text("covid")
    page.keyboard.type("19 mp")
    expect(spellings(page).last).to_have_text("mp")
    page.keyboard.press("Escape")
    page.keyboard.type("3 hai")
    expect(spellings(page).last).to_have_text("hai")
    page.keyboard.type("1?")
    expect(page.locator("#candidates")).to_be_hidden()
    assert copied().endswith(f" {second} ok, covid19 mp3 ہے؟")


def test_text_stays_text(page, write, copied):
    text = '<img src=x onerror="document.title=1"> dakujem </textarea><b>&amp;'
    write("sk", text)
    spell(page, 0, "<i>ďakujem</i>")
    page.reload()
    assert copied() == text.replace("dakujem", "<i>ďakujem</i>")
    expect(page.locator("main :is(img, b, i)")).to_have_count(0)


def test_a_long_paste_is_done_to_its_end(page, write, copied):
    text = "".join(f"{number} dakujem za pomoc\n" for number in range(300)) + "dakujem za pomoc " * 500
    write("sk", text)
    assert copied() == zabar.restore(text, "sk")


def test_the_page_recovers_when_the_server_is_back(page, write):
    write("sk", "uz")
    page.context.set_offline(True)
    page.locator("#source").fill("dakujem")
    expect(page.locator("#message")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#result")).to_have_text("ďakujem")
    expect(page.locator("#message")).to_be_empty()


def test_a_dropped_table_asks_for_its_column_and_is_downloaded(page, write):
    write("sk", "uz")
    files = page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["meno;mesto\\r\\nKosice;Kosice\\r\\n"], "<b>ľudia.csv"));
            return transfer;
        }"""
    )
    page.dispatch_event("#source", "drop", {"dataTransfer": files})
    expect(page.get_by_role("dialog", name="Could not fix <b>ľudia.csv")).to_contain_text("mesto")
    page.get_by_label("Columns").fill("mesto")
    with page.expect_download() as download:
        page.get_by_role("button", name="Try again").click()
    assert download.value.suggested_filename.endswith("ľudia-zabar.csv")
    assert download.value.path().read_bytes() == "meno;mesto\r\nKosice;Košice\r\n".encode()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 320)])
def test_it_fits_the_screen_and_passes_an_accessibility_audit(page, write, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    write("ks", KASHMIRI)
    word(page, 0).click()
    box = page.locator("#picker").bounding_box()
    assert 0 <= box["x"] <= width - box["width"]
    assert 0 <= box["y"] <= 700 - box["height"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    audit = Axe().run(page)
    assert audit.violations_count == 0, audit.generate_report()


def test_the_api_docs_work_offline(page, server):
    page.goto(f"{server.address}docs")
    page.get_by_text("/v1/restore", exact=True).click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Ďakujem, už som doma.")
