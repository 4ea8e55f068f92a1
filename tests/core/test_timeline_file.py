import pytest
from openpyxl import Workbook

from core.errors import InputError
from core.formats.timeline_file import read_timeline
from core.knowledge.timeline import INPUT, OUTPUT

NAMES = ["age", "blood pressure", "dose", "stroke"]
STAGES = {"age": INPUT, "blood pressure": 1.5, "stroke": OUTPUT}


@pytest.mark.parametrize(
    "text",
    [
        "variable,stage\nage,input\nblood pressure,1.5\nstroke,output\n",
        "Ours\n\nStage;Variable;Why\nInputs;AGE\n1,5;Blood_Pressure;x\n;dose\nOUTPUT;stroke",
        "\ufeffvariable\tstage\r\nage \tInput\r\nblood pressure\t1.50\r\nstroke\toutput\r\ndose",
    ],
)
def test_a_timeline_reads_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text, "utf-8", newline="")
    assert read_timeline(path, NAMES) == STAGES


def test_a_timeline_may_be_a_workbook(tmp_path):
    book = Workbook()
    rows = ["variable", "stage"], ["age", "input"], ["blood pressure", 1.5], ["stroke", "output"]
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_timeline(tmp_path / "t.xlsx", NAMES) == STAGES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variable,stage\nstrok,1", 'no variable "strok".*Did you mean "stroke"'),
        ("variable,stage\ndose,early", 'dose the stage "early"'),
        ("variable,stage\ndose,1\ndose,2", "dose in more than one stage"),
        ("variable,stage\n,1", "to no variable"),
        ("dose,1\nage,2", 'needs the columns "variable" and "stage"'),
    ],
)
def test_a_bad_timeline_is_refused_by_name(tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_timeline(path, NAMES)
