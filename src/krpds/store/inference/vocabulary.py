"""Common words of headings and table names, in the singular, by what they say of a column."""

from collections.abc import Sequence

from krpds.text.keys import has_han


class Vocabulary(frozenset[str]):
    def ends(self, words: Sequence[str]) -> bool:
        """Whether a heading's last word is one of these. Chinese has no spaces, so its ending counts."""
        last = words[-1] if words else ""
        return last in self or (has_han(last) and (last[-2:] in self or last[-3:] in self))

    def within(self, words: Sequence[str]) -> bool:
        return any(word in self or (has_han(word) and any(own in word for own in self)) for word in words)


def _of(text: str, *others: Vocabulary) -> Vocabulary:
    return Vocabulary(frozenset(text.split()).union(*others))


# Things that happen, and are known by their number rather than by a name.
EVENTS = _of(
    "order invoice ticket transaction payment booking reservation shipment delivery sale purchase receipt "
    "claim visit appointment loan rental trip flight call request quote refund transfer expense bill log "
    "donation po review enrolment enrollment 订单 发票 工单 交易 付款 预订 运单 销售 采购 流水 报销"
)
WORKERS = _of("employee emp staff personnel worker colleague officer 员工 人员 职工 职员")
PEOPLE = _of("person member user contact who volunteer 用户 成员", WORKERS)
SUPERIORS = _of("manager mgr boss supervisor report mentor head lead leader 上级 主管 经理")
PARENTS = _of("parent 父 上级")
# The parts that a person plays for a record.
AGENTS = _of(
    "owner assignee assigned author creator reporter approver reviewer requester agent rep representative "
    "salesperson salesman technician driver by 负责人 经办人 创建人 业务员 销售员",
    SUPERIORS,
)
MAKERS = _of("artist author director maker make brand manufacturer publisher 品牌 厂商 作者 歌手 导演")
WORKS = _of("model song track album book film movie product item 型号 车型 歌曲 作品 书名 电影 商品")
# Columns that name the row only in a list of such people or firms.
PARTIES = _of("customer client supplier vendor contact teacher coach 客户 供应商 联系人", MAKERS, AGENTS)
DESCRIPTIONS = _of("about blurb description intro introduction overview summary 简介 介绍 描述 概况")
# Columns that often stand in for a name.
CAPTIONS = _of("subject summary description desc item product question headline topic event 问题 主题")
PLACES = _of("address city town state province region county country location area 地址 城市 省份 国家 地区")
# The two ends of a journey, a contest or a tie.
ENDS = _of(
    "from to source target src dst origin destination dest home away winner loser follower followee followed "
    "friend sender recipient receiver"
)
# Columns whose words may be some record's name by chance, as Orange and Florence are.
QUALITIES = _of(
    "city town state province region county country nationality status type category class colour color size "
    "gender sex flavour flavor material 城市 状态 类型 类别 颜色 性别"
)
TYPES = _of("type kind category class domain 类型 类别 分类 种类 领域")
# Columns that never name their rows.
DETAILS = _of(
    "status gender sex note comment remark password result score winner loser champion home away from to "
    "origin destination sender recipient assignee by body message phone telephone mobile fax "
    "状态 性别 备注 结果 冠军 主队 客队 出发地 目的地 起点 终点 电话"
)
# Columns that describe a thing, or name another, however few rows share their values.
ATTRIBUTES = _of(
    "address street location zip postal postcode zipcode email mail url link website role job position "
    "department manager owner author answer time hour detail area 地址 邮箱 职位 职务 职称 岗位 部门 负责人",
    QUALITIES,
    DETAILS,
)
# The last words of job titles, and forms of address.
JOBS = _of(
    "manager engineer director analyst assistant officer clerk developer designer accountant administrator "
    "coordinator specialist lead intern executive consultant technician supervisor president representative "
    "agent associate nurse teacher chef ceo cto cfo vp mr mrs ms miss dr prof 经理 工程师 主管 总监 专员 助理"
)
# Tables that say more of things which another table lists.
ASPECTS = _of(
    "detail spec specification fact stat statistic figure number attribute property feature extra note "
    "contact price rating review score result total amenity facility measurement dimension location record"
)
_SAME = [
    group.split()
    for group in (
        "customer client buyer 客户 顾客",
        "supplier vendor 供应商 供货商",
        "product item article 商品 产品 货品",
        "employee staff personnel worker 员工 职工 职员",
        "store shop branch outlet 门店 店铺",
        "company firm organisation organization org 公司 企业",
        "country nation 国家",
        "city town village 城市",
        "student pupil 学生",
        "teacher instructor tutor 教师 老师",
        "film movie 电影",
    )
]
USUAL_WORD = {word: group[0] for group in _SAME for word in group}
