from playwright.sync_api import expect

from supervisors.models import Case


def test_hostile_text_fetches_nothing_and_fits_a_phone(cast, signed_in):
    hostile = f"<img src=x> a\x00b \ud83d {'w' * 500}"
    index = cast.post_event(query=hostile, response=hostile, customer_ref="r" * 500, decision="escalated")
    [case] = cast.rows(Case)
    admin = signed_in(cast.person("admin"), viewport={"width": 400, "height": 800}, color_scheme="dark")

    lists = "overview", "cases", "log", "patterns/turns?show=turns", "reports", "console"
    for path in (*lists, f"log/{index}", f"cases/{case.id}"):
        admin.open(f"/firms/{cast.slug}/{path}")
        assert admin.page.evaluate("document.documentElement.scrollWidth") <= 400, path
        assert admin.main.locator("img").count() == 0
    question = admin.main.locator(".said.customer")
    expect(question).to_have_text(f"<img src=x> a\ufffdb \ufffd {'w' * 500}")
    assert question.evaluate("box => box.scrollWidth <= box.clientWidth")
