"""What Chinese calls the commonest kinds of record, and counts them by."""

from collections.abc import Sequence

_BY_COUNTER = {
    "家": "hotel:酒店 inn:旅馆 restaurant:餐馆 cafe:咖啡馆 shop:商店 store:门店 company:公司 supplier:供应商 "
    "vendor:供应商 hospital:医院 clinic:诊所 museum:博物馆 bank:银行 :餐厅 :饭店 :民宿 :店 :企业 :厂",
    "位": "employee:员工 staff:员工 customer:客户 client:客户 student:学生 teacher:教师 doctor:医生 "
    "member:成员 user:用户 author:作者 artist:艺术家 player:选手 person:人员 contact:联系人 :老师 :会员",
    "本": "book:图书 :书 :小说",
    "部": "film:电影 movie:电影",
    "首": "song:歌曲 track:曲目",
    "张": "album:专辑 invoice:发票",
    "道": ":菜",
    "门": "course:课程",
    "所": "school:学校 university:大学",
    "款": "game:游戏",
    "场": "match:比赛",
    "条": "route:路线 :记录",
    "个": "sight:景点 attraction:景点 place:地点 park:公园 city:城市 country:国家 airport:机场 product:产品 "
    "order:订单 project:项目 department:部门 team:团队 room:房间 event:活动 task:任务",
}
_ENTRIES = [(*entry.split(":"), counter) for counter, text in _BY_COUNTER.items() for entry in text.split()]
NOUNS = {english: noun for english, noun, _ in _ENTRIES if english}
_NAMED_BY = dict(
    pair.split(":") for pair in "店名:店 书名:书 菜名:菜 歌名:歌曲 片名:电影 药名:药品 品名:商品".split()
)


def noun_of(kind: str, named_by: Sequence[str]) -> str:
    """What the heading of the names shows, where the table's own name is English or a list's, as 菜单 is."""
    heading = "".join(named_by) if kind.isascii() or kind.endswith("单") else ""
    if heading == "姓名" and counter_of(NOUNS.get(kind.lower().removesuffix("s"), "")) != "位":
        return "人员"
    return _NAMED_BY.get(heading, "")


def noun_in(heading: str) -> str:
    return next((noun for noun in NOUNS.values() if heading.endswith(noun)), "")


def counter_of(kind: str) -> str:
    return next((counter for _, noun, counter in _ENTRIES if kind.endswith(noun)), "个")
