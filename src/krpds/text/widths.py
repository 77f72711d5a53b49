"""Plainer forms of a text in which every character keeps its place."""

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_NARROW |= {ord(a): ord(b) for a, b in zip("–—−‐‑―〜￥’\u00a0\u3000", "------~¥'  ", strict=True)}
_NARROW |= {
    ord(a): ord(b) for a, b in zip("點時鐘塊圓萬億兩號週個費歲", "点时钟块元万亿两号周个费岁", strict=True)
}
_NARROW |= {0x2009: ord(" "), 0x202F: ord(" ")}
_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def narrow(text: str) -> str:
    """With ASCII digits, dashes and spaces, and the characters of figures simplified."""
    return text if text.isascii() else text.translate(_NARROW)


def plain(text: str) -> str:
    """Narrow, and in lower case."""
    return text.lower() if text.isascii() else text.translate(_NARROW).translate(_LOWER)
