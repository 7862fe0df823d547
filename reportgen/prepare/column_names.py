"""What a column's name, or its first values, suggest that it holds."""

import re

from reportgen.sources.spelling import folded

_KEY = r"( ?(id|ids|uid|uuid|key|index|idx|no|nr|num|number))"
_ITEMS = "row|case|sample|record|example|instance|item|obs|image|img|doc|document|question|sentence"
_PEOPLE = (
    "patient|person|participant|respondent|customer|cust|client|user|member|student|account"
    "|borrower|applicant|employee|household|player|team|speaker|subject|subj"
)

# Each is matched against a whole name, as `words_of` gives it.
ROW_ID = re.compile(
    rf"id|uid|uuid|guid|row|index|idx|row ?names?|({_ITEMS}){_KEY}|file ?name"
    r"|编号|序号|样本(编号| id)"
)
PERSON_ID = re.compile(
    rf"({_PEOPLE}){_KEY}|patient|participant|respondent|team|player|speaker|u?subjid|mrn"
    r"|(患者|病人|用户|客户|受试者)(编号|号| id)"
)
# These name a person only if their values are codes: `subject` may be "physics".
PERSON = re.compile(rf"{_PEOPLE}|case|患者|病人|用户|客户")
ANY_ID = re.compile(rf"{ROW_ID.pattern}|{PERSON_ID.pattern}|.+ (id|uid|uuid)|.+编号|path|image")
COUNTER = re.compile(r"index|row ?names?|序号")  # may be renumbered on saving
AGE = re.compile(r"(.+ )?ages?( .+)?|.*年龄.*")

SPLIT = re.compile(
    r"((data|train test|train val) ?)?(split|set|subset|partition|sample)( (name|type))?"
    r"|数据集|样本(类型|集)?|划分"
)
TRAINING_FLAG = re.compile(r"(is|in) ?train(ing)?( set)?")
TRAINING = re.compile(r"train(ing)?( ?(set|data|sample))?|in sample|训练(集|样本)?")
HELD_OUT = re.compile(
    r"(test(ing)?|val(id(ation|ate)?)?|dev|eval(uation)?|hold ?out|held ?out|oot|oos|tune"
    r"|calibration|out of (time|sample))( ?(set|data|sample|[0-9]+))?|(测试|验证|时间外)(集|样本)?"
)

MODEL_ID = re.compile(r"(model|wflow) ?id|classifier|estimator|learner|checkpoint|模型(编号| id)")
# These may describe a car or a payment, and name models only if each has the same labels.
MODEL = re.compile(
    r"(model|algorithm|algo|method|system|run|experiment|config)( (name|id|type|version))?"
    r"|模型(名称)?|算法"
)


def words_of(name: str) -> str:
    """Splits a name into lower-case words: `yTrue` and `y_true` both give `y true`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[^\x00-\x7f])(?=[A-Za-z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", folded(spaced)))


def fits(pattern: re.Pattern[str], text: str) -> bool:
    """Whether the text's words, as a whole, match the pattern."""
    return pattern.fullmatch(words_of(text)) is not None
