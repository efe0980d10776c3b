"""Each kind of annotated file, in the shapes that real ones have: read right, or named."""

import json

import pytest

import sie
from sie import formats

ADA = [("PER", "Ada Moss"), ("LOC", "Rome")]
WORDS = ["Ada", "Moss", "left", "Rome", "."]
TAGS = ["B-PER", "I-PER", "O", "B-LOC", "O"]
TEXT = "Ada Moss left Rome."
SPANS = [[0, 8, "PER"], [14, 18, "LOC"]]


def rows(form, tags=TAGS, joint="\n"):
    """`form` is filled with a token's word, its tag and its number."""
    cells = zip(WORDS, tags, range(1, 6), strict=True)
    return joint.join(form.format(*row) for row in cells) + "\n"


def conllu(*misc):
    return "# text = x\n" + rows("{2}\t{0}\t{0}\tX\t_\t_\t0\tdep\t_\t{1}", misc)


def table(*cells):
    return ",".join('"' + str(cell).replace('"', '""') + '"' for cell in cells) + "\n"


def spans(*keys):
    return [dict(zip(keys, span, strict=True)) for span in SPANS]


WEBANNO = (
    "#FORMAT=WebAnno TSV 3.2\n"
    "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n"
    "#T_SP=webanno.custom.Thing|note|kind_label\n#T_RL=webanno.custom.Link|BT_x\n\n\n"
    "#Text=😀 Ada Moss left Romeward\n1-1\t0-2\t😀\tX\t_\t_\t_\t\n"
    "1-2\t3-6\tAda\tX\t*[1]\tPER[1]\t_\t\n1-3\t7-11\tMoss\tX\t*[1]\tPER[1]\t_\t\n"
    "1-4\t12-16\tleft\tX\t_\t_\t_\t\n1-5\t17-25\tRomeward\tX\t_\t_\t_\t\n"
    "1-5.1\t17-21\tRome\t_\t*\tLOC\t_\t\n"
)
BIOC = (
    "<?xml version='1.0'?><!DOCTYPE collection SYSTEM 'BioC.dtd'><collection><document><id>1</id>"
    "<passage><offset>0</offset><sentence><offset>0</offset><text>é Ada Moss</text><annotation>"
    "<infon key='type'>PER</infon><location offset='3' length='8'/><text>Ada Moss</text>"
    "</annotation></sentence></passage><passage><offset>12</offset><text>left Rome</text>"
    "</passage><annotation><infon key='Type'>LOC</infon><location offset='17' length='4'/>"
    "<text>Rome</text></annotation><annotation><infon key='type'>MeSH</infon></annotation>"
    "</document></collection>"
)
READ = {
    "suffix with underscore": rows("{0} {1}", ["PER_B", "PER_I", "O", "LOC_B", "O"]),
    "dash for outside": rows("{2}\t{0}\t{1}", ["PER_B", "PER_I", "-", "LOC_B", "-"]),
    "bare labels": rows("{0}\t{1}", ["PER", "PER", "O", "LOC", "O"]),
    "bare labels after pos": rows("{0} NN {1}", ["PER", "PER", "O", "LOC", "O"]),
    "ids before the word": rows("doc1\t7\t{2}\t{0}\t{1}"),
    "webanno 2": "#id=1\n" + rows("1-{2}\t{0}\t{1}"),
    "chunks before": rows("{0} B-NP {1}"),
    "chunks after": rows("{0} NN {1} B-NP"),
    "word edges before": rows("{0} B {1}"),
    "empty level first": rows("{0} O {1}"),
    "tags first": rows("{1}\tO\t{0}"),
    "columns only for entities": rows("{2}\t{0}\t{1}").replace("PER\n", "PER\tbn:1\tQ7\n"),
    "conllu, ending in CR": conllu(*TAGS).replace("\n", "\r"),
    "ieer": '<DOC><TEXT><b_enamex type="PER">Ada Moss<e_enamex> left '
    '<b_enamex type="LOC">Rome<e_enamex></TEXT></DOC>',
    "own elements": "So <term type='PER'>Ada Moss</term> left <term type='LOC'>Rome</term>.",
    "lists under a title": "Export\n\ntokens,tags\n" + table(f" {WORDS} ", TAGS) + " \n",
    "commas": rows("{0},{1}"),
    "own heading": "word,gold_annotation\n" + rows("{0},{1}"),
    "a pipe a line": rows("{0}|{1}"),
    "a slash a line": rows("{0}/{1}"),
    "pipes": rows("{0}|{1}", joint=" "),
    "slashes": rows("{0}/NN/{1}", joint=" "),
    "underscores": rows("{0}_{1}", joint=" "),
    "stanford": rows("{0}/{1}", ["PER", "PER", "O", "LOC", "O"], " "),
    "conllu, sparse": conllu("NE=B-PER", "SpaceAfter=No|NE=L-PER", "_", "NE=U-LOC|X=B", "_"),
    "conllu, bare": conllu("NER=PER", "NER=PER", "NER=O", "NER=LOC", "NER=O"),
    "conllu, no key": conllu(*TAGS),
    "conllu, eleventh": conllu(*(f"_\t{tag}" for tag in TAGS)),
    "conllu, ranges": conllu(*(f"Ent={tag}" for tag in TAGS)).replace(
        "\n3\t", "\n2.1" + "\t_" * 9 + "\n3-4" + "\t_" * 9 + "\n3\t"
    ),
    "conllu plus": "# global.columns = ID FORM UPOS X:NE\n" + rows("{2}\t{0}\tX\t{1}"),
    "webanno": WEBANNO,
    "bioc": BIOC,
    "labels as elements": "<PER>Ada Moss</PER> left <LOC>Rome</LOC>.\n",
    "muc with no root": 'So <ENAMEX TYPE="PER">Ada Moss</ENAMEX> left <ne type=LOC>Rome</ne>',
    "xml with layout": "<?xml version='1.0'?>\n<corpus>\n<id>3</id>\n<s><PER>Ada <b>Moss</b></PER> "
    "left <entity label='LOC'>Rome</entity></s></corpus>",
    "mae": f"<T><TEXT>{TEXT}</TEXT><TAGS><PER spans='0~8'/><LOC spans='14~18'></LOC></TAGS></T>",
    "numpy lists": table("tokens", "tags")
    + table(*(str(x).replace(",", "") for x in (WORDS, TAGS))),
    "tags in a cell": "text,labels\n" + table(" ".join(WORDS), " ".join(TAGS)),
    "spans in a cell": "id,text,entities\n" + table(1, TEXT, list(map(tuple, SPANS))),
    "label studio csv": "text,label,annotation_id\n"
    + table(TEXT, json.dumps([{"start": a, "end": b, "labels": [c]} for a, b, c in SPANS]), 1),
    "a pair a line": [[TEXT, {"entities": SPANS}], ["No.", {"entities": []}]],
    "skipped pair": json.dumps({"annotations": [None, [TEXT, {"entities": SPANS}]]}),
    "spacy json": [{"text": TEXT, "ents": spans("start", "end", "label")}],
    "rasa json": [
        {
            "rasa_nlu_data": {
                "common_examples": [{"text": TEXT, "entities": spans("start", "end", "entity")}]
            }
        }
    ],
    "frame of exports": [
        {"text": TEXT, "entities": None, "label": SPANS},
        {"text": "No.", "entities": [], "label": None},
    ],
    "doccano, with old predictions": [
        {"text": TEXT, "entities": [[0, 3, "X"]], "label": SPANS, "Comments": []}
    ],
    "three tools joined": [
        {"text": "😀 Ada Moss", "label": [[3, 11, "PER"]]},
        {"text": "No", "spans": [], "answer": "accept"},
        {"tokens": ["Rome"], "ner_tags": ["B-LOC"]},
    ],
    "units joined": [
        {"text": "😀 Ada Moss", "label": [[3, 11, "PER"]]},
        {"text": "😀 Rome", "entities": [[2, 6, "LOC"]]},
    ],
    "gliner lines": [{"tokenized_text": WORDS, "ner": [[0, 1, "PER"], ["3", "3", "LOC"]]}],
    "spans of tokens": [{"tokens": WORDS, "entities": [[0, 2, "PER"], [3, 4, "LOC"]]}],
}
REFUSED = {
    "CoNLL-U without": conllu(*"_" * 5),
    "entities in brackets": "[Ada Moss](PER) left [Rome](LOC).",
    "entities in brackets,": "[PER Ada Moss] left [LOC Rome].",
    "HTML with": 'So <span class="PER">Ada</span> left.',
    "unknown layout": "Ada:B-PER Moss:I-PER left:O Rome:B-LOC",
    "OpenNLP": "<START:person> Ada Moss <END> left .",
    "OntoNotes": "#begin document (a); part 000\na 0 0 Ada NNP * - - - - (PERSON) -\n",
    "brat": "T1\tPER 0 3\tAda\n",
    "XMI": '<?xml version="1.0"?><xmi:XMI><t:NE begin="0" end="3"/></xmi:XMI>',
    "apart from its text": '<d><s text="Ada"><entity charOffset="0-2" type="PER"/></s></d>',
    "Python's syntax": "DATA = [('Ada', {'entities': [(0, 3, 'PER')]})]",
    "an entity a row": "document,start,end,label,text\n1,0,3,PER,Ada\n",
    "tags without": "O O O B-PER I-PER O\nO B-LOC O\n",
    "only some words": "Ada/B-PER Moss/I-PER then left for Rome/B-LOC at once.",
}


def to_tag(path):
    return "".join(batch.text for batch in formats.stream(path))


@pytest.mark.parametrize("kind", READ)
def test_each_kind_is_read_right_and_is_not_prose_to_tag(kind, found, save):
    assert found(READ[kind], annotated=False) == ADA
    assert to_tag(save(READ[kind])) == sie.read(save(READ[kind])).text


@pytest.mark.parametrize("kind", REFUSED)
def test_a_kind_that_is_not_read_is_named(kind, found, save):
    with pytest.raises(sie.SieError, match=f"input: This looks like .*{kind}"):
        found(REFUSED[kind], annotated=False)
    if "CoNLL-U" not in kind:
        with pytest.raises(sie.SieError, match="--from text"):
            to_tag(save(REFUSED[kind]))


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "gold": SPANS},
        {"text": TEXT, "entities": [], "extra": {"found": spans("begin", "stop", "kind")}},
        {"text": TEXT, "label": {"PER": {"Ada": [[0, 2]]}}},
        {"text": TEXT, "entities": ["Ada Moss"]},
        {"tokens": WORDS, "mine": TAGS},
        {"sentences": [WORDS], "ner": [[[0, 1, "PER"]]]},
        {"paragraphs": [{"sentences": [{"tokens": [{"orth": "Ada", "ner": "U-PER"}]}]}]},
    ],
)
def test_json_of_an_unknown_shape_never_comes_out_empty(record, found):
    with pytest.raises(sie.SieError, match="input:1: "):
        found([record], annotated=False)


@pytest.mark.parametrize(
    "text",
    [
        "Home | News | Sport\nRead and/or write, in I/O or w/o it, on 1/2/2020.\n",
        "I/O I/O error\n",
        "It was <b>very</b> good, <i>and</i> <a href='x'>cheap</a>. Write to <ada@b.org>.\n",
        "<html><body><p>Ada <span class='x'>left</span> <time>today</time></p></body></html>",
        "Set `<name>x</name>` and `<port>1</port>` in the file.\n",
        "See [the guide](README) and [the terms](LICENSE), or [1].\n",
        "name\tcity\nAda Moss\tRome\nBo Lind\tOslo\n",
        "Text, as such, is hard\nto read [or 'skim'], I say\n",
        "Type O\nblood is rare, as is vitamin B-12 now\n",
        "The start, the end, and the middle.\n",
        '"Well", [she] said.\n',
        "a/b/c\nusr/bin/env\netc/hosts/x\n",
    ],
)
def test_prose_with_signs_in_it_is_tagged_as_it_is(text, save):
    assert to_tag(save(text, "a.txt")) == text + "\n"


NESTED = [("ORG", "Rome Bank"), ("LOC", "Rome"), ("PER", "Ada")]
OUTER, INNER = ["B-ORG", "I-ORG", "O", "B-PER"], ["B-LOC", "O", "O", "O"]


@pytest.mark.parametrize(
    ("heading", "form"),
    [
        ("", "{0} {1} {2}"),
        ("", "{0} {2} {1} O"),
        ("", "{0} NN {1} {2}"),
        ("", "{0} NN B-NP {1} {2}"),
        ("#\tsource\t[2005]\n", "{3}\t{0}\t{1}\t{2}"),
        ("", "{0}\t{1}|{2}"),
        ("", "{0},{1},{2}"),
        ("token,ner,nested\n", "{0},{1},{2}"),
    ],
)
def test_several_tag_columns_are_levels(heading, form, found):
    cells = zip(["Rome", "Bank", "pays", "Ada"], OUTER, INNER, range(1, 5), strict=True)
    text = "".join(form.format(*row) + "\n" for row in cells).replace("O|O", "O")
    assert found(heading + text, "a.tsv") == NESTED


@pytest.mark.parametrize("predicted", ["B-PER I-PER O B-ORG O", "O O B-LOC O B-PER"])
def test_of_gold_and_predicted_tags_the_gold_is_read(predicted, found, caplog):
    text = rows("{0} NN {1}", map(" ".join, zip(TAGS, predicted.split(), strict=True)))
    assert found(text) == ADA
    assert "--columns" in caplog.text
    assert len(found(text, columns=["word", "_", "tag", "tag"])) > 2


def test_labels_with_no_outside_need_their_column_named(found):
    text = "Main\tSTREET\n7\tNUMBER\n\n" * 9
    with pytest.raises(sie.SieError, match="input:1: .*--columns"):
        found(text, annotated=False)
    assert found(text, columns=["word", "tag"])[:2] == [("STREET", "Main"), ("NUMBER", "7")]


def test_integer_tags_are_not_taken_for_prose(found):
    with pytest.raises(sie.SieError, match="input:1: .*--labels"):
        found("Ada 1\nleft 0\n\n" * 9, annotated=False)


def test_germeval_has_both_of_its_levels(corpora):
    path = corpora / "germeval2014/germ.dev.iob2"
    outer, inner = (
        set(sie.read(path, columns=names).spans) for names in ("word,tag,_", "word,_,tag")
    )
    assert len(inner) > 200
    assert set(sie.read(path).spans) == outer | inner
