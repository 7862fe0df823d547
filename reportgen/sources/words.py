"""What a column's name suggests that it holds: the words of `quick`, `init` and the findings."""

import re

from reportgen.sources.spelling import folded


def words_of(name: str) -> str:
    """Splits a name into lower-case words: `yTrue` and `y_true` both give `y true`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[^\x00-\x7f])(?=[A-Za-z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", folded(spaced)))


def fits(pattern: re.Pattern[str], text: str) -> bool:
    """Whether the text's words, as a whole, match the pattern."""
    return pattern.fullmatch(words_of(text)) is not None


def mentions(pattern: re.Pattern[str], text: str) -> bool:
    """Whether the pattern is found among the text's words."""
    return pattern.search(words_of(text)) is not None


# How the rows came about. These are for `fits`.

_KEY = r"( ?(id|ids|uid|uuid|key|index|idx|no|nr|nbr|num|number))"
_ITEMS = "row|case|sample|record|example|instance|item|obs|image|img|doc|document|question|sentence"
_PEOPLE = (
    "patient|person|participant|respondent|customer|cust|client|user|member|student|account"
    "|borrower|applicant|employee|household|player|team|speaker|subject|subj"
)

ROW_ID = re.compile(
    rf"id|uid|uuid|guid|row|index|idx|row ?names?|({_ITEMS}){_KEY}|file ?name"
    r"|编号|序号|样本(编号| id)"
)
PERSON_ID = re.compile(
    rf"({_PEOPLE}){_KEY}|patient|participant|respondent|team|player|speaker|u?subjid|mrn"
    r"|(患者|病人|用户|客户|受试者)(编号|号| id)"
)
# Rows that share one of these, as a number, are surely not independent.
SUBJECT = re.compile(
    rf"(patient|subject|participant|person|row){_KEY}?|u?subjid|mrn"
    r"|(患者|病人|受试者)(编号|号| id)?"
)
# These name a person only if their values are codes: `subject` may be "physics".
PERSON = re.compile(rf"{_PEOPLE}|case|患者|病人|用户|客户")
ANY_ID = re.compile(rf"{ROW_ID.pattern}|{PERSON_ID.pattern}|.+ (id|uid|uuid)|.+编号|path|image")
COUNTER = re.compile(r"index|row ?names?|unnamed 0|序号")  # may be renumbered on saving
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
    r"(model|algorithm|algo|method|system|run|experiment|config|filter)( (name|id|type|version))?"
    r"|模型(名称)?|算法"
)
FOLD = re.compile(rf"(cv |k ?)?(fold|resample|repeat|repetition){_KEY}?|折")
COUNT = re.compile(
    r"(row |record )?(counts?|cnt)( (1|star|all|id))?|n{1,2}|freq(uency)?|total|size|rows|cases"
    r"|(n|num|number|no)( of)? ?(rows|records|cases|obs|samples|examples)|f 0"
    r"|数量|人数|频数|计数|个数|样本数|条数|笔数"
)
SHARE = re.compile(
    r"(row |col )?(percent(age)?|pct|share|prop(ortion)?|frac(tion)?)|占比|比例|百分比"
)

# The truth and the models' outputs. These are for `mentions`.

TRUTH = re.compile(
    r"\b(true|truth|actual|actuals|gold|gt|obs|observed|ytrue|y test|y val)\b|真实|实际"
)
LABEL = re.compile(r"\b(labels?|target|outcome|class|response)\b|^y$|标签|类别|目标|是否|结果")
LISTS = re.compile(r"\b(tags|classes|categories|topics|genres|targets)\b")
PREDICTION = re.compile(
    r"\b(preds?|predict|predicted|predictions?|scored|y hat|yhat|ypred|filtered resps)\b|预测"
)
SCORE = re.compile(
    r"\b(scores?|probs?|probas?|probability|probabilities|logits?|confidence|propensity)\b"
    r"|^p\b|分数|得分|概率|评分|置信度"
)
CONFIDENCE = re.compile(r"^(prediction score|confidence|置信度)$")
ID = re.compile(rf"\b(id|uuid|key|index|idx)$|^(row|id)\b|编号|序号|主键|^({ROW_ID.pattern})$")
WEIGHT = re.compile(r"\b(weights?|count|freq)\b|^n$|权重")
HIT = re.compile(
    r"\b(correct|incorrect|right|wrong|error|hit|match|matches|ok|acc|acc norm)$|^correct\b"
    r"|正确|错误"
)
# Worked out from the truth, and so no output of a model.
RESIDUAL = re.compile(r"\b(resid|residuals?|deviance)\b|\b(loss|error|err)$|残差|误差|损失")
# Numbers that logs hold beside the answers.
MEASURE = re.compile(
    r"\b(time|latency|seconds|secs?|ms|duration|elapsed|cost|price|amount|temperature)\b|耗时|金额"
)
