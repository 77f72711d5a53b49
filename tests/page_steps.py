"""What a user does on the page."""

from playwright.sync_api import expect

PHONE_SCREEN = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def send(page, text):
    page.fill("#message", text)
    page.press("#message", "Enter")


def replied(page, act):
    """The reply that `act` leads to."""
    replies = page.locator(".reply")
    count = replies.count()
    act()
    expect(replies).to_have_count(count + 1)
    return replies.nth(count)


def ask(page, text):
    return replied(page, lambda: send(page, text))


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def go(page, view):
    page.locator(".top").get_by_role("link", name=view).click()


def reload(page):
    page.reload()
    expect(page.locator("#size")).not_to_be_empty()
