"""Words for yes, no and not."""

YES = frozenset("yes y true t 是 有 对 真 可以 支持 是的 ✓ ✔ ✅ ☑ √".split())
NO = frozenset("no n false f 否 无 没有 不是 假 不可以 不支持 ✗ ✘ ❌ ☐ ×".split())
