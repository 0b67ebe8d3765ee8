"""Word and Excel files, written and read back by other libraries."""

import io
import zipfile

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import zabar
from zabar.documents import convert_bytes
from zabar.documents.tables import read_table


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def packed(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in members.items():
            package.writestr(name, data)
    return file.getvalue()


def with_body(xml):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    return saved(document)


@pytest.fixture(scope="module")
def letter():
    document = docx.Document()
    document.styles.add_style("Verbatim Char", WD_STYLE_TYPE.CHARACTER)
    paragraph = document.add_paragraph()
    paragraph.add_run("zia").bold = True
    paragraph.add_run("dost & 🙂 < vsetko ")
    paragraph.add_run("este", "Verbatim Char")
    document.add_table(1, 1).cell(0, 0).text = "Dakujem"
    document.sections[0].header.paragraphs[0].text = "Vsetko"
    document.sections[0].footer.paragraphs[0].text = "Este"
    note = "<w:footnote><w:p><w:r><w:t>Dakujem</w:t></w:r></w:p></w:footnote>"
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
    part = Part(
        PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package
    )
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    return saved(document)


def test_a_word_file_gets_its_marks_and_keeps_its_runs(letter):
    converted, _ = convert_bytes(zabar.load("sk"), letter, "a.DOCX")
    document = docx.Document(io.BytesIO(converted))
    runs = [(run.text, run.bold) for run in document.paragraphs[0].runs]
    assert runs == [("žia", True), ("dosť & 🙂 < všetko ", None), ("este", None)]
    assert document.tables[0].cell(0, 0).text == "Ďakujem"
    assert document.sections[0].header.paragraphs[0].text == "Všetko"
    assert document.sections[0].footer.paragraphs[0].text == "Ešte"
    assert "Ďakujem" in parts(converted)["word/footnotes.xml"].decode()


def test_stripping_gives_every_part_back(letter):
    converted, _ = convert_bytes(zabar.load("sk"), letter, "a.docx")
    stripped, _ = convert_bytes(zabar.stripper("sk"), converted, "a.docx")
    assert list(parts(stripped).items()) == list(parts(letter).items())
    assert convert_bytes(zabar.stripper("sk"), letter, "a.docx")[0] == letter


def test_what_is_prose_in_a_paragraph(prose_of):
    body = (
        "<w:r><w:t>Da</w:t><w:softHyphen/><w:t/></w:r><w:proofErr/><w:del><w:r><w:delText>x</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>kujem</w:t><w:tab/><w:instrText>PAGE</w:instrText><w:t>za</w:t><w:br/></w:r></w:ins>"
        "<w:hyperlink><w:r><w:t>v&#353;etko</w:t></w:r></w:hyperlink>"
    )
    assert prose_of(with_body(body), "a.docx") == ["Dakujem\tza", "všetko"]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return saved(book)


def with_sheet(rows, strings=""):
    """A workbook with this XML, as programs other than openpyxl write it."""
    members = parts(workbook([["a"]]))
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    members["xl/worksheets/sheet1.xml"] = f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>"
    members["xl/sharedStrings.xml"] = f'<sst {space} uniqueCount="{strings.count("<si")}">{strings}</sst>'
    content, link = CONTENT_TYPE.SML_SHARED_STRINGS, RELATIONSHIP_TYPE.SHARED_STRINGS
    additions = {
        "[Content_Types].xml": f'<Override PartName="/xl/sharedStrings.xml" ContentType="{content}"/>',
        "xl/_rels/workbook.xml.rels": f'<Relationship Id="s" Type="{link}" Target="sharedStrings.xml"/>',
    }
    for name, element in additions.items():
        if b"sharedStrings" not in members[name]:
            members[name] = members[name].replace(b"</", element.encode() + b"</")
    return packed(members)


def values(data):
    return [list(map(list, sheet.values)) for sheet in openpyxl.load_workbook(io.BytesIO(data))]


def test_only_the_named_column_changes_in_every_sheet_that_has_it():
    def sheets(thanks, more):
        return [
            [["Dakujem"], [None], ["Este", "VSETKO"], ["Dakujem", thanks], [1.5, '="este"'], ["este", 7]],
            [["other", "note"], ["Dakujem", "este"]],
            [["vsetko", "note"], [more, "este"]],
        ]

    converted, _ = convert_bytes(
        zabar.load("sk"), workbook(*sheets("Dakujem", "este")), "a.xlsx", columns="Vsetko"
    )
    assert values(converted) == values(workbook(*sheets("Ďakujem", "ešte")))


def test_rich_shared_and_inline_strings():
    strings = (
        "<si><t>text</t></si><si><r><rPr><b/></rPr><t>zia</t></r><r><t>dost</t></r></si>"
        "<si><t>este_x000D_\nvsetko</t></si><si/>"
    )
    rows = (
        '<row><c t="s"><v>0</v></c></row><row><c t="s"><v>1</v></c><c t="s"><v>1</v></c></row>'
        '<row><c t="s"><v>2</v></c></row><row><c t="inlineStr"><is><t>Dakujem</t></is></c></row>'
        '<row><c t="str"><f>"este"</f><v>este</v></c></row>'
    )
    converted, _ = convert_bytes(zabar.load("sk"), with_sheet(rows, strings), "a.xlsx")
    assert values(converted)[0][1:4] == [
        ["žiadosť", "ziadost"],
        ["ešte_x000D_\nvšetko", None],
        ["Ďakujem", None],
    ]
    assert "<b/></rPr><t>žia</t>" in parts(converted)["xl/sharedStrings.xml"].decode()
    assert b'uniqueCount="5"' in parts(converted)["xl/sharedStrings.xml"]
    assert b'<f>"este"</f><v>este</v>' in parts(converted)["xl/worksheets/sheet1.xml"]


def test_letters_written_as_numbers():
    cell = '<row><c t="inlineStr"><is><t>{}</t></is></c></row>'
    written = "&#382;lt&#253; &lt; k&#244;&#x148;&#10;&#128578; &#382;_x000D_&#382; &amp;&#38; &#382;"
    converted, _ = convert_bytes(
        zabar.stripper("sk"), with_sheet(cell.format("text") + cell.format(written)), "a.xlsx"
    )
    assert values(converted)[0][1] == ["zlty < kon\n🙂 z_x000D_z && z"]


def test_a_cover_sheet_is_not_the_table(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook([["Exported on Monday"]], [["a", "b"], ["c", "d"]]))
    assert read_table(tmp_path / "a.xlsx").header == ["a", "b"]


def test_a_workbook_reads_as_a_table(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(
        workbook([["Notes"]], [["Title"], [], ["Word", None, "Count"], ["a & b", True, 3], ["c"]])
    )
    table = read_table(path, ["word"])
    assert (table.column("count"), list(table.rows)) == (2, [(4, ["a & b", "TRUE", "3"]), (5, ["c", "", ""])])


def with_main_part(xml):
    return packed(parts(with_body("")) | {"word/document.xml": xml})


@pytest.mark.parametrize(
    ("make", "name", "message"),
    [
        (lambda: b"plain text", "a.docx", "damaged or of another format"),
        (lambda: with_body("")[:5000], "a.docx", "damaged or of another format"),
        (lambda: workbook([["a"]]), "a.docx", "no main part in word/"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "a.xlsx", "has a password"),
        (lambda: with_main_part("<a><b></a>"), "a.docx", "mismatched tag"),
        (lambda: with_main_part('<!DOCTYPE a [<!ENTITY b "c">]><a/>'), "a.docx", "document type declaration"),
        (lambda: with_main_part("<a>" * 1001), "a.docx", "nested over 1,000"),
        (lambda: with_sheet('<row><c t="s"><v>4</v></c></row>'), "a.xlsx", "no shared string 4"),
        (lambda: workbook([["name", "body"], ["a", "b"]]), "a.xlsx", "--column from 'name', 'body'"),
    ],
)
def test_refusals(prose_of, make, name, message):
    with pytest.raises(zabar.InputError, match=message):
        prose_of(make(), name)


def test_a_package_that_unpacks_past_the_limit_is_refused(prose_of):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("word/document.xml", "<a/>")
        package.infolist()[0].file_size = 600 << 20
    with pytest.raises(zabar.InputError, match="unpacks to over 512 MB"):
        prose_of(file.getvalue(), "a.docx")
