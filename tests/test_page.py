"""The web page in real Chromium, against the real application. Every name here is invented."""

import threading
from pathlib import Path

import pytest
from page_steps import PHONE_SCREEN, ask, go, press, reload, send
from playwright.sync_api import expect

from krpds import Graph, KrpdsError
from krpds.reply import Candidate, Claim, Evidence, Fact, Repair, Reply, Verdict

pytest_plugins = ["page_fixtures"]

FOUNDER = ("Tide Mill", "founder", "Orla Penhale")
BORN = ("Orla Penhale", "birthplace", "Skerry End")
TRADE = ("Orla Penhale", "trade", "millwright")
PHONE = ("Tide Mill", "phone", "555-0190")
ALSO_FOUNDED = ("Eel House", "founder", "Orla Penhale")
GRAINS = [("Tide Mill", "grain", f"Grain {letter}") for letter in "ABCDEFGHIJKL"]
MARKUP = ("<img src=x>", "<b>שם</b>", "<script>document.title='run'</script> \u202eمرحبا &amp;")
LONG = ("Llan" * 40, "a relation with a very long name " * 3, "The wheel turns on the ebb. " * 60 + "x" * 200)
TRIPLES = [FOUNDER, BORN, TRADE, PHONE, ALSO_FOUNDED, *GRAINS, MARKUP, LONG]


def answer(text, *quotes):
    """Each quote is the text quoted, and then its path."""
    facts = []
    for quoted, *path in quotes:
        span = (text.index(quoted), text.index(quoted) + len(quoted))
        facts.append(Fact(*path[-1], 0.9, span, f"mill.csv:{TRIPLES.index(path[-1]) + 2}", tuple(path)))
    candidates = (Candidate(*quotes[0][-1], 0.9), Candidate(*ALSO_FOUNDED, 0.04))
    return Reply(text, "answer", tuple(facts), candidates)


REPLIES = {
    "phone": answer("🌊𠮷 Call 555-0190.", ("555-0190", PHONE)),
    "founder": answer(
        "She was a millwright from Skerry End.", ("millwright", FOUNDER, TRADE), ("Skerry End", FOUNDER, BORN)
    ),
    "reverse": answer("Orla Penhale was born there.", ("Orla Penhale", BORN)),
    "there and back": answer("She also founded Eel House.", ("Eel House", FOUNDER, ALSO_FOUNDED)),
    "same words": answer("Both by Orla Penhale.", ("Orla Penhale", FOUNDER), ("Orla Penhale", ALSO_FOUNDED)),
    "grains": answer(", ".join(grain[2] for grain in GRAINS), *((grain[2], grain) for grain in GRAINS)),
    "everything": answer(
        "555-0190; millwright; Skerry End; Grain A; Grain B",
        *[("555-0190", PHONE), ("millwright", FOUNDER, TRADE), ("Skerry End", FOUNDER, BORN)],
        *((grain[2], grain) for grain in GRAINS[:2]),
    ),
    "long": answer(f"{LONG[0]}: {LONG[2] * 3}", (LONG[2], LONG)),
    MARKUP[0]: answer(f"{MARKUP[0]}: {MARKUP[2]}", (MARKUP[2], MARKUP)),
    "which": Reply("Which one?", "clarify", choices=("Tide Mill", MARKUP[0])),
}
DRAFT = "🌊 Call 555-0199 today. <i>It is free.</i>"
CLAIMS = (
    Claim((7, 15), "contradicted", "another number", (Evidence(*PHONE, "mill.csv:5"),)),
    Claim((23, len(DRAFT)), "unsupported", "unbacked"),
)


class ScriptedBot:
    """Replies by the last message, remembers what it was given, and waits while `free` is cleared."""

    def __init__(self, triples=TRIPLES):
        self.graph, self.seen, self.free = Graph.from_triples(triples), [], threading.Event()
        self.free.set()

    def read_ahead(self, conversations):
        pass

    def reply(self, messages):
        self.seen.append([message["content"] for message in messages])
        self.free.wait()
        if messages[-1]["content"] == "fail":
            raise KrpdsError("<b>no</b> luck")
        return REPLIES.get(messages[-1]["content"], Reply("Hm.", "chat"))

    def verify(self, messages, draft):
        self.seen.append([message["content"] for message in messages])
        if draft != DRAFT:
            claims = [Claim((0, len(draft)), draft, "")] if draft in ("supported", "unchecked") else []
            return Verdict(True, draft, (), tuple(claims))
        repairs = (
            Repair("555-0199", "555-0190", "another number"),
            Repair("<i>It is free.</i>", "", "unbacked"),
        )
        return Verdict(False, "🌊 Call 555-0190 today.", repairs, CLAIMS)


@pytest.fixture
def bot():
    return ScriptedBot()


@pytest.fixture
def page(visit, bot):
    yield visit(bot)
    bot.free.set()


def drawn(page, selector=".node"):
    return page.locator(f"#drawing {selector} bdi").all_text_contents()


def test_spans_count_code_points_and_alternatives_have_scores(page):
    reply = ask(page, "phone")
    assert reply.locator(".text").text_content() == REPLIES["phone"].text
    assert reply.locator(".fact").all_text_contents() == ["555-0190"]
    assert page.locator("#candidates .score").all_text_contents() == ["0.90", "0.04"]
    assert page.locator("#candidates li:has(.said) .value").all_text_contents() == ["555-0190"]


def test_shared_hops_are_drawn_once_and_hover_or_focus_lights_one_path(page):
    facts = ask(page, "founder").locator(".fact")
    assert drawn(page) == ["Tide Mill", "Orla Penhale", "millwright", "Skerry End"]
    facts.nth(1).hover()
    assert drawn(page, ".lit") == ["Tide Mill", "founder", "Orla Penhale", "birthplace", "Skerry End"]
    assert page.locator(".edge.lit").count() == 2
    page.mouse.move(0, 0)
    assert drawn(page, ".lit") == []
    for _ in range(3):  # back over the reply's button and its second fact
        page.keyboard.press("Shift+Tab")
    assert drawn(page, ".lit") == ["Tide Mill", "founder", "Orla Penhale", "trade", "millwright"]
    expect(facts.first).to_have_css("outline-style", "solid")
    page.locator(".node", has_text="Skerry End").hover()
    assert page.locator(".fact.lit").all_text_contents() == ["Skerry End"]


def test_hops_may_run_from_tail_to_head(page):
    ask(page, "reverse")
    assert drawn(page) == ["Skerry End", "Orla Penhale"]
    assert page.locator(".edge.backwards").count() == 1
    ask(page, "there and back")
    assert drawn(page) == ["Tide Mill", "Orla Penhale", "Eel House"]
    assert (page.locator(".edge").count(), page.locator(".edge.backwards").count()) == (2, 1)


def test_facts_with_one_span_share_a_mark(page):
    reply = ask(page, "same words")
    reply.locator(".fact").hover()
    assert reply.locator(".text").text_content() == "Both by Orla Penhale."
    assert reply.locator(".sources").text_content() == "mill.csv:2, 6"


def test_every_hop_shows_its_source_without_pointing(page, bot):
    ask(page, "founder")
    first = bot.graph.between("Tide Mill", "Orla Penhale")[0].source  # which the reply does not quote
    assert page.locator("#drawing code").all_text_contents() == [first, "mill.csv:4", "mill.csv:3"]


def test_an_earlier_reply_is_previewed_by_hover_and_selected_by_its_button(page):
    first = ask(page, "phone")
    ask(page, "reverse")
    first.locator(".fact").hover()
    assert drawn(page) == ["Tide Mill", "555-0190"]
    page.mouse.move(0, 0)
    assert drawn(page) == ["Skerry End", "Orla Penhale"]
    first.get_by_role("button", name="Show path").click()
    page.mouse.move(0, 0)
    assert drawn(page) == ["Tide Mill", "555-0190"]


def test_markup_and_right_to_left_text_stay_text(page):
    reply = ask(page, MARKUP[0])
    assert page.text_content(".user .text") == MARKUP[0]
    assert reply.locator(".fact").text_content() == MARKUP[2]
    assert drawn(page, ":is(.node, .relation)") == list(MARKUP)
    page.get_by_role("link", name="Browse").click()
    page.locator("#found").get_by_role("link", name=MARKUP[0]).click()
    expect(page.locator("#entity-facts")).to_contain_text(MARKUP[2])
    assert page.locator("main :is(img, b, script), body [style]").count() == 0


def test_examples_and_choices_are_sent_as_messages(page, bot):
    example = page.locator("#examples button").first.text_content()
    page.locator("#examples button").first.click()
    expect(page.locator(".reply")).to_have_count(1)
    ask(page, "which").get_by_role("button", name=MARKUP[0]).click()
    expect(page.locator(".reply")).to_have_count(3)
    assert bot.seen[-1] == [example, "Hm.", "which", "Which one?", MARKUP[0]]


def test_enter_sends_nothing_while_composing_or_with_shift(page, bot):
    method = page.context.new_cdp_session(page)  # drives Chromium as an input method does
    method.send("Input.imeSetComposition", {"text": "ni hao", "selectionStart": 6, "selectionEnd": 6})
    method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    method.send("Input.insertText", {"text": "你好"})
    page.dispatch_event("#message", "keydown", {"key": "Enter", "keyCode": 229})  # as Safari ends one
    page.press("#message", "Shift+Enter")
    assert (page.input_value("#message"), page.locator(".user").count()) == ("你好\n", 0)
    page.press("#message", "Enter")
    expect(page.locator(".reply")).to_have_count(1)
    assert bot.seen == [["你好"]]


def test_a_request_can_be_stopped_and_times_out(page, bot):
    page.clock.install()
    bot.free.clear()
    send(page, "phone")
    press(page, "Stop")
    expect(page.locator("#message")).to_have_value("phone")
    assert (page.locator(".message").count(), page.text_content("#chat-error")) == (0, "")
    press(page, "Send")
    page.clock.fast_forward(61_000)
    expect(page.locator("#chat-error")).to_contain_text("did not answer within 60 seconds")
    assert page.input_value("#message") == "phone"


def test_conversations_and_unsent_text_are_kept_until_they_are_deleted(page, bot):
    ask(page, "phone")
    page.fill("#message", "half a thought")
    reload(page)
    expect(page.locator(".fact")).to_have_text(["555-0190"])
    assert page.input_value("#message") == "half a thought"
    press(page, "New conversation")
    ask(page, "reverse")
    press(page, "Conversations")
    expect(page.locator("#conversations bdi")).to_have_text(["reverse", "phone"])
    page.locator(".conversation", has_text="phone").click()
    ask(page, "grains")
    assert bot.seen[-1] == ["phone", REPLIES["phone"].text, "grains"]
    press(page, "Conversations")
    press(page, "Delete: phone")
    press(page, "Delete")
    expect(page.locator("#conversations bdi")).to_have_text(["reverse"])
    assert (page.locator(".message").count(), page.evaluate("localStorage.length")) == (0, 1)


def test_a_conversation_of_version_1_opens_and_other_entries_are_left_alone(page):
    sample = (Path(__file__).parent / "samples" / "conversation-1.json").read_text("utf-8")
    entries = {"1-2": sample, "newer": sample.replace('"version": 1', '"version": 2'), "cut": sample[:90]}
    store = "all => Object.entries(all).map(([id, x]) => localStorage.setItem(`krpds.conversation.${id}`, x))"
    page.evaluate(store, entries)
    press(page, "Conversations")
    page.click(".conversation")
    assert (drawn(page), page.input_value("#message")) == (["Ida Moss", "North"], "And Jon?")
    assert page.evaluate("localStorage.length") == 3


def test_a_full_storage_is_said_and_the_conversation_goes_on(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    ask(page, "phone")
    expect(page.locator("#unsaved")).to_be_in_viewport()


def test_a_failed_request_loses_nothing_that_was_typed(page, bot):
    error = page.locator("#chat-error")
    bot.free.clear()
    send(page, "fail")
    send(page, "typed meanwhile")
    bot.free.set()
    expect(error).to_have_text("<b>no</b> luck")
    assert page.input_value("#message") == "fail\ntyped meanwhile"
    page.route("**/api/reply", lambda route: route.abort(), times=1)
    send(page, "phone")
    expect(error).to_have_text("The server could not be reached.")
    page.route("**/api/reply", lambda route: route.fulfill(status=503, headers={"Retry-After": "7"}), times=1)
    page.click("#send")
    expect(error).to_contain_text("7 seconds")
    page.click("#send")
    expect(page.locator(".message")).to_have_count(2)
    assert (bot.seen[-1], error.text_content()) == (["phone"], "")


def test_a_conversation_keeps_within_the_limits(page, bot):
    send(page, "x" * 4001)
    expect(page.locator("#chat-error")).to_contain_text("4001 characters")
    assert (len(page.input_value("#message")), bot.seen) == (4001, [])
    for text in ["🌊" * 4000, "long", *map(str, range(15))]:  # the long reply is past the limit itself
        ask(page, text)
    assert (len(bot.seen[-1]), bot.seen[-1][-1]) == (32, "14")


def test_a_new_conversation_forgets_the_old_one_and_its_pending_reply(page, bot):
    ask(page, "phone")
    bot.free.clear()
    send(page, "grains")
    page.get_by_role("button", name="New conversation").click()
    bot.free.set()
    assert page.is_visible("#examples") and drawn(page) == []
    ask(page, "reverse")
    assert (bot.seen[-1], page.locator(".message").count()) == (["reverse"], 2)


def test_the_verifier_marks_claims_and_shows_its_repairs(visit, bot):
    page = visit(bot, permissions=["clipboard-read", "clipboard-write"])
    go(page, "Verify")
    for draft, verdict in ("Hi", "no claim"), ("unchecked", "1 claim could not"), ("supported", "supports"):
        page.fill("#draft", draft)
        page.click("#check")
        expect(page.locator("#verdict")).to_contain_text(verdict)
    page.fill("#question", "phone")
    page.fill("#draft", DRAFT)
    page.click("#check")
    expect(page.locator("#verdict")).to_have_text("The draft needed 2 repairs.")
    assert bot.seen == [[], [], [], ["phone"]]
    assert page.text_content("mark.contradicted") == "555-0199"
    assert page.text_content("mark.unsupported") == "<i>It is free.</i>"
    assert page.text_content("#claims .evidence") == "Tide Mill › phone › 555-0190 mill.csv:5"
    assert page.locator("#diff del").all_text_contents() == ["555-0199", " <i>It is free.</i>"]
    assert page.locator("#diff ins").all_text_contents() == ["555-0190"]
    assert page.locator("#repairs .reason").all_text_contents() == ["another number", "unbacked"]
    assert page.text_content("#mended") == "🌊 Call 555-0190 today."
    press(page, "Copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "🌊 Call 555-0190 today."
    page.press("#draft", "x")
    assert (page.text_content("#verdict"), page.is_visible("#claims")) == ("", False)


def test_the_key_is_asked_for_until_it_is_right(visit, bot):
    page = visit(bot, api_key="open sesame")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Try again").click()
    page.fill("#key", "wrong")
    page.press("#key", "Enter")
    expect(page.locator("#key-wrong")).to_be_visible()
    page.fill("#key", "open sesame")
    page.press("#key", "Enter")
    expect(page.locator("#size")).to_contain_text(f"{len(TRIPLES)} facts")
    assert ask(page, "phone").locator(".fact").text_content() == "555-0190"


def test_a_chinese_graph_gets_chinese_labels_and_dark_is_dark(visit):
    page = visit(ScriptedBot([("潮水磨坊", "电话", "555-0190")]), color_scheme="dark")
    assert (page.text_content("#send"), page.get_attribute("html", "lang")) == ("发送", "zh-Hans")
    assert page.locator("[data-text]:empty, [aria-label=undefined]").count() == 0
    both = "Promise.all(['en', 'zh'].map(x => import(`./static/labels-${x}.js`)))"
    english, chinese = page.evaluate(f"{both}.then(all => all.map(x => Object.keys(Object.values(x)[0])))")
    assert english == chinese
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 26, 26)")


@pytest.mark.parametrize("screen", [{}, PHONE_SCREEN], ids=["desktop", "phone"])
def test_lists_and_long_texts_fit_the_screen_and_no_boxes_overlap(visit, bot, screen):
    page = visit(bot, **screen)
    for question, names in [("grains", 13), ("everything", 7), ("long", 2)]:
        ask(page, question).get_by_role("button", name="Show path").click()
        assert len(drawn(page)) == names
        boxes = page.locator(".node, .relation").evaluate_all(
            "all => all.map(x => x.getBoundingClientRect())"
        )
        for index, a in enumerate(boxes):
            assert 0 <= a["left"] < a["right"] <= page.viewport_size["width"]
            for b in boxes[:index]:
                across = min(a["right"], b["right"]) - max(a["left"], b["left"])
                down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
                assert min(across, down) <= 0
        scrolling = page.locator("html, .scroller, #panel")
        assert scrolling.evaluate_all("all => all.every(x => x.scrollWidth <= x.clientWidth)")


def test_on_a_phone_the_sheet_opens_at_its_top_for_any_reply_and_escape_closes_it(visit, bot):
    page = visit(bot, **PHONE_SCREEN)
    fact = ask(page, "founder").locator(".fact").first
    why = ask(page, "everything").get_by_role("button", name="Show path")
    assert page.is_hidden("#panel")
    why.tap()
    page.locator(".node").last.scroll_into_view_if_needed()
    page.get_by_role("button", name="Close").tap()
    assert page.is_hidden("#panel")
    why.tap()
    assert page.locator("#panel").evaluate("x => x.scrollTop") == 0
    fact.press("Enter")
    expect(fact).to_be_in_viewport()
    for _ in range(2):
        page.keyboard.press("Tab")
    assert page.text_content(".node:focus bdi") == "millwright" and len(drawn(page)) == 4
    page.keyboard.press("Escape")
    assert page.is_hidden("#panel")
    expect(fact).to_be_focused()
